"""The sites' records as Prometheus metrics."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from newsmap.googlebot.summary import Summary
from newsmap.status.health import Health
from newsmap_pipelines.results import SiteStatus


def _timestamp(time: datetime | None) -> float:
    return time.timestamp() if time else 0


_GAUGES: dict[str, tuple[str, Callable[[Health], float]]] = {
    "healthy": ("1 if the site's status is healthy, else 0.", lambda site: site.status is SiteStatus.HEALTHY),
    "last_good_run_timestamp_seconds": (
        "When the last good run ended.",
        lambda site: _timestamp(site.record.last_good),
    ),
    "last_run_duration_seconds": ("How long the last run took.", lambda site: site.record.seconds),
    "listed_articles": ("Articles in the news sitemap.", lambda site: site.record.listed),
}
_GOOGLEBOT_GAUGES: dict[str, tuple[str, Callable[[Summary], float]]] = {
    "verified": ("1 if Googlebot's addresses are checked, else 0.", lambda seen: seen.verified),
    "fetched_articles": ("Listed articles that Googlebot has fetched.", lambda seen: seen.fetched_stories),
    "sitemap_timestamp_seconds": (
        "When Googlebot last read the sitemap.",
        lambda seen: _timestamp(seen.sitemap_at),
    ),
}


class Metrics(Collector):
    def __init__(self, sites: Mapping[str, Health]) -> None:
        self._sites = sites
        self._googlebot = {name: seen for name, each in sites.items() if (seen := each.record.googlebot)}

    def collect(self) -> Iterator[Metric]:
        for name, (meaning, value_of) in _GAUGES.items():
            yield _gauge(name, meaning, {site: value_of(each) for site, each in self._sites.items()})
        statuses = GaugeMetricFamily("newsmap_status", "1 for the present status.", labels=["site", "status"])
        runs = CounterMetricFamily("newsmap_runs", "Runs, by how they ended.", labels=["site", "status"])
        requests = CounterMetricFamily("newsmap_requests", "Requests made to the site.", labels=["site"])
        for site, health in self._sites.items():
            requests.add_metric([site], health.record.requests)
            for status in SiteStatus:
                statuses.add_metric([site, status.metric_label], health.status is status)
                runs.add_metric([site, status.metric_label], health.record.runs.get(str(status), 0))
        yield from (statuses, runs, requests, *self._of_googlebot())

    def _of_googlebot(self) -> Iterator[Metric]:
        for name, (meaning, value_of) in _GOOGLEBOT_GAUGES.items():
            values = {site: value_of(each) for site, each in self._googlebot.items()}
            yield _gauge(f"googlebot_{name}", meaning, values)
        requests = CounterMetricFamily(
            "newsmap_googlebot_requests", "Googlebot's requests, by their status.", labels=["site", "code"]
        )
        for site, seen in self._googlebot.items():
            for code, count in sorted(seen.requests.items()):
                requests.add_metric([site, code], count)
        yield requests


def _gauge(name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"newsmap_{name}", meaning, labels=["site"])
    for site, value in values.items():
        gauge.add_metric([site], value)
    return gauge
