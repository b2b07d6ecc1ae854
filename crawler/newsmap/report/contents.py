"""What the report says, gathered from the state."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from statistics import median
from urllib.parse import urlsplit

from newsmap.news.saved import State
from newsmap.report import charts
from newsmap.report.health import Health, health
from newsmap_pipelines.reasons import NOT_LEFT_OUT, Reason
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord, SitemapEntry

SHOWN_PER_REASON = 500  # A site's own sitemaps can name a hundred thousand old pages.


@dataclass(frozen=True)
class LeftOut:
    reason: Reason
    count: int
    pages: list[PageRecord]
    """The latest of them."""


@dataclass(frozen=True, kw_only=True)
class Contents:
    name: str
    home: str
    now: datetime
    zone: tzinfo
    health: Health
    runs: list[RunResult]
    stories: list[SitemapEntry]
    left_out: list[LeftOut]
    timeline: charts.Chart
    requests: charts.Chart
    lag: charts.Chart
    usual_lag: timedelta | None

    @property
    def languages(self) -> list[tuple[str, int]]:
        return Counter(story.language for story in self.stories).most_common()

    @property
    def date_sources(self) -> list[tuple[str, int]]:
        return Counter(story.sources.get("published", "unknown") for story in self.stories).most_common()

    @property
    def dates_alone(self) -> int:
        return sum(not isinstance(story.published, datetime) for story in self.stories)

    @property
    def runs_per_column(self) -> int:
        return charts.runs_per_column(self.runs)


def contents_of(state: State, now: datetime) -> Contents:
    store, home = state.store, state.config.site
    runs, stories = store.runs(), store.listed()
    zone = state.config.timezone or _newest_offset(stories)
    exported = next((run.finished for run in reversed(runs) if run.published), None)
    waits = charts.lags(store.listings.where(), runs)
    all_waits = [wait for each in waits for wait in each]
    return Contents(
        name=store.meta.get("name") or state.config.name or urlsplit(home).netloc,
        home=home,
        now=now,
        zone=zone,
        health=health(runs, now),
        runs=runs,
        stories=stories,
        left_out=_left_out(store),
        timeline=charts.timeline(stories, exported or now, zone),
        requests=charts.requests_chart(runs, zone),
        lag=charts.lag_chart(waits, runs, zone),
        usual_lag=timedelta(seconds=median(all_waits)) if all_waits else None,
    )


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
