"""What follows the publishing: verify it, notify search engines, and alert a person."""

from collections.abc import Collection, MutableMapping, Sequence
from datetime import datetime
from typing import Any

from newsmap.config import Config
from newsmap_pipelines.outcome import Outcome
from newsmap_pipelines.publish.targets import Target
from newsmap_pipelines.sitemap.files import SitemapFile


def deliver(
    config: Config,
    notes: MutableMapping[str, Any],
    outcome: Outcome,
    *,
    files: Sequence[SitemapFile],
    changed_urls: Collection[str],
    robots_sitemaps: Sequence[str] | None,
    target: Target,
    now: datetime,
) -> None:
    """End a news run, failed or not. Blocks, and reports through `outcome`."""
