"""The plan of an archive's crawl. Its queue is in the state, and each answer is stored before the next."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from time import monotonic

from newsmap.archive.copy_forms import Suspicion
from newsmap.archive.reader import Reader
from newsmap.archive.scope import Scope
from newsmap.archive.settling import UNCLEAR
from newsmap.archive.traps import depth_of
from newsmap.config import Config
from newsmap.discovery.home import open_home, why_no_home
from newsmap.discovery.url_patterns import date_in, series
from newsmap.fetch.frontier import GeneratorFrontier
from newsmap.fetch.requests import PAGE_LIMIT, SITEMAP_LIMIT, FetchRequest, FetchResult
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.pages import Priority, Waiting
from newsmap_pipelines.store.archive.state import ArchiveStore

_CHECK_HOME_AFTER = 20  # Refusals and failures in a row. They may be the pages' own, or a firewall's.
_DATE_MARGIN = timedelta(days=62)  # An address may name only a month, or the day of a draft.


class ArchivePlan:
    def __init__(
        self,
        store: ArchiveStore,
        scope: Scope,
        config: Config,
        *,
        urls: Sequence[str] | None,
        begin: Callable[[], bool],
        show_progress: Callable[[str], None],
    ) -> None:
        """`begin` is called once the site has answered, and says whether this crawl is a new one."""
        self._store, self._scope, self._config = store, scope, config
        self._urls, self._begin, self._show_progress = urls, begin, show_progress
        # In the archive of a whole site, a list's pages may lead to more that the crawl could not reach.
        self._reader = Reader(store, scope, config, explore=urls is None or "explored" in store.meta)
        self._opening = GeneratorFrontier(open_home(scope.site, config.site))
        self._opened = False
        self._home: Waiting | None = None
        """The home page, if it answered well at the start."""
        self._in_flight: dict[str, tuple[Waiting, Suspicion | None]] = {}
        self._unclear = 0
        self._checking_home = False
        self._answers = 0
        self._started = self._shown = monotonic()

    def next_request(self) -> FetchRequest | None:
        if self._config.warc:
            return None
        if not self._opened:
            if (visit := self._opening.next_request()) or self._opening.value is None:
                return visit
            self._open(self._opening.value)
        if self._checking_home:
            return None
        if self._unclear < _CHECK_HOME_AFTER and (visit := self._next_page()):
            return visit
        if self._home and self._unclear and not self._in_flight:
            self._checking_home = True
            return FetchRequest(self._home.url)
        return None

    def receive(self, answer: FetchResult) -> None:
        if not self._opened:
            self._opening.receive(answer)
        elif self._home and self._checking_home:
            self._checking_home, self._unclear = False, 0
            if (result := self._reader.read(self._home, answer)).reason in UNCLEAR:
                self._scope.site.halted = f"the home page no longer answers either: {result.detail}"
        else:
            page, suspicion = self._in_flight.pop(answer.url)
            with self._store.transaction():
                result = self._reader.read(page, answer, suspicion)
                self._reader.keep(page, result, suspicion)
            self._unclear = self._unclear + 1 if result.reason in UNCLEAR and self._home else 0
            self._count_answer()

    def _open(self, answers: list[FetchResult]) -> None:
        home = answers[-1]
        # The pages of a list may well outlast their home page.
        if home.reason and (self._urls is None or home.reason is Reason.FAILED or home.status == 401):
            advice = " For a staging site, add --ignore-robots." if home.reason is Reason.ROBOTS else ""
            raise NewsmapError(why_no_home(home) + advice)
        self._opened = True
        with self._store.transaction():
            is_new = self._begin()
            if self._urls is None:
                self._queue_sources()
            for url in self._urls or ():
                link = self._reader.links.add(self._scope.own(url), None, Priority.NAMED)
                if link and is_new:
                    self._store.pages.requeue(link.id)
            if not home.reason:
                self._read_home(home)

    def _queue_sources(self) -> None:
        self._store.meta["explored"] = True
        site = self._scope.site
        for url in (*site.sitemaps(), f"{site.origin}/sitemap.xml", *self._config.start):
            self._reader.links.add(self._scope.own(url), None, Priority.SOURCE)

    def _read_home(self, answer: FetchResult) -> None:
        """Even with a list, because the home page shows best what the site calls itself."""
        if link := self._reader.links.add(answer.url, None, Priority.NAMED):
            self._home = Waiting(*link, Priority.NAMED)
            result = self._reader.read(self._home, answer)
            if result.reason is Reason.BLOCKED:
                raise NewsmapError(f"The home page {answer.url} cannot be read: {result.detail}.")
            self._reader.keep(self._home, result)

    def _next_page(self) -> FetchRequest | None:
        while True:
            waiting = self._store.pages.waiting(len(self._in_flight) + 1)
            if (page := next((each for each in waiting if each.url not in self._in_flight), None)) is None:
                return None
            suspicion = self._reader.copy_forms.suspect(page)
            if (cause := self._cause_to_skip(page, suspicion)) is None:
                self._in_flight[page.url] = page, suspicion
                return FetchRequest(
                    page.url, size_limit=SITEMAP_LIMIT if page.priority == Priority.SOURCE else PAGE_LIMIT
                )
            with self._store.transaction():
                self._store.pages.settle(page.id, *cause, depth_of(page))
                self._store.readings.replace(page.id, None, None)

    def _cause_to_skip(self, page: Waiting, suspicion: Suspicion | None) -> tuple[Reason, str] | None:
        if refusal := self._scope.refusal(page.url):  # The settings may have changed since it was queued.
            return refusal
        if suspicion and self._reader.copy_forms.may_skip(suspicion):
            return Reason.DUPLICATE, suspicion.form
        if self._reader.traps.is_trap(page):
            return Reason.TRAP, series(page.url)
        # Without a sitemap, an article outside the range may be the only way to those inside.
        if page.priority == Priority.ENTRY and self._looks_out_of_range(page.url):
            return Reason.OUT_OF_RANGE, "by the date in its address"
        return None

    def _looks_out_of_range(self, url: str) -> bool:
        since, until = self._config.since, self._config.until
        if not (since or until) or (day := date_in(url)) is None:
            return False
        return max((since or day) - day, day - (until or day)) > _DATE_MARGIN

    def _count_answer(self) -> None:
        self._answers += 1
        if (now := monotonic()) - self._shown >= 1:
            self._shown = now
            rate, left = self._answers / (now - self._started), self._store.pages.count_waiting()
            self._show_progress(
                f"{self._answers:,} pages read, {rate:,.1f} a second; "
                f"{left:,} left so far, about {timedelta(seconds=round(left / rate))}"
            )
