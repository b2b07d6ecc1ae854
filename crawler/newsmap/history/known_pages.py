"""What the records say about a URL. Discovery decides from this alone what to fetch next."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property

from newsmap.config import Config
from newsmap.decide.date import trusted_teaser_dates
from newsmap.discovery.responses import PageResult
from newsmap.discovery.url_filter import UrlFilter
from newsmap.discovery.url_patterns import calendar_span, date_in, family, shape
from newsmap.evidence.mentions import FeedTime, Mentions, stored_mentions
from newsmap.evidence.times import meanings
from newsmap.extract import Evidence
from newsmap.fetch.site import Site
from newsmap.history.changes import MANY, ChangeKind
from newsmap.history.readings import Readings
from newsmap.history.registry import UrlRegistry
from newsmap_pipelines.clock import HIGHEST_OFFSET, HOURLY, WINDOW, day_of, instant
from newsmap_pipelines.export.published import PublishedNews
from newsmap_pipelines.reasons import MISSING, UNREAD, Reason, Verdict
from newsmap_pipelines.store.news import NewsStore, PageRecord, SitemapEntry

LISTS = frozenset({Reason.LISTING, Reason.NOT_ARTICLE, Reason.FEED, Reason.SITEMAP})
"""The pages that are read for their links."""
_PROVISIONAL = (Reason.READY, Reason.LISTING, Reason.NOT_ARTICLE, Reason.NO_DATE, Reason.NO_HEADLINE)
_HINT_MARGIN = timedelta(days=1)  # A date in a URL, a feed or a sitemap may be in any time zone.
_FAR_FUTURE = timedelta(days=31)  # No story is scheduled further ahead. Such a date is an event's.
_SAMPLE = 50  # The latest stories show the site's present URL scheme.
_MOST_SOUGHT = 500  # Stories of an import that are read to find the listed ones, in all runs together.
_SECTION_SHAPES = ("/", "/w", "/w/w", "index")  # Sections and tags have these, even where a story does too.


def settings_digest(config: Config) -> str:
    """A digest of the settings that bear on reading. When it changes, the next run is like the first."""
    return config.digest("include", "exclude", "origins", "render")


class StoryUrls:
    """What the URLs of this site's stories look like, and how far the dates in them can be trusted."""

    def __init__(self, store: NewsStore, now: datetime) -> None:
        self.now = now
        self._patterns: set[str] = set()
        self._dates_mislead = False
        """Whether this run has found a fresh story under a URL with an old date."""
        for story in store.pages.where("counts_from IS NOT NULL ORDER BY counts_from DESC LIMIT ?", _SAMPLE):
            self._patterns.update((shape(story.url), family(story.url)))

    def learn(self, record: PageRecord) -> None:
        if record.counts_from:
            self._patterns.update((shape(record.url), family(record.url)))
            self._dates_mislead |= self.has_old_date(record.url) and record.counts_from > self.now - WINDOW

    def match(self, url: str, *, strictly: bool = False) -> bool:
        """Whether known stories have URLs of its shape or, strictly, of its family."""
        return shape(url) not in _SECTION_SHAPES and (family if strictly else shape)(url) in self._patterns

    def is_long_ago(self, hint: datetime | None) -> bool:
        return hint is not None and hint < self.now - WINDOW - _HINT_MARGIN

    def is_old_day(self, day: date) -> bool:
        return day < (self.now - WINDOW - _HINT_MARGIN).date()

    def has_old_date(self, url: str) -> bool:
        day = None if self._dates_mislead else date_in(url)
        return day is not None and self.is_old_day(day)

    def is_distant_calendar_page(self, record: PageRecord) -> bool:
        if (span := calendar_span(record.url)) is None:
            return False
        first, last = span
        is_old = not self._dates_mislead and self.is_old_day(last)
        is_distant = is_old or first > (self.now + _HINT_MARGIN).date()
        return is_distant and not stored_mentions(record.mentions).rules_out_a_calendar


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
        self.asked: set[str] = set()
        """The pages that the user has named in `refresh`."""
        self.is_seeking = False
        """Whether an import has moved listed stories to unknown URLs. Then any of its stories may be one."""
        self.readings = Readings(store, site, config)
        self._filter = UrlFilter(site, config)
        self.forbidden = self._filter.forbids

    def set_time(self, now: datetime) -> None:
        """Correct the run's time, as the server's clock is known only from its first responses."""
        self.now = self.registry.now = self.story_urls.now = now

    def adopt(self, published: PublishedNews) -> None:
        """Take published stories for listed, and read those again of which the state knows otherwise."""
        self.read_again(filter(None, map(self.registry.get, published.disputed)))
        for entry in published.unknown:
            record = self.registry.record_seen(entry.url)
            record.reason, record.detail, record.due_at = Reason.LISTED, "", self.now
            record.headline, record.counts_from = entry.headline, entry.counts_from
            record.published = record.claimed = entry.published
            record.first_seen = min(record.first_seen, entry.counts_from)
            record.evidence, record.fetched_at = None, record.fetched_at or self.now
            record.etag, record.last_modified, record.read_with = None, None, self.settings_digest
            self.registry.save(record)
            self.store.entries.save([entry])
        self.registry.commit()

    @cached_property
    def listed(self) -> dict[str, SitemapEntry]:
        """What the sitemap held before this run, by URL."""
        return {entry.url: entry for entry in self.store.listed()}

    def read_again(self, records: Iterable[PageRecord]) -> None:
        """Make them due in this run."""
        for record in records:
            record.due_at = self.now
            self.registry.save(record)
            self.reported.add(record.url)

    def add_mentions(self, page: PageResult) -> None:
        """Keep what `page` says of other pages, and for a feed's times also where and when it did."""
        readings, said = self.readings, {}
        for url, mentions in page.mentions.items():
            self.registry.add_mentions(url, mentions)
            if when := mentions.feed_time or mentions.feed_updated:
                said[url] = FeedTime(page.url, when, page.at, is_update=not mentions.feed_time)
        before = {url: stored_mentions(self.registry[url].mentions) for url in said}
        later = {}
        for url, time, is_later in readings.feeds.observe(page.url, said, before):
            self.registry.add_mentions(url, Mentions(feed_times=(time,)))
            if is_later and not time.is_update:
                later[url] = time.when
        # A later time for most of its known entries may be an import's. Their own pages can tell.
        if len(later) * 2 > sum(bool(mentions.feed_times) for mentions in before.values()):
            stories = [story for story in map(self.registry.__getitem__, later) if story.counts_from]
            dated_by_feed = filter(readings.is_dated_by_feed, stories)
            readings.redated |= {story.url: later[story.url] for story in dated_by_feed}
            self.read_again(stories[:MANY])
        if said or page.status == 304:
            readings.feeds.confirm(page.url, page.at)

    def controls(self, suspects: Collection[str]) -> list[str]:
        """The newest stories that were sound when last read. One of them may have been taken down since."""
        sound = self.registry.select(
            """counts_from NOT NULL AND (+reason = ? OR (+reason IN (?, ?) AND canonical IS NULL))
            AND failures = 0 ORDER BY counts_from DESC LIMIT ?""",
            *(Reason.LISTED, Reason.READY, Reason.TOO_OLD, 10 * MANY + len(suspects)),
        )
        urls = [story.url for story in sound if story.url not in suspects and not self.forbidden(story.url)]
        return urls[:MANY]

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
                record.reason = reading.reason or Reason.READY
                record.detail = reading.detail if reading.reason else ""
                self.registry.save(record)
                self.story_urls.learn(record)

    def may_request(self, url: str) -> bool:
        return url not in self.requested and not self.forbidden(url)

    def is_wanted(self, url: str) -> bool:
        """Whether fetching `url` would tell something new. Known pages are fetched again by the schedule."""
        record = self.registry.resolve_redirects(url)
        if url in self.requested or record.url in self.requested or record.failures:
            return False
        if record.fetched_at is None:
            return record.reason in UNREAD and not self._is_teased_as_old(record)
        is_new_list = record.reason in LISTS and self.store.lists.get(record.url) is None
        return (record.read_with != self.settings_digest or is_new_list) and not self.forbidden(url)

    def may_become_story(self, url: str) -> bool:
        """Whether it is like a story's URL and has given none, as in an outage or before its time."""
        record = self.registry.record_seen(url)
        is_open = (record.due_at is not None or self.may_have_come(record)) and self.may_request(url)
        return is_open and self.story_urls.match(url) and not self.is_story(url)

    def may_have_come(self, record: PageRecord) -> bool:
        """Whether it had no page when it was last requested, which is over an hour ago."""
        return record.reason in MISSING and self.now - (record.fetched_at or self.now) > HOURLY

    def is_story(self, url: str) -> bool:
        """Whether `url` leads to a story of any age, as far as is known."""
        record = self.registry.resolve_redirects(url)
        return record.counts_from is not None or record.reason is Reason.LOOKS_OLD

    def is_fresh(self, url: str) -> bool:
        """Whether `url` is known to lead to a story in or near the window, be it listed or not."""
        record = self.registry.resolve_redirects(url)
        is_imported = not self.is_seeking and self.readings.is_imported(record)
        if record.counts_from is None or record.reason in LISTS or is_imported:
            return False
        margin = timedelta(0) if isinstance(record.published, datetime) else HIGHEST_OFFSET
        return self.now - WINDOW - margin <= record.counts_from <= self.now + _FAR_FUTURE

    def is_old(self, url: str) -> bool:
        return self.is_story(url) and not self.is_fresh(url)

    def may_have_moved(self, gone: Iterable[str]) -> bool:
        """Whether many listed stories are `gone` after an import, and not all are known at a new URL."""
        lost = [self.registry[url] for url in gone if url in self.listed]
        if not self.readings.last_import(self.now) or len(lost) < min(MANY, len(self.listed)):
            return False
        return not all(self.at_new_url(story) for story in lost if self.is_fresh(story.url))

    def at_new_url(self, story: PageRecord) -> list[PageRecord]:
        """The later pages that have its headline and its time."""
        condition = "headline = ? AND +counts_from = ? AND +first_seen > ?"
        return self.registry.select(condition, story.headline, story.counts_from, story.first_seen)

    def is_held_as_gone(self, url: str) -> bool:
        """Whether a listed story was gone when last read, and an import may have moved it."""
        record = self.registry[url]
        is_gone = record.held_since and record.held_for == ChangeKind.GONE.name
        return bool(is_gone and url in self.listed and self.readings.last_import(self.now))

    def is_search_spent(self) -> bool:
        """Whether as many stories of the last import have been read as a search may cost."""
        stamp = self.readings.last_import(self.now)
        read = self.registry.select("counts_from >= ?", stamp.start - _HINT_MARGIN) if stamp else []
        return sum(map(self.readings.is_imported, read)) >= _MOST_SOUGHT

    def time_of(self, url: str) -> datetime | None:
        return self.registry.resolve_redirects(url).counts_from

    def announced(self, records: Iterable[PageRecord]) -> dict[str, datetime]:
        """By URL, the times that the site's lists give to `records`, where those are surely in the window."""
        times = ((record.url, self._time_in_lists(record)) for record in records)
        start, end, is_stamped = self.now - WINDOW, self.now + HIGHEST_OFFSET, self.readings.is_stamped
        return {url: when for url, when in times if when and start < when <= end and not is_stamped(when)}

    def mark_old(self, url: str, why: str) -> None:
        if (record := self.registry.record_seen(url)).reason in UNREAD:
            self.registry.set_reason(record, Reason.LOOKS_OLD, why)

    def mark_expected(self, urls: Iterable[str]) -> None:
        """Note the links that have just appeared where stories do, if they are like stories' URLs."""
        for record in map(self.registry.record_seen, urls):
            if record.reason in UNREAD and self.story_urls.match(record.url):
                record.expected = True
                self.registry.save(record)

    def _time_in_lists(self, record: PageRecord) -> datetime | None:
        """That of a feed or a news sitemap, or else the earliest that a teaser's date may mean."""
        mentions = self.readings.mentions_of(record)
        when = mentions.feed_time or mentions.sitemap_time
        if when or not (teased := trusted_teaser_dates(mentions, self.readings.profile)):
            return when
        meant, *others = meanings(min(teased))
        exact = meant if isinstance(meant, datetime) and meant.tzinfo else None
        return None if others else exact or instant(day_of(meant)) - HIGHEST_OFFSET

    def _is_teased_as_old(self, record: PageRecord) -> bool:
        """Whether lists with proven dates call it old, which is noted. A new arrival is read anyway."""
        mentions = stored_mentions(record.mentions)
        teased = trusted_teaser_dates(mentions, self.readings.profile)
        days = [day_of(when) for value in teased for when in meanings(value)]
        if record.expected or mentions.feed_titles or not days or not self.story_urls.is_old_day(max(days)):
            return False
        self.mark_old(record.url, f"a list dates it {max(days)}")
        return True

    def _skip_reason(self, record: PageRecord) -> Verdict | None:
        if (verdict := self._filter.skip_reason(record.url)) or self._filter.is_named_article(record.url):
            return verdict
        if self.story_urls.is_distant_calendar_page(record):
            return Verdict(Reason.TRAP, "it is a calendar page outside the window")
        return None
