"""The order in which a run looks for news: feeds, the home page, section pages, sitemaps, then samples."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from newsmap.discovery.sources import USUAL_FEEDS, USUAL_SITEMAPS, Entry
from newsmap.discovery.url_patterns import date_in, is_action
from newsmap.fetch.frontier import Steps
from newsmap.news import exploration, schedule
from newsmap.news.fetcher import OverBudget, PageFetcher, request_for
from newsmap.news.known_pages import LISTS
from newsmap.news.listing_crawler import ListingCrawler
from newsmap.news.miss_budget import ListKind
from newsmap.news.processor import RecordedPage
from newsmap.news.trust import has_missed, is_complete, latest_stories
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.store.news import ListRecord, PageRecord

DISCOVERED_AT = Key[datetime | None]("surveyed_at", None)
"""When a run last followed all of its lists."""

_TOO_LARGE = Key[list[str]]("lists that are too large", [])
_SAMPLED_AT = Key[datetime | None]("sampled at", None)
_SITEMAPS_READ_AT = Key[datetime | None]("sitemaps read at", None)

_STALE = timedelta(days=1)  # After so long, a guess or a sample may try a known URL again.
_SITEMAPS_EVERY_RUN = 3  # Of those that robots.txt names. The others are read when they are new.
_NO_STORIES = re.compile(
    r"[/_.-](?:users?|authors?|taxonomies|(?:post_)?tags?)[_.-][^/]*$"
)  # In a sitemap's name.
_COST = ("feed", "page", "sitemap")
_CANDIDATES = 3  # For the trusted list, in one run.
_CHILDREN = 3  # Of an index without dates, so many at each end are read.
_MOST_CHILDREN = 20  # No site changes more sitemaps than this in three days.
_MAX_NESTING = 3  # The protocol allows no index in an index, but sites have them.


class NewsDiscovery:
    def __init__(self, fetcher: PageFetcher, home: RecordedPage) -> None:
        self._fetcher, self._known, self._home = fetcher, fetcher.known, home
        self._store, self._site = fetcher.known.store, fetcher.known.site
        self._lists = {each.url: each for each in self._store.lists.where()}
        self._not_crawled: list[ListRecord] = []
        """The lists that were requested, and had no links to follow."""
        self._crawler = ListingCrawler(fetcher, home)
        self._false_sources: list[RecordedPage] = []
        """What the site names as feeds or sitemaps, and are none."""
        self._last_run = self._store.meta[DISCOVERED_AT]
        self._feeds = [url for url in home.links.feeds if not is_action(url)]
        stories = latest_stories(self._known)
        self._complete = [each for each in self._lists.values() if is_complete(each, stories, self._known)]
        """The lists that had shown every story before this run."""
        self._trusted: ListRecord | None = None
        self._broken_starts: list[RecordedPage] = []

    def save(self) -> None:
        """Store what the run has learned of its lists. Only at its end, so that a cut run is made up for."""
        self._end_trust_of_missing()
        self._known.registry.commit()
        with self._store.transaction():
            self._store.lists.save(self._not_crawled)
            self._crawler.save()
            self._store.meta[_TOO_LARGE] = [each.url for each in self._too_large()]
            self._store.meta[DISCOVERED_AT] = self._known.now

    def _too_large(self) -> Iterator[PageRecord]:
        """They are not read in every run, and stay a problem in between."""
        urls = dict.fromkeys([*self._store.meta[_TOO_LARGE], *(each.url for each in self._false_sources)])
        for each in filter(None, map(self._known.registry.get, urls)):
            if (
                each.reason is Reason.TOO_LARGE
                and self._known.now - (each.fetched_at or each.last_seen) < _STALE
            ):
                yield each

    def problems(self) -> Iterator[Message]:
        for each in self._too_large():
            text = f"{each.url} cannot be read because {each.detail}, so stories may be missing. Split it."
            yield Message(Severity.ATTENTION, text)
        for page in self._false_sources:
            if page.reason is not Reason.TOO_LARGE:
                yield Message(
                    Severity.NOTE, f"{page.url} should be a feed or a sitemap, but is {page.reason}."
                )
        for page in self._broken_starts:
            text = (
                f"{page.url} in `start` does not list stories, so some may be missing. Correct or remove it."
            )
            yield Message(Severity.ATTENTION, text)
        for trap in sorted(self._crawler.traps):
            yield Message(Severity.NOTE, f"Stopped at the trap {trap}: its pages go on without a story.")

    def follow(self, page: RecordedPage) -> Steps[None]:
        """Follow the links of a page that was fetched for another purpose."""
        yield from self._crawler.enter(page, ListKind.SECTION)

    def find_news(self) -> Steps[None]:
        # A feed comes first because it gives the times. Sitemaps come last because they are heavy: so they
        # get the credit for a story, and with it a request on every run, only if nothing else showed it.
        for url in map(self._site.own, self._site.start):
            self._known.registry.record_seen(url, "the setting start")
            page = yield from self._read(url, ListKind.MAIN)
            if page and self._is_broken(page, self._lists.get(url)):
                self._broken_starts.append(page)
        yield from self._read_sources(self._feeds, every_run=1)
        follow = self._take if self._home.source else self._crawler.crawl
        yield from follow(self._home, ListKind.MAIN)
        self._trusted = yield from self._trusted_list(self._complete if self._last_run else [])
        yield from self._read_lists()
        if self._trusted in self._end_trust_of_missing():
            self._trusted = None
            yield from self._read_lists()

    def _trusted_list(self, complete: list[ListRecord]) -> Steps[ListRecord | None]:
        """The cheapest of the lists that have shown every story, if it still does. This run reads it."""
        by_cost = sorted(
            complete, key=lambda each: (each.url not in self._known.requested, _COST.index(each.kind))
        )
        for stored in by_cost[:_CANDIDATES]:
            if stored.kind == "sitemap":  # Its index may have begun another.
                yield from self._read_sitemaps()
            yield from self._read(stored.url, ListKind.SECTION)
            if (record := self._as_read_now(stored)) and not has_missed(record, self._fetcher.found):
                return stored
        return None

    def _as_read_now(self, stored: ListRecord) -> ListRecord | None:
        """The list, if this run has read it and it had room for all new stories."""
        record = self._crawler.record_of(stored.url)
        is_read = self._fetcher.processor.results.get(stored.url, Reason.UNVISITED) in (None, *LISTS)
        return record if record and is_read and not self._crawler.has_overflowed(record) else None

    def _end_trust_of_missing(self) -> list[ListRecord]:
        """The lists that lack a new story. That is stored at once, as the run may not get to its end."""
        missing = []
        for stored in self._complete:
            if (record := self._as_read_now(stored)) and has_missed(record, self._fetcher.found):
                for each in (stored, record, *(each for each in self._not_crawled if each.url == stored.url)):
                    each.missed_at = self._known.now
                missing.append(stored)
        self._store.lists.save(missing)
        return missing

    def _read_lists(self) -> Steps[None]:
        self._crawler.is_auditing = self._trusted is not None
        for record in self._lists_due():
            yield from self._read(record.url, ListKind.SECTION)
        if self._trusted is None or self._is_time(_SITEMAPS_READ_AT, schedule.SITEMAP_AUDIT_EVERY):
            yield from self._read_sitemaps()
            yield from self._guess(() if self._feeds else USUAL_FEEDS)

    def _is_time(self, last: Key[datetime | None], every: timedelta) -> bool:
        return (when := self._store.meta[last]) is None or not timedelta() <= self._known.now - when < every

    def _read_sitemaps(self) -> Steps[None]:
        self._store.meta[_SITEMAPS_READ_AT] = self._known.now

        sitemaps = self._site.sitemaps()
        for url in sitemaps:
            self._known.registry.record_seen(url, f"{self._site.origin}/robots.txt")
        yield from self._read_sources(sitemaps, every_run=_SITEMAPS_EVERY_RUN)
        yield from self._guess(() if sitemaps else USUAL_SITEMAPS)

    def read_apps_again(self) -> Steps[None]:
        """Read the shells that were passed over before their template proved to be an app's."""
        shells = self._site.shells
        for url in [url for url, template in shells.items() if template in self._site.app_templates]:
            del shells[url]
            self._known.requested.discard(url)
            yield from self._take((yield from self._fetcher.fetch_one(url)), ListKind.SECTION)

    def explore(self) -> Steps[None]:
        last = self._last_run
        left = exploration.allowance(self._known.now - last if last else None, self._fetcher.new_stories)
        if self._crawler.has_feed_shown_all():
            left = min(left, exploration.SAMPLES_BESIDE_FEED)
        if self._trusted:
            left = int(self._is_time(_SAMPLED_AT, exploration.ONE_SAMPLE_IF_TRUSTED))
        if left:
            self._store.meta[_SAMPLED_AT] = self._known.now
        with suppress(OverBudget):  # Samples are optional, so the run is still complete.
            while left > 0 and (turn := self._crawler.samples.take(self._is_worth_a_sample)):
                position, url = turn
                requests, stories = len(self._known.requested), self._fetcher.new_stories
                yield from self._take((yield from self._fetcher.fetch_one(url)), ListKind.TAG)
                found = self._fetcher.new_stories - stories
                self._crawler.samples.score(position, found=found > 0)
                left += found * exploration.SAMPLES_PER_STORY - (len(self._known.requested) - requests)
                left = min(left, 2 * exploration.MOST_SAMPLES)

    def _is_broken(self, page: RecordedPage, stored: ListRecord | None) -> bool:
        was_source = stored is not None and stored.kind != "page"
        if was_source and page.reason is not None:
            return not (page.source or page.failed or page.reason is Reason.TOO_LARGE)
        return page.reason in (Reason.NOT_FOUND, Reason.SOFT_404)

    def _lists_due(self) -> list[ListRecord]:
        """In the order of the home page's links, with sitemaps last."""
        resolve = self._known.registry.resolve_redirects
        linked = dict.fromkeys(resolve(link.url).url for link in self._home.links.anchors)
        places = {url: place for place, url in enumerate(linked)}
        others = [each for each in self._lists.values() if each.url not in self._known.requested]
        due = schedule.lists_due(others, self._known.now, self._trusted, self._last_run)
        return sorted(due, key=lambda each: (each.kind == "sitemap", places.get(each.url, len(places))))

    def _is_worth_a_sample(self, url: str) -> bool:
        """Whether it is unread, or is no story and has not been looked at for a day."""
        known, record = self._known, self._known.registry.record_seen(url)
        if record.fetched_at and not record.published and not record.failures and url not in known.requested:
            is_stale = known.now - record.fetched_at > _STALE and not known.is_story(url)
            return (is_stale and not known.forbidden(url)) or known.is_wanted(url)
        return known.is_wanted(url)

    def _read_sources(self, urls: Sequence[str], *, every_run: int, nesting: int = 0) -> Steps[None]:
        """Read the first few of some feeds or sitemaps, and those of the others that are new."""
        for place, url in enumerate(urls):
            is_too_large = self._known.registry.record_seen(url).reason is Reason.TOO_LARGE
            if place < every_run or is_too_large or self._known.is_wanted(url):
                page = yield from self._read(url, ListKind.MAIN, nesting)
                if (
                    page
                    and page.reason
                    and not page.source
                    and not page.failed
                    and page not in self._false_sources
                ):
                    self._false_sources.append(page)

    def _guess(self, paths: Iterable[str]) -> Steps[None]:
        """Try the usual URLs of what the site does not advertise."""
        for url in (self._site.base + path for path in paths):
            record = self._known.registry.resolve_redirects(url)
            if (stored := self._lists.get(record.url)) and stored.kind != "page":
                self._known.registry.record_seen(record.url, self._home.url)
            elif record.failures or (record.fetched_at and self._known.now - record.fetched_at < _STALE):
                continue
            yield from self._read(url, ListKind.SECTION)

    def _read(self, url: str, kind: ListKind, nesting: int = 0) -> Steps[RecordedPage | None]:
        """Read a list and follow it, unless this run has."""
        stored = self._lists.get(url) or self._lists.get(self._known.registry.resolve_redirects(url).url)
        url = stored.url if stored else url
        if url in self._known.requested or self._known.forbidden(url):
            return None
        request = replace(request_for(url), revalidate=True)
        if stored and not self._crawler.is_full_read_due(stored):
            request = replace(request, etag=stored.etag, last_modified=stored.last_modified)
        page = yield from self._fetcher.fetch_one(request)
        if page.reason is Reason.TOO_LARGE:
            self._false_sources.append(page)
        if stored and not page.failed and not (page.url == url and page.is_list):
            self._not_crawled.append(self._not_followed(stored, page))
        yield from self._take(page, kind, nesting)
        return page

    def _not_followed(self, stored: ListRecord, page: RecordedPage) -> ListRecord:
        """A list that is unchanged, gone or moved. One bad response is no reason to stop reading it."""
        now = self._known.now
        if page.url == stored.url and page.reason is None:
            return replace(stored, read_at=now)
        if stored.completed_at is None or stored.read_at - stored.completed_at > _STALE:
            return ListRecord(url=stored.url, kind=stored.kind, read_at=now, depth=stored.depth)
        return replace(stored, read_at=now, etag=None, last_modified=None)

    def _take(self, page: RecordedPage, kind: ListKind, nesting: int = 0) -> Steps[None]:
        if page.source is None or page.source.kind != "index":
            yield from self._crawler.enter(page, kind)
            return
        now, failures = self._known.now, self._fetcher.failures
        changed, undated = self._children(page.source.entries if nesting < _MAX_NESTING else ())
        ends = [*filter(date_in, undated), *undated[: -_CHILDREN - 1 : -1], *undated[:_CHILDREN]]
        children = [*changed, *ends[:_MOST_CHILDREN]]
        yield from self._read_sources(children, every_run=len(changed), nesting=nesting + 1)
        self._crawler.samples.add("sitemap index", undated)
        record = ListRecord(url=page.url, kind="sitemap", read_at=now, completed_at=now, regular=True)
        if self._fetcher.failures == failures:
            record.etag, record.last_modified = page.header("etag"), page.header("last-modified")
        self._not_crawled.append(record)

    def _children(self, entries: Iterable[Entry]) -> tuple[list[str], list[str]]:
        """The sitemaps of an index that have changed lately, and those of which it does not say."""
        changed, undated = [], []
        for entry in entries:
            stored = self._lists.get(entry.url)
            if entry.changed is None:
                undated.append(entry.url)
            # A sitemap from a cache may be some minutes behind its index.
            elif not self._known.story_urls.is_long_ago(entry.changed) and not (
                stored and stored.read_at > entry.changed + schedule.SOONEST
            ):
                changed.append((entry.changed, entry.url))
        if len(changed) > _MOST_CHILDREN:  # The dates are those of the request, and say nothing.
            changed, undated = [], undated + [url for _, url in changed]
        recent = [
            url
            for url in undated
            if not (self._known.story_urls.has_old_date(url) or _NO_STORIES.search(url))
        ]
        return [url for _, url in sorted(changed, reverse=True)], recent
