"""The order in which a run looks for news: feeds, the home page, section pages, sitemaps, then samples."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from newsmap.discovery.sources import USUAL_FEEDS, USUAL_SITEMAPS
from newsmap.discovery.url_patterns import is_action
from newsmap.fetch.frontier import Steps
from newsmap.history.known_pages import LISTS
from newsmap.news.fetching.fetcher import OverBudget, PageFetcher
from newsmap.news.fetching.old_stories import seek_listed
from newsmap.news.fetching.recorder import RecordedPage
from newsmap.news.lists.following import ListingCrawler
from newsmap.news.lists.hidden import HiddenNews
from newsmap.news.lists.miss_budget import ListKind
from newsmap.news.lists.page import ListingPage
from newsmap.news.lists.schedule import MOST_SAMPLES, SAMPLES_PER_STORY, ListSchedule, complete_lists
from newsmap.news.lists.sources import MOST_SITEMAPS, STALE, Sources
from newsmap.news.rechecks import stories_due
from newsmap_pipelines.clock import HOURLY
from newsmap_pipelines.messages import Message
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import GONE, MISSING, Reason
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.store.news import ListRecord

DISCOVERED_AT = Key[datetime | None]("surveyed_at", None)
"""When a run last followed all of its lists."""
_SAMPLED_AT = Key[datetime | None]("sampled at", None)
_SITEMAPS_READ_AT = Key[datetime | None]("sitemaps read at", None)
_BROKEN_STARTS = Key[list[str]]("broken starts", [])
_FEW = 3  # Sitemaps in every run, candidates for the trusted list, and samples beside a complete feed.
_REFUSED = GONE | {Reason.BLOCKED, Reason.EMPTY, Reason.NOT_ARTICLE, Reason.NO_DATE, Reason.NO_HEADLINE}
_COST = ("feed", "page", "sitemap")


class NewsDiscovery:
    def __init__(self, fetcher: PageFetcher, home: RecordedPage, *, pinged: bool) -> None:
        self._fetcher, self._known, self._home = fetcher, fetcher.known, home
        self._store, self._site = fetcher.known.store, fetcher.known.site
        self._schedule = ListSchedule(self._known.now, self._store.meta[DISCOVERED_AT], pinged=pinged)
        self._crawler = ListingCrawler(fetcher, home, self._schedule)
        self._sources = Sources(self._crawler)
        self._feeds = [url for url in home.links.feeds if not is_action(url)]
        self._complete = complete_lists(self._sources.lists.values(), self._known)
        self._broken_starts: list[str] = []

    def steps(self, *, recheck_all: bool) -> Steps[None]:
        yield from seek_listed(self._fetcher)
        yield from self._find_news()
        for due in stories_due(self._known, everything=recheck_all, pinged=self._schedule.is_pinged):
            for page in (yield from self._fetcher.fetch_unread(due)):
                yield from self._crawler.enter(page, ListKind.SECTION)
        with suppress(OverBudget):  # Samples are optional, so the run is still complete.
            yield from self._sample()
        hidden = HiddenNews(self._fetcher, self._home)
        yield from hidden.read_announced()
        yield from hidden.look_behind_cache(pinged=self._schedule.is_pinged)
        yield from hidden.try_browser()

    def save(self) -> None:
        """Store what the run has learned of its lists. Only at its end, so that a cut run is made up for."""
        self._end_trust_of_missing()
        self._known.registry.commit()
        with self._store.transaction():
            self._store.lists.save(self._sources.not_followed)
            self._crawler.save()
            self._store.meta[DISCOVERED_AT] = self._known.now
            self._store.meta[_BROKEN_STARTS] = self._broken_starts

    def problems(self) -> Iterator[Message]:
        yield from self._sources.problems()
        for url in self._broken_starts:
            text = f"{url} in `start` does not list stories, so some may be missing. Correct or remove it."
            yield Code.SOURCE.message(text, url=url, cause=url)
        for trap in sorted(self._crawler.traps):
            yield Code.TRAP.message(f"Stopped at the trap {trap}: its pages go on without a story.")

    def _find_news(self) -> Steps[None]:
        # A feed comes first because it gives the times. Sitemaps come last because they are heavy: so they
        # get the credit for a story, and with it a request on every run, only if nothing else showed it.
        known, site, sources, schedule = self._known, self._site, self._sources, self._schedule
        for url in map(site.own, site.start):
            known.registry.record_seen(url, "the setting start")
            page = yield from sources.read(url, ListKind.MAIN)
            if page and self._is_broken(url, page):
                self._broken_starts.append(page.url)
        yield from sources.read_named(self._feeds, first=1)
        for url in known.readings.feeds.held(known.now):
            yield from sources.read(url, ListKind.SECTION)
        yield from (sources.take if self._home.source else self._crawler.crawl)(self._home, ListKind.MAIN)
        schedule.trusted = yield from self._trusted_list()
        yield from self._read_lists()
        if schedule.trusted in self._end_trust_of_missing():
            schedule.trusted = None
            yield from self._read_lists()
        # Shells may have been passed over before their template proved to be an app's.
        for url in [url for url, template in site.shells.items() if template in site.app_templates]:
            del site.shells[url]
            yield from sources.take((yield from self._fetcher.fetch_one(url)), ListKind.SECTION)

    def _is_broken(self, start: str, page: RecordedPage) -> bool:
        """Whether a URL in `start` gives no stories. A private one's links must work without its token."""
        known, stored = self._known, self._sources.lists.get(page.url)
        if page.reason is None:
            return page.url in self._store.meta[_BROKEN_STARTS]
        if self._site.secrets.are_in(start) and page.is_list:
            urls = ListingPage(page, known, self._home.links).main
            refused = sum(known.registry[url].reason in _REFUSED and not known.is_story(url) for url in urls)
            if refused > max(len(urls) / 2, 1):
                return True
        if stored and stored.kind != "page":
            return not (page.source or page.failed or page.reason is Reason.TOO_LARGE)
        return page.reason in MISSING

    def _trusted_list(self) -> Steps[ListRecord | None]:
        """The cheapest of the lists that have shown every story, if it still does. This run reads it."""
        requested = self._known.requested
        by_cost = sorted(self._complete, key=lambda old: (old.url not in requested, _COST.index(old.kind)))
        for stored in by_cost[:_FEW]:
            if stored.kind == "sitemap":  # Its index may have begun another.
                yield from self._read_sitemaps(_FEW)
            yield from self._sources.read(stored.url, ListKind.SECTION)
            if (record := self._as_read(stored)) and record.shows_all(self._fetcher.found):
                return stored
        return None

    def _as_read(self, stored: ListRecord) -> ListRecord | None:
        page = self._fetcher.recorder.pages.get(stored.url)
        return self._crawler.as_read(stored.url) if page and page.reason in (None, *LISTS) else None

    def _end_trust_of_missing(self) -> list[ListRecord]:
        """The lists that lack a new story. That is stored at once, as the run may not get to its end."""
        missing = []
        for stored in self._complete:
            if (record := self._as_read(stored)) and not record.shows_all(self._fetcher.found):
                unfollowed = (other for other in self._sources.not_followed if other.url == stored.url)
                for version in (stored, record, *unfollowed):
                    version.missed_at = self._known.now
                missing.append(stored)
        self._store.lists.save(missing)
        return missing

    def _read_lists(self) -> Steps[None]:
        """Read those that are due, in the order of the home page's links, with sitemaps last."""
        known, schedule, sources = self._known, self._schedule, self._sources
        linked = (known.registry.resolve_redirects(link.url).url for link in self._home.links.anchors)
        places = {url: place for place, url in enumerate(dict.fromkeys(linked))}
        due = schedule.lists_due(sources.lists[url] for url in sources.lists if url not in known.requested)
        for record in sorted(due, key=lambda old: (old.kind == "sitemap", places.get(old.url, len(places)))):
            yield from sources.read(record.url, ListKind.SECTION)
        is_hourly = not schedule.is_first_run and schedule.is_due(self._store.meta[_SITEMAPS_READ_AT], HOURLY)
        if is_hourly or schedule.is_pinged or schedule.trusted is None:
            yield from self._read_sitemaps(MOST_SITEMAPS if is_hourly else _FEW)
            yield from sources.guess(() if self._feeds else USUAL_FEEDS)
        if is_hourly or schedule.is_first_run:
            self._store.meta[_SITEMAPS_READ_AT] = known.now

    def _read_sitemaps(self, first: int) -> Steps[None]:
        for url in (sitemaps := self._site.sitemaps()):
            self._known.registry.record_seen(url, f"{self._site.origin}/robots.txt")
        yield from self._sources.read_named(sitemaps, first=first)
        yield from self._sources.guess(() if sitemaps else USUAL_SITEMAPS)

    def _sample(self) -> Steps[None]:
        known, fetcher, crawler = self._known, self._fetcher, self._crawler
        left = self._schedule.samples(fetcher.new_stories, self._store.meta[_SAMPLED_AT])
        if left := min(left, _FEW) if crawler.has_feed_shown_all() else left:
            self._store.meta[_SAMPLED_AT] = known.now
        while left > 0 and (turn := crawler.samples.take(self._is_worth_a_sample)):
            position, url = turn
            requests, stories = len(known.requested), fetcher.new_stories
            yield from self._sources.take((yield from fetcher.fetch_one(url)), ListKind.TAG)
            yield from crawler.watch_for_import()
            found, spent = fetcher.new_stories - stories, len(known.requested) - requests
            crawler.samples.score(position, found=found > 0)
            left = min(left + found * SAMPLES_PER_STORY - spent, 2 * MOST_SAMPLES)

    def _is_worth_a_sample(self, url: str) -> bool:
        """Whether it is unread, or is no story and has not been looked at for a day."""
        known, record = self._known, self._known.registry.record_seen(url)
        is_stale = record.fetched_at is not None and known.now - record.fetched_at > STALE
        is_free = not (record.published or record.failures or url in known.requested)
        is_due = is_stale and is_free and not known.is_story(url) and not known.forbidden(url)
        return is_due or known.is_wanted(url)
