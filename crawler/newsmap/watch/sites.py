"""The sites that are watched, and how their runs went."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from newsmap.config import Config
from newsmap.config.sources import load
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.publish.targets import open_target
from newsmap_pipelines.results import RunResult, SiteStatus


@dataclass(kw_only=True)
class WatchedSite:
    config: Config
    arguments: list[str]
    """What `newsmap crawl` needs to arrive at `config`."""
    stale_after: float
    clock: Callable[[], float] = time.time
    last_seconds: float = 0
    last_good: float | None = None
    """When the last run that did not fail ended."""
    good_seconds: float = 0
    listed: int = 0
    requests: int = 0
    runs: Counter[SiteStatus] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        """The URL without its scheme, as in `news.example` or `news.example/en`."""
        return self.config.site.partition("://")[2].partition("?")[0].rstrip("/")

    @property
    def healthy(self) -> bool:
        """A site whose runs outlast the interval is not stale for that alone."""
        if self.last_good is None:
            return False
        return self.clock() - self.last_good <= self.stale_after + self.good_seconds

    def record(self, result: RunResult, seconds: float) -> None:
        self.last_seconds = seconds
        self.runs[result.status] += 1
        self.requests += result.requests
        if result.published:
            self.listed = result.listed
        if not result.failed:
            self.last_good, self.good_seconds = self.clock(), seconds


def load_sites(files: Sequence[Path], flags: Mapping[str, Any], *, stale_after: float) -> list[WatchedSite]:
    """One site for each file, or one from `flags` and the default file. Mistakes show now, not in a run."""
    given = {name: value for name, value in flags.items() if value is not None}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items() if name != "url"]
    if "url" in given:
        options += ["--", given["url"]]
    sites = []
    sources: Sequence[Path | None] = files or [None]
    for file in sources:
        config = load(file, **given)
        if config.url is None and file:
            raise UsageError(f"{file} does not name its site. Set `url` there.")
        open_target(config.out, config.out_password)
        arguments = [f"--config={file}", *options] if file else options
        sites.append(WatchedSite(config=config, arguments=arguments, stale_after=stale_after))
    _refuse_sharing(sites)
    return sites


def _refuse_sharing(sites: list[WatchedSite]) -> None:
    names = Counter(site.name for site in sites)
    if max(names.values()) > 1:
        raise UsageError(f"{names.most_common(1)[0][0]} is named twice. Give each site one config file.")
    for one, other in combinations(sites, 2):
        for setting in ("state", "out"):
            first, second = (str(getattr(site.config, setting)).rstrip("/") for site in (one, other))
            if first == second:
                raise UsageError(
                    f"{one.name} and {other.name} have the same `{setting}`, {first}. "
                    "Give each its own, or put each config file in a folder of its own."
                )
