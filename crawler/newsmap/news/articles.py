"""From the stored pages to the articles that enter the item pipelines."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from newsmap.config import Config
from newsmap.discovery.url_patterns import is_alias
from newsmap.extract import Reading
from newsmap.fetch.robots import GOOGLE, Robots
from newsmap.fetch.site import Site
from newsmap.news.knowledge import Knowledge
from newsmap.news.ledger import Ledger
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.copies import rank
from newsmap_pipelines.items import Article
from newsmap_pipelines.patterns import first_match
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord
from newsmap_pipelines.urls import is_marked_copy, origin

_SLIP = 4
_RECENT = WINDOW + timedelta(days=1)


class Desk:
    """Decides on every recent page afresh, so that what was learned late also counts for pages read early."""

    def __init__(
        self, ledger: Ledger, knowledge: Knowledge, site: Site, config: Config, robots: Robots
    ) -> None:
        self._ledger, self._knowledge, self._site, self._config = ledger, knowledge, site, config
        self._robots = robots
        self.site_closed = robots.objection(f"{site.origin}/", *GOOGLE)
        """The rule that closes the whole site to Google. That is a slip as a rule, so it removes nothing."""
        self.without_zone: set[str] = set()

    def articles(self, store: NewsStore) -> list[Article]:
        """The candidates, with the best address of each story before its others."""
        cutoff = self._ledger.now - _RECENT
        recent = store.pages.where(
            "evidence IS NOT NULL AND (fetched_at >= ? OR counts_from >= ? OR reason = ?)",
            cutoff,
            cutoff,
            Reason.LISTED,
        )
        records = [self._ledger.held(record.url) for record in recent]
        readings = [(record, self._reread(record)) for record in sorted(records, key=_preference)]
        # Several stories that name one canonical page show a slip in the template.
        claims = Counter(
            each for each, _ in {(record.canonical, record.headline) for record in records} if each
        )
        for record in records:
            record.canonical = record.canonical if claims[record.canonical or ""] < _SLIP else None
        return [article for record, reading in readings for article in self._article(record, reading)]

    def _reread(self, record: PageRecord) -> Reading:
        reading = self._knowledge.reading(record)
        before = (record.headline, record.canonical, record.published, record.counts_from)
        self._knowledge.apply(record, reading)
        if before != (record.headline, record.canonical, record.published, record.counts_from):
            record.due_at = record.due_at or (self._ledger.now if record.counts_from else None)
            self._ledger.save(record)
        return reading

    def _article(self, record: PageRecord, reading: Reading) -> Iterator[Article]:
        if obstacle := self._obstacle(record, reading):
            self._ledger.decide(record, *obstacle)
            return
        assert reading.headline and reading.language and record.published and record.counts_from
        if reading.zone_missing:
            self.without_zone.add(record.url)
        yield Article(
            url=record.url,
            headline=reading.headline,
            published=record.published,
            counts_from=record.counts_from,
            language=reading.language,
            image=reading.image,
            modified=reading.modified,
            canonical=record.canonical,
            fingerprint=reading.fingerprint,
            tags=self._config.tags_for(record.url, reading.tags),
            sources=reading.sources | ({"published": "its first date, kept"} if record.redated else {}),
        )

    def _obstacle(self, record: PageRecord, reading: Reading) -> tuple[Reason, str] | None:
        if reading.reason:
            return reading.reason, reading.detail
        if record.url == f"{self._site.origin}/":
            return Reason.LISTING, "it is the home page"
        if origin(record.url) != self._site.origin:
            return Reason.OFF_SITE, "a sitemap holds the pages of one host"
        if record.canonical and origin(record.canonical) != self._site.origin:
            return Reason.FOREIGN_CANONICAL, record.canonical
        if reading.unavailable_after and reading.unavailable_after <= self._ledger.now:
            return Reason.NOINDEX, f"unavailable_after {reading.unavailable_after.isoformat()}"
        rule = self._robots.objection(record.url, *GOOGLE)
        if rule and not (self.site_closed and record.reason is Reason.LISTED):
            return Reason.CLOSED_TO_GOOGLE, rule
        return self._against_settings(record.url) or (None if reading.language else (Reason.NO_LANGUAGE, ""))

    def _against_settings(self, url: str) -> tuple[Reason, str] | None:
        if pattern := first_match(self._config.exclude, url):
            return Reason.EXCLUDED, f"it matches {pattern}"
        if self._config.include and not first_match(self._config.include, url):
            return Reason.NOT_INCLUDED, ""
        return None


def _preference(record: PageRecord) -> tuple[object, ...]:
    """Among equals, an address that is listed stays so."""
    url = record.url
    return is_marked_copy(url), is_alias(url), record.reason is not Reason.LISTED, rank(url)
