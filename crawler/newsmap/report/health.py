"""Health at a glance: how the last run went, and whether the runs still come."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from newsmap_pipelines.results import RunResult
from newsmap_pipelines.wording import counted, duration

_OVERDUE_AT_LEAST = timedelta(hours=1)
_OVERDUE_INTERVALS = 3
_OVERDUE_AT_MOST = timedelta(days=1)


@dataclass(frozen=True)
class Health:
    level: str
    title: str
    text: str


def level_of(run: RunResult) -> str:
    return {0: "good", 3: "attention", 1: "failure"}[run.exit_status]


def health(runs: Sequence[RunResult], now: datetime) -> Health:
    if not runs:
        return Health(
            "attention", "No run has finished yet", "Run newsmap crawl, then write the report again."
        )
    last = runs[-1]
    if last.failed:
        good = next((run for run in reversed(runs) if not run.failed), None)
        since = (
            f"The last good one was {duration(now - good.started)} ago." if good else "None has got through."
        )
        return Health("failure", "The last run failed", since)
    if (silence := now - (last.finished or last.started)) > _patience(runs):
        return Health(
            "attention",
            f"No run for {duration(silence)}",
            "The sitemap is going stale. See whether cron or newsmap watch is still running.",
        )
    holds = f"The sitemap lists {counted(last.listed, 'story', 'stories')} from the last 48 hours."
    if last.exit_status:
        return Health("attention", "Published, but take a look", holds)
    return Health("good", "All is well", holds if last.listed else "It is a quiet day, with no fresh story.")


def _patience(runs: Sequence[RunResult]) -> timedelta:
    """How long a silence has to be to stand out from the schedule."""
    gaps = [(later.started - earlier.started).total_seconds() for earlier, later in pairwise(runs[-20:])]
    usual = timedelta(seconds=median(gaps)) if gaps else _OVERDUE_AT_MOST
    return min(max(usual * _OVERDUE_INTERVALS, _OVERDUE_AT_LEAST), _OVERDUE_AT_MOST)
