"""What the report says, gathered from the state."""

from collections import Counter
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from statistics import median
from urllib.parse import urlsplit

from newsmap.config import Config
from newsmap.googlebot.visits import Visit, read_visits
from newsmap.history.saved import home_of
from newsmap.report import charts
from newsmap.report.left_out import missing_stories, other_pages
from newsmap.status.health import health_of
from newsmap_pipelines.store.news import NAME, NewsStore, SitemapEntry

RECENT_RUNS = 288  # A day of runs, at one in five minutes.


class Contents:
    """Without a `store` it is the health alone. Without `whole`, it leaves out most of the history."""

    def __init__(self, config: Config, store: NewsStore | None, now: datetime, *, whole: bool = True) -> None:
        self.now, self.health, self.has_state = now, health_of(config, now), store is not None
        self.record = record = self.health.record
        self.incidents = sorted(
            (each for each in record.incidents if each.ended), key=lambda each: each.began
        )[::-1]
        self.home = home_of(config, store) if store else config.url or record.site
        self.name = (store and store.meta[NAME]) or config.name or urlsplit(self.home).netloc
        self.stories = stories = store.listed() if store else []
        self.zone = zone = config.timezone or _newest_offset(stories)
        if store is None:
            return
        self.runs = runs = store.runs(-1 if whole else RECENT_RUNS)
        self.missing = missing_stories(store, config, self.home, now)
        self.left_out, self.is_whole = other_pages(store, self.missing, whole=whole)
        self.languages = Counter(story.language for story in stories).most_common()
        sources = (story.sources.get("published", "unknown") for story in stories)
        self.date_sources = Counter(sources).most_common()
        self.dates_alone = sum(not isinstance(story.published, datetime) for story in stories)

        exported = next((run.finished for run in reversed(runs) if run.published), None)
        waits = charts.lags(store.entries.where("listed_at >= ?", runs[0].started) if runs else (), runs)
        self.timeline = charts.timeline(stories, exported or now, zone)
        self.requests = charts.requests_chart(runs, zone)
        self.runs_per_column = charts.runs_per_column(runs)
        self.lag = charts.lag_chart(waits, runs, zone)
        self.usual_lag = _median([wait for each in waits for wait in each])

        self.visits: dict[str, Visit] = {}
        if record.googlebot:
            with read_visits(config.state) as visits:
                self.visits = {
                    each.url: visit for each in stories if visits and (visit := visits.get(each.url))
                }
        to_googlebot = [
            (visit.first_served_at - story.counts_from).total_seconds()
            for story in stories
            if story.lag is not None
            and (visit := self.visits.get(story.url))
            and visit.first_served_at
            and visit.first_served_at >= story.counts_from
        ]
        self.usual_wait, self.waits = _median(to_googlebot), charts.spread(to_googlebot)


def _median(seconds: list[float]) -> timedelta | None:
    return timedelta(seconds=median(seconds)) if seconds else None


def _newest_offset(stories: list[SitemapEntry]) -> tzinfo:
    offsets = (story.published.utcoffset() for story in stories if isinstance(story.published, datetime))
    return next((timezone(offset) for offset in offsets if offset), UTC)
