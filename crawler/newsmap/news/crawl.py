"""The plan of a news run, from the home page to the verdict on its health."""

from datetime import datetime

from newsmap.config import Config
from newsmap.discovery.home import open_home, why_no_home
from newsmap.discovery.sessions import Noise
from newsmap.fetch.frontier import Steps
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap.news.health import diagnose
from newsmap.news.intake import Intake, Look
from newsmap.news.knowledge import Knowledge
from newsmap.news.ledger import Ledger
from newsmap.news.patience import FRONT
from newsmap.news.reader import OverBudget, Reader
from newsmap.news.recheck import BATCH, recheck
from newsmap.news.survey import Survey
from newsmap.news.takedowns import Takedowns
from newsmap_pipelines.clock import Clock
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.urls import origin

_NO_HOME = (Reason.BLOCKED, Reason.SOFT_404, Reason.EMPTY, Reason.NOT_HTML, Reason.TOO_LARGE, Reason.PASSWORD)


class Crawl:
    def __init__(
        self, config: Config, site: Site, store: NewsStore, outcome: RunResult, clock: Clock
    ) -> None:
        self._config, self._site, self._store, self._outcome = config, site, store, outcome
        self.ledger = Ledger(store, site, config, outcome.started)
        self.knowledge = Knowledge(store, site, config)
        self.intake = Intake(self.ledger, self.knowledge, site, config, Noise(store.meta))
        self.reader = Reader(self.intake, self.ledger, self.knowledge, site, config, clock)
        self.reached_home = False

    def steps(self, urls: list[str] | None, *, everything: bool) -> Steps[None]:
        """Explore the site, or read `urls` instead. `everything` rechecks stories that are not due too."""
        if (home := (yield from self.open(may_be_missing=urls is not None))) is None:
            return
        try:
            if urls is None:
                yield from self._explore(home, everything=everything)
            else:
                yield from self._read_all(urls, everything=everything)
            takedowns = Takedowns(self.reader, self.intake, self.ledger, self.knowledge, self._store)
            if problem := (yield from takedowns.settle()):
                self._outcome.report(problem.severity, problem.text)
        except OverBudget as budget:
            self.ledger.close_early()
            self._outcome.report(
                Severity.ATTENTION,
                f"The budget {budget} ended the run early, so stories may be missing. The next run goes on.",
            )
            return
        for problem in diagnose(
            home if urls is None else None, self.intake, self.ledger, self._site, self._store
        ):
            self._outcome.report(problem.severity, problem.text)

    def _is_resting(self) -> bool:
        until = self._store.meta.get("rest_until")
        if until and datetime.fromisoformat(until) > self.ledger.now:
            self._outcome.report(
                Severity.FAILURE, f"The server asked with Retry-After for a rest until {until}."
            )
            return True
        return False

    def open(self, *, may_be_missing: bool = False) -> Steps[Look | None]:
        """Read the home page, or report why the site cannot be crawled."""
        if self._is_resting():
            return None
        answers = yield from open_home(self._site, self._config.site)
        if answers[-1].reason is None:
            answers += yield from self._try_canonical_form(answers[-1])
            self._follow_move()
        self.ledger.requested.update(answer.url for answer in answers)
        home = [self.intake.take(answer) for answer in answers][-1]
        self.ledger.meet(home.url, home.url)
        if may_be_missing and home.reason in (Reason.NOT_FOUND, Reason.SOFT_404, Reason.EMPTY):
            self._follow_move()
        elif answers[-1].reason:
            self._outcome.report(Severity.FAILURE, why_no_home(answers[-1]))
        elif home.reason in _NO_HOME:
            self._outcome.report(
                Severity.FAILURE, f"The home page {home.url} is {home.reason}: {home.detail}."
            )
        self.reached_home = not self._outcome.failed
        return home if self.reached_home else None

    def _try_canonical_form(self, home: FetchResult) -> Steps[list[FetchResult]]:
        """A site that answers in several forms names the one that it wants listed."""
        canonical = self.intake.canonical_of(home)
        if (
            canonical
            and origin(canonical) != self._site.origin
            and self._site.admit_form(home.url, canonical)
        ):
            answers = yield from open_home(self._site, canonical)
            return answers if answers[-1].reason is None else []
        return []

    def _follow_move(self) -> None:
        notes, now_at = self._store.meta, [self._site.origin, self.ledger.digest]
        if (before := notes.get("reading", now_at)) != now_at or "reading" not in notes:
            with self._store.transaction():
                self._store.move(before[0], self._site.origin)
                self._store.lists.delete()  # All links count as new again.
                notes.pop("surveyed_at", None)
                notes["reading"] = now_at

    def _explore(self, home: Look, *, everything: bool) -> Steps[None]:
        survey = Survey(self.reader, self.ledger, self._store, self._site, self._config, home)
        yield from survey.find_news()
        for look in (yield from recheck(self.reader, self.ledger, self._store, everything=everything)):
            yield from survey.walker.enter(look, FRONT)
        last = self._store.meta.get("surveyed_at")
        yield from survey.take_detours(self.ledger.now - datetime.fromisoformat(last) if last else None)
        self.ledger.commit()
        with self._store.transaction():  # Only now, so that a run that is cut short is made up for.
            survey.remember()
            self._store.meta["surveyed_at"] = self.ledger.now.isoformat()
        for look in survey.duds:
            self._outcome.report(
                Severity.NOTE, f"{look.url} should be a feed or a sitemap, but is {look.reason}."
            )
        for trap in sorted(survey.walker.traps):
            self._outcome.report(
                Severity.NOTE, f"Stopped at the trap {trap}: its pages go on without a story."
            )

    def _read_all(self, urls: list[str], *, everything: bool) -> Steps[None]:
        urls = list(dict.fromkeys(self._site.adopt(url) or url for url in urls))
        for url in urls:
            self.ledger.meet(url, "the list of URLs")
        for start in range(0, len(urls), BATCH):
            yield from self.reader.read(
                [url for url in urls[start : start + BATCH] if self.ledger.is_wanted(url)]
            )
        yield from recheck(self.reader, self.ledger, self._store, everything=everything)
