"""The report's first line: how the last run went, and whether the runs still come."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from newsmap_pipelines.results import RunResult, SiteStatus
from newsmap_pipelines.wording import counted, duration

_OVERDUE_AT_LEAST = timedelta(hours=1)
_OVERDUE_INTERVALS = 3
_OVERDUE_AT_MOST = timedelta(days=1)


@dataclass(frozen=True)
class Health:
    status: SiteStatus
    title: str
    text: str


def health(runs: Sequence[RunResult], now: datetime) -> Health:
    if not runs:
        advice = "Run newsmap crawl, then write the report again."
        return Health(SiteStatus.ATTENTION, "No run has finished yet", advice)
    last = runs[-1]
    if last.failed:
        good = next((run for run in reversed(runs) if not run.failed), None)
        text = f"The last good one was {duration(now - good.started)} ago." if good else "None has succeeded."
    elif (age := now - (last.finished or last.started)) > _overdue_after(runs):
        advice = "The sitemap is getting out of date. See whether cron or newsmap watch is still running."
        return Health(SiteStatus.ATTENTION, f"No run for {duration(age)}", advice)
    elif last.listed or last.status is not SiteStatus.HEALTHY:
        text = f"The sitemap lists {counted(last.listed, 'story', 'stories')} from the last 48 hours."
    else:
        text = "It is a quiet day, with no fresh story."
    return Health(last.status, last.status.title, text)


def _overdue_after(runs: Sequence[RunResult]) -> timedelta:
    """How long without a run is unusual for this site's schedule."""
    gaps = [(later.started - earlier.started).total_seconds() for earlier, later in pairwise(runs[-20:])]
    usual = timedelta(seconds=median(gaps)) if gaps else _OVERDUE_AT_MOST
    return min(max(usual * _OVERDUE_INTERVALS, _OVERDUE_AT_LEAST), _OVERDUE_AT_MOST)
