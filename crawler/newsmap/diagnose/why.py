"""Answering for a URL from the state and, if no crawl has read the page, by reading it now."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from newsmap.config import Config
from newsmap.diagnose.explanation import Explanation, Step, explanation_of, trail
from newsmap.diagnose.typed_urls import address_of
from newsmap.fetch.frontier import Steps
from newsmap.fetch.site import Site
from newsmap.news.crawl import Crawl
from newsmap.news.ledger import settings_digest
from newsmap.news.reader import OverBudget
from newsmap.news.saved import State, read_state
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NEWS
from newsmap_pipelines.store.records import PageRecord
from newsmap_pipelines.urls import origin
from newsmap_pipelines.window import outside_window
from newsmap_pipelines.wording import duration

Progress = Callable[[str], None]

_NOT_TO_FETCH = (Reason.OFF_SITE, Reason.EXCLUDED, Reason.ROBOTS)
_UNANSWERED = (Reason.FAILED, Reason.BLOCKED, Reason.UNVISITED)


class _SiteUnreachable(NewsmapError):
    pass


def explain(typed: str, config: Config, now: datetime, show_progress: Progress) -> Explanation:
    if not (config.state / NEWS.file_name).exists():
        url = address_of(typed, config.url)
        config = config.model_copy(update={"url": config.url or f"{origin(url)}/"})
        tried = _try(url, config, None, show_progress)
        tried.notes.insert(0, f"There is no state in {config.state}, so this is from the page alone.")
        return replace(tried, found_on=None, first_seen=None)
    with read_state(config) as state:
        url = address_of(typed, state.config.url)
        records = trail(url, state.store, Site.of(state.config))
        if records and (records[-1].fetched_at or records[-1].reason in _NOT_TO_FETCH):
            explanation = explanation_of(records, state.store, state.config)
            explanation.notes += _caveats(records[-1], state, now, listed=explanation.listed)
            return explanation
        return _unread(url, records, state, show_progress)


def _caveats(record: PageRecord, state: State, now: datetime, *, listed: bool) -> list[str]:
    notes = []
    last = next(iter(state.store.runs(1)), None)
    if last and last.failed:
        failure = next(each.text for each in last.problems if each.severity is Severity.FAILURE)
        notes.append(f"The last run failed: {failure}")
    if record.reason is Reason.LISTED and not listed:
        notes.append("It qualifies, but no run has managed to publish it yet.")
    if last and _is_overtaken(record, now):
        age = duration(now - last.started)
        notes.append(f"Time has overtaken this answer, which is from the last run, {age} ago. Crawl again.")
    if record.reason is not Reason.LISTED and record.read_with not in (None, settings_digest(state.config)):
        notes.append("It was read under other settings than the present ones.")
    return notes


def _is_overtaken(record: PageRecord, now: datetime) -> bool:
    if record.counts_from is None or record.reason not in (Reason.LISTED, Reason.FUTURE):
        return False
    return (outside_window(record.counts_from, now) or Reason.LISTED) is not record.reason


def _unread(url: str, records: list[PageRecord], state: State, show_progress: Progress) -> Explanation:
    known = records[-1] if records else None
    try:
        tried = _try(known.url if known else url, state.config, state.connection, show_progress)
    except _SiteUnreachable as error:
        if known is None:
            raise
        return replace(explanation_of(records, state.store, state.config), notes=[str(error)])
    tried.steps[:0] = [Step(each.url, each.reason) for each in records[:-1]]
    if (landing := state.store.pages.get(tried.url)) and landing.fetched_at:  # It led to a known page.
        return replace(explanation_of([landing], state.store, state.config), steps=tried.steps)
    if known is None:
        history = "No crawl has come across this address."
    else:
        cause = f" ({known.detail})" if known.detail else ""
        history = f"The crawl has it as {known.reason}{cause}. {known.reason.meaning}"
    if tried.would_qualify:
        history += " If the next run misses it too, add a page or feed that links to it to `start`."
        tried.setting = "start"
    if tried.reason not in _NOT_TO_FETCH:
        tried.notes.insert(0, history)
    tried.found_on, tried.first_seen = (known.via, known.first_seen) if known else (None, None)
    return tried


def _try(url: str, config: Config, state: sqlite3.Connection | None, show_progress: Progress) -> Explanation:
    """Read `url` and decide on it as a crawl would, on a copy of the state."""
    from newsmap.spiders.runner import run
    from newsmap.spiders.trial import TrialSpider, scratch_store

    site = Site.of(config)

    def steps(crawl: Crawl) -> Steps[None]:
        if not crawl.ledger.objection(url) and (yield from crawl.open()) is None:
            return
        address = crawl.ledger.meet(site.adopt(url) or url).url
        if address not in crawl.ledger.requested and not crawl.ledger.objection(address):
            with suppress(OverBudget):
                yield from crawl.reader.read([address])

    with scratch_store(config.site, state) as store:
        spider = run(
            TrialSpider, store=store, steps=steps, config=config, site=site, show_progress=show_progress
        )
        for problem in spider.outcome.problems:
            if problem.severity is Severity.FAILURE:
                raise _SiteUnreachable(f"No crawl has read {url}, and it cannot be read now. {problem.text}")
        tried = explanation_of(trail(site.adopt(url) or url, store, site), store, config)
    if tried.reason is Reason.LISTED:
        tried.reason, tried.meaning = Reason.READY, "A run that finds it will list it."
    verdict = None if tried.reason in _UNANSWERED else tried.reason is Reason.READY
    return replace(tried, would_qualify=verdict, next_check=None)
