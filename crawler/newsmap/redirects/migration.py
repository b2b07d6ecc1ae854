"""A site's migration, as two archives show it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from newsmap.config import Config
from newsmap.config.values import given_url
from newsmap.fetch.site import Site
from newsmap.redirects.matching import Comparison, compare
from newsmap.redirects.verify import StagingServers, verify_redirects
from newsmap_pipelines.errors import NewsmapError, UsageError
from newsmap_pipelines.messages import Message
from newsmap_pipelines.store.archive import ARCHIVE, ORIGINS, ArchiveStore, Origins
from newsmap_pipelines.store.database import open_to_read
from newsmap_pipelines.urls import origin

_URLS_PER_SLOT = 25  # A batch's responses are held in memory, and the next batch waits for the slowest.


@dataclass(frozen=True)
class Migration:
    comparison: Comparison
    old_site: str
    new_site: str
    new_server: str
    """Where the new site was fetched, which differs from `new_site` for a staging site."""

    @classmethod
    def between(cls, old_state: Path, new_state: Path) -> Self:
        if old_state.resolve() == new_state.resolve():
            raise UsageError("Both states are the same folder. Archive each site with a --state of its own.")
        with open_to_read(old_state, ARCHIVE) as first, open_to_read(new_state, ARCHIVE) as second:
            old, new = ArchiveStore(first), ArchiveStore(second)
            before, after = _origins(old, old_state), _origins(new, new_state)
            return cls(compare(old.inventory, new.inventory), before.listed, after.listed, after.fetched)

    @property
    def old_count(self) -> int:
        return len(self.comparison.pairs) + len(self.comparison.unpaired)

    def verify(self, config: Config, at: str | None, show_progress: Callable[[str], None]) -> list[Message]:
        """Request every old URL, from the server `at` if one is given, and return the faults."""
        from newsmap.spiders.runner import run_steps

        expected: dict[str, str | None] = {each.url: None for each in self.comparison.unpaired}
        expected |= {pair.old.url: pair.new.url for pair in self.comparison.pairs}
        staging = (
            StagingServers(origin(given_url("--at", at)), self.new_site, self.new_server) if at else None
        )
        servers = (staging.old_server, self.new_server) if staging else (self.old_site, self.new_site)
        # Credentials are for the configured site or else the new one. Only a staging server shares them.
        home = config.url or servers[1]
        site = Site(home, (*servers, *config.origins), obey_robots=not config.ignore_robots)
        if staging:
            site.own_origins.add(staging.old_server)
        steps = verify_redirects(expected, staging, _URLS_PER_SLOT * config.concurrency, show_progress)
        return sorted(run_steps(config, steps, site), key=lambda finding: (finding.rule, finding.url))


def _origins(store: ArchiveStore, folder: Path) -> Origins:
    if (origins := store.meta[ORIGINS]) is None:
        raise NewsmapError(f"The archive in {folder} is unfinished. Run its `newsmap archive` command again.")
    return origins
