"""The record of every URL that a run meets, and the first decision on each."""

import hashlib
from collections.abc import Iterable
from datetime import datetime, timedelta

from newsmap import __version__
from newsmap.config import Config
from newsmap.config.reading import ReadingSettings
from newsmap.discovery.url_patterns import date_in, endless, family, is_action, is_asset, is_calendar, shape
from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.robots import AGENT
from newsmap.fetch.site import Site
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.patterns import first_match
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord
from newsmap_pipelines.urls import origin

UNREAD = frozenset({Reason.UNVISITED, Reason.LOOKS_OLD, Reason.OVER_BUDGET})
LISTS = frozenset({Reason.LISTING, Reason.NOT_ARTICLE, Reason.FEED, Reason.SITEMAP})
HINT_MARGIN = timedelta(days=1)  # A date in an address, a feed or a sitemap may be in any zone.
_WORDY = ("/", "/w", "/w/w", "index")  # Sections and tags have these shapes, even where a story does too.
_ZONE_MARGIN = timedelta(hours=14)
_FAR_FUTURE = timedelta(days=31)


def settings_digest(config: Config) -> str:
    """Changes with whatever may change what a page means: a setting, or the version of newsmap."""
    names = (*ReadingSettings.model_fields, "include", "exclude", "origins")
    values = [__version__, *(getattr(config, name) for name in names)]
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


