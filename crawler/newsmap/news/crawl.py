"""The requests of a news run, from the home page to the check of its health."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from newsmap.config import Config
from newsmap.discovery.home import open_home, own_folder, why_no_home
from newsmap.discovery.responses import PageResult
from newsmap.fetch.frontier import Steps
from newsmap.fetch.robots import Robots
from newsmap.fetch.site import Site
from newsmap.news.caches import stale_lists
from newsmap.news.discovery import DISCOVERED_AT, NewsDiscovery
from newsmap.news.fetcher import BATCH, OverBudget, PageFetcher, request_for
from newsmap.news.health import crawl_problems
from newsmap.news.known_pages import KnownPages
from newsmap.news.processor import RecordedPage
from newsmap.news.recheck import recheck
from newsmap.news.takedowns import Takedowns
from newsmap_pipelines.errors import NewsmapError, UsageError
from newsmap_pipelines.export.published import OtherSitesFile, read_published
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.run import Run
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.urls import path_and_query
from newsmap_pipelines.wording import duration


class LastRead(NamedTuple):
    origin: str
    settings_digest: str


LAST_READ = Key[LastRead | None]("reading", None)
"""Where and how the site was read, the last time that its home page could be."""
PAUSED_UNTIL = Key[datetime | None]("rest_until", None)
ROBOTS_TXT = Key[str]("robots", "")
"""As of the last run that reached the site."""
_ROBOTS_READ_AT = Key[datetime | None]("robots read at", None)
_KEEP_ROBOTS = timedelta(minutes=58)
FOLDER = Key[tuple[str, str]]("folder", ("", ""))
"""The path of the user's URL, and the publication's folder that it has led to."""
APP_TEMPLATES = Key[list[str]]("app templates", [])
CLOCK_OFFSET = Key[float]("clock offset", 0)
_CACHED = timedelta(minutes=1)
_WRONG_CLOCK = timedelta(hours=1)  # Less is corrected without a word.

_NO_HOME = (Reason.BLOCKED, Reason.SOFT_404, Reason.EMPTY, Reason.NOT_HTML, Reason.TOO_LARGE, Reason.PASSWORD)


class NewsCrawl:
    def __init__(self, run: Run, config: Config, site: Site) -> None:
        self._run, self._config, self._site = run, config, site
        self._store, self._result, self._started = run.news, run.result, run.result.started
        # In case the site gives no time.
        run.clock.offset = timedelta(seconds=self._store.meta[CLOCK_OFFSET])
        run.clock.last_run = next((each.started for each in self._store.runs(1)), None)
        if last := self._store.meta[LAST_READ]:
            site.origin = last.origin  # In case the site cannot be reached.
        site.app_templates.update(self._store.meta[APP_TEMPLATES])
        self._set_folder(self._known_folder())
        self.known = KnownPages(self._store, site, config, run.clock())
        self.fetcher = PageFetcher(run, self.known)
        self.home: RecordedPage | None = None
        """What the request for the home page gave."""
        self.reached_home = self.has_explored = self._is_urgent = False
        self._kept_robots: Robots | None = None

    def steps(self, urls: list[str] | None, *, recheck_all: bool) -> Steps[None]:
        """Explore the site, or read `urls` instead."""
        if not recheck_all:
            self._keep_robots_txt()
        if urls is None:
            return self._around(partial(self._explore, recheck_all=recheck_all), explores=True)
        return self._around(lambda _: self._read_all(urls, recheck_all=recheck_all), explores=False)

    def refresh(self, urls: list[str]) -> Steps[None]:
        """Read `urls` and nothing else."""
        self._is_urgent = True
        yield from self._around(lambda _: self._read_now(urls), explores=False)
        for record in filter(None, map(self.known.registry.get, urls)) if self.reached_home else ():
            if record.failures:
                text = f"{record.url} could not be read ({record.last_error}), so it stays as it was."
                self._result.report(Severity.ATTENTION, text)

    def _around(self, work: Callable[[RecordedPage], Steps[None]], *, explores: bool) -> Steps[None]:
        """What comes before and after the `work` of any run."""
        if (home := (yield from self.open(may_be_missing=not explores))) is None:
            return
        self._run.origin = self._site.origin
        try:
            self.known.adopt(read_published(self._run))
        except OtherSitesFile:
            raise
        except NewsmapError:
            pass  # The export reports a target that cannot be reached.
        registry, processor = self.known.registry, self.fetcher.processor
        try:
            yield from work(home)
            self._result.add((yield from Takedowns(self.fetcher).confirm()))
        except OverBudget as budget:
            for record in registry.seen.values():
                if record.reason is Reason.UNVISITED:
                    registry.set_reason(record, Reason.OVER_BUDGET)
            text = f"The limit {budget} ended the run early, so stories may be missing. The next run goes on."
            self._result.report(Severity.ATTENTION, text)
            return
        self.has_explored = explores
        self._result.add(crawl_problems(home if explores else None, processor.results, self.known))

    def open(self, *, may_be_missing: bool = False) -> Steps[RecordedPage | None]:
        """Read the home page, or report why the site cannot be crawled."""
        report, until = self._result.report, self._store.meta[PAUSED_UNTIL]
        if until and until > self.known.now:
            when = until.isoformat(timespec="seconds")
            report(Severity.FAILURE, f"The server asked with Retry-After for a pause until {when}.")
            return None
        pages = yield from open_home(self._site, self._config.site, self.fetcher.parser)
        self._set_clock()
        has_body = pages[-1].status == 200
        if has_body:
            self._note_origin()
            self._note_folder(pages[-1])
        self.known.requested.update(page.url for page in pages)
        home = self.home = self.fetcher.processor.process(pages)[-1]
        self.known.registry.record_seen(home.url, home.url)
        if may_be_missing and home.reason in (Reason.NOT_FOUND, Reason.SOFT_404, Reason.EMPTY):
            self._note_origin()
        elif self._is_urgent and home.status and home.status >= 500:
            pass  # Another story can show that the site is up.
        elif not has_body or home.reason is Reason.FAILED:
            report(Severity.FAILURE, why_no_home(home))
        elif home.reason in _NO_HOME:
            report(Severity.FAILURE, f"The home page {home.url} is {home.reason}: {home.detail}.")
        self.reached_home = not self._result.failed
        if (
            self.reached_home
            and (robots := self._site.robots.get(self._site.origin))
            and robots is not self._kept_robots
        ):
            self._store.meta[ROBOTS_TXT], self._store.meta[_ROBOTS_READ_AT] = robots.text, self.known.now
        return home if self.reached_home else None

    def _keep_robots_txt(self) -> None:
        """After a problem or a change of the settings, the user may just have mended it."""
        meta, now = self._store.meta, self._run.clock()
        is_recent = (read_at := meta[_ROBOTS_READ_AT]) and timedelta() <= now - read_at < _KEEP_ROBOTS
        is_sound = [each.exit_status for each in self._store.runs(1)] == [0]
        if is_recent and is_sound and meta[LAST_READ] == (self._site.origin, self.known.settings_digest):
            self._kept_robots = self._site.robots[self._site.origin] = Robots(meta[ROBOTS_TXT].encode())

    def _set_clock(self) -> None:
        clock = self._run.clock
        self._result.started = self._started + clock.offset
        self.known.set_time(self._result.started)
        self._store.meta[CLOCK_OFFSET] = clock.offset.total_seconds()
        if abs(clock.difference) >= _WRONG_CLOCK:
            side = "behind" if clock.difference > timedelta() else "ahead of"
            self._result.report(
                Severity.ATTENTION,
                f"This machine's clock is {duration(abs(clock.difference))} {side} the site's server."
                f" newsmap goes by {'the server' if clock.offset else 'this machine'}."
                " Correct the clock that is wrong.",
            )

    def _note_origin(self) -> None:
        """If the site has moved to its www or https form, or the settings have changed, all links are new."""
        store, now = self._store, LastRead(self._site.origin, self.known.settings_digest)
        if (last := store.meta[LAST_READ]) != now:
            with store.transaction():
                store.move((last or now).origin, now.origin)
                store.lists.delete()
                store.meta[DISCOVERED_AT], store.meta[LAST_READ] = None, now

    def _known_folder(self) -> str:
        path, folder = self._store.meta[FOLDER]
        return folder if path == path_and_query(self._config.site) else ""

    def _set_folder(self, folder: str) -> None:
        """With `include`, the user says which stories count."""
        self._site.folder = self._run.folder = "" if self._config.include else folder

    def _note_folder(self, home: PageResult) -> None:
        """A folder stays the publication, whatever its page shows on a later day."""
        path, (_, last) = path_and_query(self._config.site), self._store.meta[FOLDER]
        folder = self._known_folder() or (own_folder(home) if path != "/" else "")
        if last and folder and not (folder.startswith(last) or last.startswith(folder)):
            raise UsageError(
                f"The state in {self._config.state} belongs to {last}. Give {folder} its own --state."
            )
        self._store.meta[FOLDER] = path, folder
        self._set_folder(folder)

    def _explore(self, home: RecordedPage, *, recheck_all: bool) -> Steps[None]:
        discovery = NewsDiscovery(self.fetcher, home)
        yield from discovery.find_news()
        yield from discovery.read_apps_again()
        for page in (yield from recheck(self.fetcher, everything=recheck_all)):
            yield from discovery.follow(page)
        yield from discovery.explore()
        discovery.save()
        self._result.add(discovery.problems())
        self._result.add((yield from stale_lists(self.fetcher, home)))

    def _read_all(self, urls: list[str], *, recheck_all: bool) -> Steps[None]:
        yield from self._read(urls, "the list of URLs")
        yield from recheck(self.fetcher, everything=recheck_all)

    def _read_now(self, urls: list[str]) -> Steps[None]:
        """A 403 counts as a takedown the second time, and there is no next run to wait for."""
        pages = yield from self._read(urls, "the command refresh")
        results = self.fetcher.processor.results
        yield from self.fetcher.fetch([url for url in urls if results.get(url) is Reason.BLOCKED])
        for page in pages:
            if page.age >= _CACHED and page.reason is Reason.READY:
                text = f"A cache gave {page.url} as it was {duration(page.age)} ago. Empty that cache."
                self._result.report(Severity.ATTENTION, text)

    def _read(self, urls: list[str], via: str) -> Steps[list[RecordedPage]]:
        known, urls = self.known, list(dict.fromkeys(map(self._site.own, urls)))
        for url in urls:
            known.registry.record_seen(url, via)
        pages: list[RecordedPage] = []
        for start in range(0, len(urls), BATCH):
            batch = (
                url
                for url in urls[start : start + BATCH]
                if url not in known.requested and not known.forbidden(url)
            )
            pages += yield from self.fetcher.fetch(
                [replace(request_for(url), revalidate=self._is_urgent) for url in batch]
            )
        return pages
