"""The requests of a news run, from the home page to the decision on its changes."""

from datetime import timedelta

from newsmap.config import Config
from newsmap.fetch.frontier import Steps
from newsmap.fetch.requests import FetchRequest
from newsmap.fetch.site import Site
from newsmap.history.known_pages import KnownPages
from newsmap.news.fetching.changes import Changes
from newsmap.news.fetching.fetcher import OverBudget, PageFetcher
from newsmap.news.fetching.old_stories import check_for_import, seek_listed
from newsmap.news.home import Home
from newsmap.news.lists.discovery import NewsDiscovery
from newsmap.news.problems.requests import crawl_problems
from newsmap.news.rechecks import stories_due
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.export.published import OtherSitesFile, read_published
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.run import Run
from newsmap_pipelines.wording import duration

_CACHED = timedelta(minutes=1)


class NewsCrawl:
    def __init__(self, run: Run, config: Config, site: Site) -> None:
        self._run, self._site, self._result = run, site, run.result
        self.known = KnownPages(run.news, site, config, run.clock())
        self.fetcher = PageFetcher(run, self.known)
        self.home, self._changes = Home(run, self.fetcher), Changes(self.fetcher)
        self.has_explored = False

    def steps(self, urls: list[str] | None, *, recheck_all: bool, pinged: bool = False) -> Steps[None]:
        """Explore the site, or read `urls` instead. `pinged` means that the site has announced a story."""
        if not recheck_all:
            self.home.keep_robots_txt()
        if urls is None:
            return self._explore(recheck_all=recheck_all, pinged=pinged)
        return self._read_only(self._read_list(urls, recheck_all=recheck_all))

    def refresh(self, urls: list[str]) -> Steps[None]:
        """Read `urls` and nothing else."""
        self.known.asked.update(urls)
        yield from self._read_only(self._read_now(urls))
        for record in filter(None, map(self.known.registry.get, urls)) if self.home.is_reached else ():
            if record.failures or record.held_since:
                text = f"{record.url} could not be read ({record.last_error}), so it stays as it was."
                self._result.report(Code.REQUESTS.message(text, url=record.url))

    def _explore(self, *, recheck_all: bool, pinged: bool) -> Steps[None]:
        if (home := (yield from self.home.open())) is None:
            return
        self._adopt_published()
        discovery = NewsDiscovery(self.fetcher, home, pinged=pinged)
        self.has_explored = yield from self._carry_out(discovery.steps(recheck_all=recheck_all))
        if self.has_explored:
            if self._changes.is_sound and not self.known.readings.is_import_recent(self.known.now):
                discovery.save()  # Otherwise the next run takes the same links for new.
            self._result.add(discovery.problems())
            self._result.add(crawl_problems(home, self.fetcher.recorder.pages, self.known))

    def _read_only(self, work: Steps[None]) -> Steps[None]:
        """A run that follows no links, and so needs no page at the site's URL."""
        if (yield from self.home.open(may_be_missing=True)):
            self._adopt_published()
            if (yield from self._carry_out(work)):
                self._result.add(crawl_problems(None, self.fetcher.recorder.pages, self.known))

    def _adopt_published(self) -> None:
        self._run.origin = self._site.origin
        try:
            self.known.adopt(read_published(self._run))
        except OtherSitesFile:
            raise
        except NewsmapError:
            pass  # The export reports a target that cannot be reached.

    def _carry_out(self, work: Steps[None]) -> Steps[bool]:
        """Do `work` and decide on the changes that it finds. False if a limit ends the run first."""
        try:
            yield from work
            yield from check_for_import(self.fetcher)
            self._result.add((yield from self._changes.decide()))
        except OverBudget as budget:
            self._changes.postpone()
            for record in self.known.registry.seen.values():
                if record.reason is Reason.UNVISITED:
                    self.known.registry.set_reason(record, Reason.OVER_BUDGET)
            text = f"The limit {budget} ended the run early, so stories may be missing. The next run goes on."
            self._result.report(Code.LIMIT.message(text))
            return False
        return True

    def _read_list(self, urls: list[str], *, recheck_all: bool) -> Steps[None]:
        yield from seek_listed(self.fetcher)
        yield from self.fetcher.fetch_unread(self._named(urls, "the list of URLs"))
        for due in stories_due(self.known, everything=recheck_all):
            yield from self.fetcher.fetch_unread(due)

    def _read_now(self, urls: list[str]) -> Steps[None]:
        """Read `urls` past any cache. A 403 is read twice, as only the second counts as a takedown."""
        urls = self._named(urls, "the command refresh")
        yield from self.fetcher.fetch_unread(FetchRequest(url, revalidate=True) for url in urls)
        pages = list(filter(None, map(self.fetcher.recorder.pages.get, urls)))
        yield from self.fetcher.fetch([page.url for page in pages if page.status == 403])
        for page in (page for page in pages if page.age >= _CACHED and page.reason is Reason.READY):
            text = f"A cache gave {page.url} as it was {duration(page.age)} ago. Empty that cache."
            self._result.report(Code.CACHE.message(text, url=page.url))

    def _named(self, urls: list[str], via: str) -> list[str]:
        distinct = dict.fromkeys(map(self._site.own, urls))
        return [self.known.registry.record_seen(url, via).url for url in distinct]
