"""Taking in one answer: reading it, recording it, and saying what it offers to the crawl."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from newsmap.config import Config
from newsmap.discovery.links import Links, links_of
from newsmap.discovery.responses import examine
from newsmap.discovery.sessions import Noise, session_parameter
from newsmap.discovery.sources import Source, read_source
from newsmap.discovery.url_patterns import is_alias
from newsmap.extract import Page, Reading, SiteProfile, Unreadable, settle
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap.news import schedule
from newsmap.news.knowledge import Knowledge
from newsmap.news.ledger import LISTS, Ledger
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.records import PageRecord

logger = logging.getLogger(__name__)

GONE = frozenset({Reason.NOT_FOUND, Reason.SOFT_404, Reason.REDIRECT})
UNREADABLE = frozenset(
    {Reason.NO_DATE, Reason.NO_HEADLINE, Reason.BAD_ENCODING, Reason.NOT_ARTICLE, Reason.LISTING}
)
_PASSING = frozenset({Reason.FAILED, Reason.BLOCKED, Reason.ROBOTS})
_NO_PAGE = frozenset({Reason.EMPTY, Reason.NOT_HTML, Reason.TOO_LARGE})
_CLOSING_HEADER = re.compile(r"noindex|unavailable_after|(?:^|[\n,:]\s*)none", re.I)


@dataclass(slots=True)
class Look:
    """What one request showed."""

    url: str
    reason: Reason | None
    """READY for a story that could be listed. None if the page is unchanged."""
    detail: str = ""
    links: Links = field(default_factory=Links)
    source: Source | None = None
    etag: str | None = None
    last_modified: str | None = None
    is_list: bool = False
    is_new: bool = False
    """Whether it is a fresh story that was not known before."""

    @property
    def failed(self) -> bool:
        return self.reason in (Reason.FAILED, Reason.BLOCKED)


class Intake:
    def __init__(
        self, ledger: Ledger, knowledge: Knowledge, site: Site, config: Config, noise: Noise
    ) -> None:
        self._ledger, self._knowledge, self._site, self._config = ledger, knowledge, site, config
        self._noise = noise
        self.doubts: dict[str, PageRecord] = {}
        """What listed stories seem to have become. They stay as they were until that is confirmed."""
        self.looks: dict[str, Reason | None] = {}
        """What each request of this run showed."""
        self.warnings: dict[str, str] = {}
        self._stories: set[object] = set()

    def take(self, answer: FetchResult) -> Look:
        old = self._ledger.meet(answer.url)
        look = Look(answer.url, answer.reason, answer.detail)
        look.etag, look.last_modified = (
            answer.headers.get(name, "").partition("\n")[0] or None for name in ("etag", "last-modified")
        )
        new = replace(old, fetched_at=answer.at, read_with=self._ledger.digest, failures=0, trouble="")
        if answer.status == 304:
            self._unchanged(new, answer)
        else:
            new.evidence, new.etag, new.last_modified = None, look.etag, look.last_modified
            if answer.reason is None:
                self._read(answer, look, new, old)
            self._record(look, old, new, status=answer.status)
        # A page with a text and no date may be a front in very plain markup, or one that shows whole posts.
        may_be_front = look.reason is Reason.NO_DATE and not self._ledger.is_like_a_story(
            look.url, strictly=True
        )
        look.is_list = look.reason in LISTS or may_be_front
        self.looks[answer.url] = look.reason
        logger.info("%s: %s %s", answer.url, look.reason or "unchanged", look.detail)
        return look

    def confirm(self, url: str) -> None:
        self._ledger.save(self.doubts.pop(url))

    def canonical_of(self, answer: FetchResult) -> str | None:
        """The address that a page names as its own, without recording anything."""
        with suppress(Unreadable):
            return settle(examine(answer, self._config)[1], self._config, SiteProfile()).canonical
        return None

    def _unchanged(self, record: PageRecord, answer: FetchResult) -> None:
        record.due_at = self._next_check(record, answer.at)
        if _CLOSING_HEADER.search(answer.headers.get("x-robots-tag", "")):  # Validators cover the body alone.
            record.etag, record.last_modified, record.due_at = None, None, answer.at
        self._ledger.save(record)

    def _read(self, answer: FetchResult, look: Look, new: PageRecord, old: PageRecord) -> None:
        if source := read_source(answer.body, answer.url):
            look.reason = Reason.FEED if source.kind == "feed" else Reason.SITEMAP
            look.source = self._meet_entries(source, answer.url)
            return
        try:
            page, evidence = examine(answer, self._config)
        except Unreadable as error:
            look.reason, look.detail = error.reason, error.detail
            return
        look.links = self._meet_links(page)
        new.evidence = evidence.to_json()
        reading = self._knowledge.reading(new)
        if self._is_another_story(old, reading):
            new.published, new.redated = None, False
        else:
            self._knowledge.keep_first_date(new, old, reading)
        self._knowledge.apply(new, reading)
        look.reason, look.detail = reading.reason or Reason.READY, reading.detail if reading.reason else ""
        if new.canonical and reading.article:
            self._noise.observe(new.url, new.canonical, reading.fingerprint)
        if reading.warnings and reading.article:
            self.warnings[answer.url] = reading.warnings[0]

    def _is_another_story(self, old: PageRecord, reading: Reading) -> bool:
        """An address such as `/top-story` shows another story each day, which is no change of date."""
        is_rewritten = old.headline != reading.headline and old.fingerprint != reading.fingerprint
        return is_rewritten and reading.published is not None and is_alias(old.url)

    def _record(self, look: Look, old: PageRecord, new: PageRecord, *, status: int | None) -> None:
        assert look.reason is not None and new.fetched_at is not None
        new.reason, new.detail = look.reason, look.detail
        is_listed = old.reason is Reason.LISTED
        # Some systems answer 403 for a story that was unpublished. A firewall's mood passes sooner.
        is_withdrawn = status == 403 and is_listed and old.failures > 0 and old.trouble.endswith(look.detail)
        if (look.reason in _PASSING and not is_withdrawn) or (is_listed and look.reason in _NO_PAGE):
            self._hold(old, new)
        elif is_withdrawn or (is_listed and look.reason in GONE | UNREADABLE):
            new.due_at = self._next_check(new, new.fetched_at)
            self.doubts[new.url] = new
            self._hold(old, new)
        else:
            if is_listed and look.reason is Reason.READY:
                new.reason = Reason.LISTED
            new.due_at = self._next_check(new, new.fetched_at)
            self._ledger.save(new)
            if new.evidence and self._ledger.is_fresh(new.url):
                story = (new.headline, new.counts_from, new.fingerprint)
                look.is_new = old.counts_from is None and story not in self._stories
                self._stories.add(story)

    def _hold(self, old: PageRecord, new: PageRecord) -> None:
        """Count a failure, and keep what the page said when it last answered."""
        held = replace(old, failures=old.failures + 1, trouble=f"{new.reason}: {new.detail}")
        held.due_at = schedule.retry_at(self._ledger.now, 1 if old.reason is Reason.LISTED else held.failures)
        if old.evidence is None:
            held.reason, held.detail = new.reason, new.detail
        self._ledger.save(held)

    def _next_check(self, record: PageRecord, now: datetime) -> datetime | None:
        if record.counts_from:
            day_only = not isinstance(record.published, datetime)
            return schedule.recheck_at(now, record.counts_from, day_only=day_only)
        is_settled = record.reason in LISTS | {Reason.REDIRECT, Reason.NOT_HTML, Reason.TOO_LARGE}
        return None if is_settled and not record.expected else schedule.watch_at(now, record.first_seen)

    def _meet_links(self, page: Page) -> Links:
        links = links_of(page.root, page.base_url, self._respell)
        session = session_parameter({link.url for link in links.all if self._site.adopt(link.url)})
        if session and session not in self._config.site:
            links = links_of(page.root, page.base_url, lambda url: self._respell(url, session))
        for url in (*(link.url for link in links.all), *links.feeds, *links.stand_ins):
            self._ledger.meet(url, page.url)
        return links

    def _meet_entries(self, source: Source, url: str) -> Source:
        entries = tuple(replace(entry, url=self._respell(entry.url)) for entry in source.entries)
        for entry in entries:
            record = self._ledger.meet(entry.url, url)
            if entry.changed and self._ledger.is_long_ago(entry.changed):
                self._ledger.pass_over(entry.url, f"a {source.kind} dates it {entry.changed.date()}")
            if entry.published and (record.feed_time is None or entry.published < record.feed_time):
                record.feed_time = entry.published
                self._ledger.save(record)
        return replace(
            source, entries=entries, next_page=source.next_page and self._respell(source.next_page)
        )

    def _respell(self, url: str, session: str | None = None) -> str:
        return self._noise.strip(own, session) if (own := self._site.adopt(url)) else url
