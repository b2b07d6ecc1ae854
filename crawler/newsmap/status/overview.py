"""The health of several sites, from their config files."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from newsmap.config import Config
from newsmap.config.sources import default_file, load
from newsmap.status.health import Health, health_of
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.wording import site_name


@dataclass(frozen=True)
class SiteHealth:
    file: Path | None
    config: Config | None
    """None if the file cannot be used."""
    health: Health

    @property
    def name(self) -> str:
        return site_name(self.health.record.site) or str(self.file)


def worst_first(files: Sequence[Path], now: datetime, **flags: Any) -> list[SiteHealth]:
    """A file with a mistake is a failed site, and hides no other. Without files, it is the default site."""
    if len(files) > 1 and flags.get("state"):
        raise UsageError("--state is for one site. Each config file names its own state.")
    if not files:
        if (file := default_file()) and (site := _site(file, now, flags)).config is None:
            return [site]
        config = load(**flags)
        if not (health := health_of(config, now)).record.site and not health.record.runs:
            raise UsageError(f"There is no site in {config.state}. Crawl first, or name a config file.")
        return [SiteHealth(None, config, health)]
    sites = [_site(file, now, flags) for file in files]
    return sorted(sites, key=lambda each: (-each.health.status.rank, each.name))


def _site(file: Path, now: datetime, flags: dict[str, Any]) -> SiteHealth:
    try:
        config = load(file, **flags)
    except UsageError as error:
        return SiteHealth(file, None, Health.unreadable("", error))
    return SiteHealth(file, config, health_of(config, now))
