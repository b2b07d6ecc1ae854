"""The sites' figures, for Prometheus."""

from collections.abc import Callable, Iterator, Sequence

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from newsmap.watch.sites import STATUS, WatchedSite

_GAUGES: dict[str, tuple[str, Callable[[WatchedSite], float]]] = {
    "healthy": ("1 if the last good run is recent enough, else 0.", lambda site: site.healthy),
    "last_good_run_timestamp_seconds": ("When the last good run ended.", lambda site: site.last_good or 0),
    "last_run_duration_seconds": ("How long the last run took.", lambda site: site.last_seconds),
    "listed_articles": ("Articles in the news sitemap.", lambda site: site.listed),
}


class SiteMetrics(Collector):
    def __init__(self, sites: Sequence[WatchedSite]) -> None:
        self._sites = sites

    def collect(self) -> Iterator[Metric]:
        for name, (meaning, value_of) in _GAUGES.items():
            gauge = GaugeMetricFamily(f"newsmap_{name}", meaning, labels=["site"])
            for site in self._sites:
                gauge.add_metric([site.name], value_of(site))
            yield gauge
        runs = CounterMetricFamily("newsmap_runs", "Runs, by how they ended.", labels=["site", "status"])
        requests = CounterMetricFamily("newsmap_requests", "Requests made to the site.", labels=["site"])
        for site in self._sites:
            requests.add_metric([site.name], site.requests)
            for status in STATUS.values():
                runs.add_metric([site.name, status], site.runs[status])
        yield from (runs, requests)
