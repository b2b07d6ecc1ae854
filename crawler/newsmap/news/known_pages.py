"""What the records say about a URL. Discovery decides from this alone what to fetch next."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property

from newsmap.config import Config
from newsmap.decide.date import trusted_teaser_dates
from newsmap.discovery.url_filter import UrlFilter
from newsmap.evidence.mentions import stored_mentions
from newsmap.evidence.times import meanings
from newsmap.extract import Evidence
from newsmap.fetch.site import Site
from newsmap.news.readings import Readings
from newsmap.news.registry import UrlRegistry
from newsmap.news.story_urls import FAR_FUTURE, StoryUrls
from newsmap_pipelines.clock import WINDOW, day_of
from newsmap_pipelines.export.published import Published
from newsmap_pipelines.reasons import UNREAD, Reason, Verdict
from newsmap_pipelines.store.news import NewsStore, PageRecord, SitemapEntry

LISTS = frozenset({Reason.LISTING, Reason.NOT_ARTICLE, Reason.FEED, Reason.SITEMAP})
"""The pages that are read for their links."""
_PROVISIONAL = (Reason.READY, Reason.LISTING, Reason.NOT_ARTICLE, Reason.NO_DATE, Reason.NO_HEADLINE)
_LARGEST_OFFSET = timedelta(hours=14)  # A date alone may start so much earlier or later than we think.


def settings_digest(config: Config) -> str:
    """When it changes, the next run reads the site as if it were the first."""
    return config.digest("include", "exclude", "origins", "render")


class KnownPages:
    def __init__(self, store: NewsStore, site: Site, config: Config, now: datetime) -> None:
        self.store, self.site, self.config, self.now = store, site, config, now
        self.settings_digest = settings_digest(config)
        self.story_urls = StoryUrls(store, now)
        self.registry = UrlRegistry(store, site, now, self._skip_reason)
        self.requested: set[str] = set()
        """In this run."""
        self.reported: set[str] = set()
        """The stories that are said to have changed."""
        self.readings = Readings(store, site, config)
        self._filter = UrlFilter(site, config)
        self.forbidden = self._filter.forbids

    def set_time(self, now: datetime) -> None:
        """The server's clock is known only from its first responses."""
        self.now = self.registry.now = self.story_urls.now = now

    def adopt(self, published: Published) -> None:
        """Take published stories for listed, and read those again of which the state knows otherwise."""
        self.read_again(filter(None, map(self.registry.get, published.disputed)))
        for entry in published.unknown:
            record = self.registry.record_seen(entry.url)
            record.reason, record.detail, record.due_at = Reason.LISTED, "", self.now
            record.headline, record.published, record.counts_from = (
                entry.headline,
                entry.published,
                entry.counts_from,
            )
            record.evidence, record.fetched_at = None, record.fetched_at or self.now
            record.etag, record.last_modified, record.read_with = None, None, self.settings_digest
            self.registry.save(record)
            self.store.entries.save([entry])
        self.registry.commit()

    @cached_property
    def listed(self) -> list[SitemapEntry]:
        """What the sitemap held before this run."""
        return self.store.listed()

    def read_again(self, records: Iterable[PageRecord]) -> None:
        """Make them due in this run."""
        for record in records:
            record.due_at = self.now
            self.registry.save(record)
            self.reported.add(record.url)

    def learn_from(self, pages: Sequence[Evidence]) -> None:
        """Learn anew if `pages` add enough, and then correct the records of this run's earlier pages."""
        if not self.readings.is_learning_due(len(pages)):
            return
        self.registry.commit()
        before = self.readings.profile.to_json()
        if self.readings.learn(pages).to_json() == before:
            return
        for record in filter(None, map(self.registry.get, sorted(self.requested))):
            if record.evidence and record.reason in _PROVISIONAL:
                reading = self.readings.update(record)
                record.reason, record.detail = (
                    reading.reason or Reason.READY,
                    reading.detail if reading.reason else "",
                )
                self.registry.save(record)
                self.story_urls.learn(record)

    def is_wanted(self, url: str) -> bool:
        """Whether fetching `url` would tell something new. Known pages are fetched again by the schedule."""
        record = self.registry.resolve_redirects(url)
        if url in self.requested or record.url in self.requested or record.failures:
            return False
        if record.fetched_at is None:
            return record.reason in UNREAD and not self._is_teased_as_old(record)
        is_new_list = record.reason in LISTS and self.store.lists.get(record.url) is None
        return (record.read_with != self.settings_digest or is_new_list) and not self.forbidden(url)

    def is_story(self, url: str) -> bool:
        """Whether `url` leads to a story of any age, as far as is known."""
        record = self.registry.resolve_redirects(url)
        return record.counts_from is not None or record.reason is Reason.LOOKS_OLD

    def is_fresh(self, url: str) -> bool:
        """Whether `url` is known to lead to a story in or near the window, be it listed or not."""
        record = self.registry.resolve_redirects(url)
        if record.counts_from is None or record.reason in LISTS:
            return False
        margin = timedelta(0) if isinstance(record.published, datetime) else _LARGEST_OFFSET
        return self.now - WINDOW - margin <= record.counts_from <= self.now + FAR_FUTURE

    def mark_old(self, url: str, why: str) -> None:
        if (record := self.registry.record_seen(url)).reason in UNREAD:
            self.registry.set_reason(record, Reason.LOOKS_OLD, why)

    def mark_expected(self, url: str) -> None:
        """Note a link that has just appeared where stories do, if its URL is like theirs."""
        if (record := self.registry.record_seen(url)).reason in UNREAD and self.story_urls.match(url):
            record.expected = True
            self.registry.save(record)

    def _is_teased_as_old(self, record: PageRecord) -> bool:
        """By lists whose dates the site's stories have borne out. A new arrival is read all the same."""
        mentions = stored_mentions(record.mentions)
        teased = trusted_teaser_dates(mentions, self.readings.profile)
        days = [day_of(when) for value in teased for when in meanings(value)]
        if record.expected or mentions.feed_titles or not days or not self.story_urls.is_old_day(max(days)):
            return False
        self.mark_old(record.url, f"a list dates it {max(days)}")
        return True

    def _skip_reason(self, url: str) -> Verdict | None:
        if (verdict := self._filter.skip_reason(url)) or self._filter.is_named_article(url):
            return verdict
        if self.story_urls.is_distant_calendar_page(url):
            return Verdict(Reason.TRAP, "it is a calendar page outside the window")
        return None