class Ledger:
    def __init__(self, store: NewsStore, site: Site, config: Config, now: datetime) -> None:
        self.now = now
        self.digest = settings_digest(config)
        self.met: dict[str, PageRecord] = {}
        """The URLs that were linked or requested in this run."""
        self.linked: set[str] = set()
        self.requested: set[str] = set()
        self._store, self._site, self._config = store, site, config
        stories = store.pages.where("counts_from IS NOT NULL ORDER BY counts_from DESC LIMIT 50")
        self._story_forms = {form(story.url) for story in stories for form in (shape, family)}
        self._addresses_mislead = False
        """Whether a fresh story has turned up under an address with an old date."""
        self._records: dict[str, PageRecord] = {}
        self._unsaved: dict[str, PageRecord] = {}

    def get(self, url: str) -> PageRecord | None:
        if url not in self._records and (record := self._store.pages.get(url)):
            self._records[url] = record
        return self._records.get(url)

    def held(self, url: str) -> PageRecord:
        """The record of a URL that is known to have one. Asking for it does not count as meeting it."""
        self.get(url)
        return self._records[url]

    def meet(self, url: str, via: str | None = None) -> PageRecord:
        """The record of a URL that this run came across, on the page `via` if it is linked."""
        if (record := self.met.get(url)) is None:
            if (record := self.get(url)) is None:
                self.save(record := PageRecord(url=url, via=via, first_seen=self.now, last_seen=self.now))
            self.met[url] = record
            if record.fetched_at is None and not record.failures:
                self._screen(record)
        if via:
            self.linked.add(url)
        if via and self.now - record.last_seen > timedelta(days=1):
            record.last_seen = self.now
            self._unsaved[url] = record
        return record

    def save(self, record: PageRecord) -> None:
        self._records[record.url] = self._unsaved[record.url] = record
        if record.url in self.met:
            self.met[record.url] = record
        if record.counts_from:
            self._story_forms.update((shape(record.url), family(record.url)))
            self._addresses_mislead |= (
                self.has_old_address(record.url) and record.counts_from > self.now - WINDOW
            )

    def decide(self, record: PageRecord, reason: Reason, detail: str = "") -> None:
        if (record.reason, record.detail) != (reason, detail):
            record.reason, record.detail = reason, detail
            self._unsaved[record.url] = record

    def pass_over(self, url: str, why: str) -> None:
        if (record := self.meet(url)).reason in UNREAD:
            self.decide(record, Reason.LOOKS_OLD, why)

    def expect(self, urls: Iterable[str]) -> None:
        """Mark the links that have just turned up where stories do, under addresses like theirs."""
        for record in map(self.meet, urls):
            if record.reason in UNREAD and self.is_like_a_story(record.url):
                record.expected = True
                self.save(record)

    def close_early(self) -> None:
        for record in self.met.values():
            if record.reason is Reason.UNVISITED:
                self.decide(record, Reason.OVER_BUDGET)

    def commit(self) -> None:
        if self._unsaved:
            with self._store.transaction():
                self._store.pages.save(self._unsaved.values())
            self._unsaved.clear()

    def landing(self, url: str) -> PageRecord:
        """The record of the page that `url` is known to redirect to, or its own."""
        record = self.meet(self._site.adopt(url) or url)
        for _ in range(MAX_REDIRECTS):
            if record.reason is Reason.REDIRECT:
                record = self.meet(self._site.adopt(record.detail) or record.detail)
        return record

    def is_wanted(self, url: str) -> bool:
        """Whether fetching `url` would tell something new. Known pages come round again by the schedule."""
        record = self.landing(url)
        if url in self.requested or record.url in self.requested or record.failures:
            return False
        if record.fetched_at is None:
            return record.reason in UNREAD
        is_new_list = record.reason in LISTS and self._store.lists.get(record.url) is None
        return (record.read_with != self.digest or is_new_list) and not self.objection(url)

    def is_story(self, url: str) -> bool:
        """Whether `url` leads to a story of any age, as far as is known."""
        record = self.landing(url)
        return record.counts_from is not None or record.reason is Reason.LOOKS_OLD

    def is_like_a_story(self, url: str, *, strictly: bool = False) -> bool:
        """Whether known stories have addresses of its shape or, strictly, of its family."""
        if shape(url) in _WORDY:
            return False
        return family(url) in self._story_forms if strictly else shape(url) in self._story_forms

    def is_fresh(self, url: str) -> bool:
        """Whether `url` is known to lead to a story in or near the window, be it listed or not."""
        record = self.landing(url)
        if record.counts_from is None or record.reason in LISTS:
            return False
        margin = timedelta(0) if isinstance(record.published, datetime) else _ZONE_MARGIN
        return self.now - WINDOW - margin <= record.counts_from <= self.now + _FAR_FUTURE

    def is_long_ago(self, hint: datetime) -> bool:
        return hint < self.now - WINDOW - HINT_MARGIN

    def has_old_address(self, url: str) -> bool:
        day = None if self._addresses_mislead else date_in(url)
        return day is not None and day < (self.now - WINDOW - HINT_MARGIN).date()

    def objection(self, url: str) -> tuple[Reason, str] | None:
        """Why `url` is not to be fetched, however it was found."""
        if not self._site.may_fetch(url):
            return Reason.OFF_SITE, ""
        if pattern := first_match(self._config.exclude, url):
            return Reason.EXCLUDED, f"it matches {pattern}"
        if (robots := self._site.robots.get(origin(url))) and (rule := robots.objection(url, AGENT)):
            return Reason.ROBOTS, rule
        return None

    def _screen(self, record: PageRecord) -> None:
        if verdict := self.objection(record.url) or self._pointless(record.url):
            self.decide(record, *verdict)
        elif record.reason is not Reason.LOOKS_OLD:
            self.decide(record, Reason.UNVISITED)

    def _pointless(self, url: str) -> tuple[Reason, str] | None:
        if first_match(self._config.articles, url):
            return None
        if is_asset(url):
            return Reason.NOT_HTML, "its address names a file"
        if is_action(url):
            return Reason.NOT_ARTICLE, "its address is for logging in, replying or the like"
        if endless(url):
            return Reason.TRAP, "its address keeps growing"
        day = date_in(url) if is_calendar(url) else None
        if day and (self.has_old_address(url) or day > (self.now + _FAR_FUTURE).date()):
            return Reason.TRAP, "it is a calendar page outside the window"
        return None
