"""What the report says, gathered from the state."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from statistics import median
from urllib.parse import urlsplit

from newsmap.news.saved import State
from newsmap.report import charts
from newsmap_pipelines.reasons import NOT_LEFT_OUT, Reason
from newsmap_pipelines.results import RunResult, SiteStatus
from newsmap_pipelines.store.news import NAME, NewsStore, PageRecord, SitemapEntry
from newsmap_pipelines.wording import counted, duration

_OVERDUE_AT_LEAST = timedelta(hours=1)
_OVERDUE_INTERVALS = 3
_OVERDUE_AT_MOST = timedelta(days=1)
SHOWN_PER_REASON = 500  # A site's own sitemaps can name a hundred thousand old pages.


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


@dataclass(frozen=True)
class LeftOut:
    reason: Reason
    count: int
    pages: list[PageRecord]
    """The latest of them."""


class Contents:
    def __init__(self, state: State, now: datetime) -> None:
        store, runs, stories = state.store, state.store.runs(), state.store.listed()
        self.now, self.runs, self.stories, self.home = now, runs, stories, state.config.site
        self.name = store.meta[NAME] or state.config.name or urlsplit(self.home).netloc
        self.zone = zone = state.config.timezone or _newest_offset(stories)
        self.health = health(runs, now)
        self.left_out = _left_out(store)
        self.languages = Counter(story.language for story in stories).most_common()
        sources = (story.sources.get("published", "unknown") for story in stories)
        self.date_sources = Counter(sources).most_common()
        self.dates_alone = sum(not isinstance(story.published, datetime) for story in stories)

        exported = next((run.finished for run in reversed(runs) if run.published), None)
        waits = charts.lags(store.entries.where(), runs)
        all_waits = [wait for each in waits for wait in each]
        self.timeline = charts.timeline(stories, exported or now, zone)
        self.requests = charts.requests_chart(runs, zone)
        self.runs_per_column = charts.runs_per_column(runs)
        self.lag = charts.lag_chart(waits, runs, zone)
        self.usual_lag = timedelta(seconds=median(all_waits)) if all_waits else None


def _newest_offset(stories: list[SitemapEntry]) -> tzinfo:
    offsets = (story.published.utcoffset() for story in stories if isinstance(story.published, datetime))
    return next((timezone(offset) for offset in offsets if offset), UTC)


def _left_out(store: NewsStore) -> list[LeftOut]:
    counts = store.reason_counts()
    latest = "reason = ? ORDER BY counts_from DESC, first_seen DESC, url LIMIT ?"
    return [
        LeftOut(reason, counts[reason], store.pages.where(latest, reason, SHOWN_PER_REASON))
        for reason in Reason
        if reason in counts and reason not in NOT_LEFT_OUT
    ]
