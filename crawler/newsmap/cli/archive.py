"""`newsmap archive`: every article that a site ever published, as sitemaps and an inventory."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

from typer import Exit

from newsmap.cli.options import OUTPUT, READING, Flags, Json, Quiet, Verbose, with_flags
from newsmap.cli.summary import IF_MISREAD, show
from newsmap.cli.terminal import progress
from newsmap_pipelines.reasons import TEACHABLE
from newsmap_pipelines.wording import counted

if TYPE_CHECKING:
    from newsmap_pipelines.run import ArchiveResult

_ARCHIVE_FLAGS = ("since", "until", "urls", "warc", "list_as", "ignore_robots", "ignore_noindex")
_SHOWN_PATTERNS = 5


@with_flags("url", "file", *_ARCHIVE_FLAGS, *OUTPUT, *READING, "concurrency")
def command(flags: Flags, as_json: Json = False, quiet: Quiet = False, verbose: Verbose = False) -> None:
    """List every article that a site ever published. If stopped, the same command goes on."""
    from newsmap.archive.frontier import site_in
    from newsmap.config.sources import load
    from newsmap.spiders.archive import ArchiveSpider
    from newsmap.spiders.runner import run_spider

    config = load(**flags)
    if config.warc and not config.url:
        config = config.model_copy(update={"url": site_in(config.warc)})
    with progress(quiet=quiet, verbose=verbose) as show_progress:
        result = cast("ArchiveResult", run_spider(ArchiveSpider, config, show_progress=show_progress).result)
    show(result, _summary(result, config.state), as_json=as_json, quiet=quiet)
    raise Exit(result.exit_status)


def _summary(result: "ArchiveResult", state: Path) -> list[str]:
    undated = f" ({result.undated:,} undated)" if result.undated else ""
    changed = counted(len(result.files_changed), "file")
    rows = {
        "Listed": f"{counted(result.listed, 'article')}{undated}",
        "Left out": _counts(result.left_out, len(result.left_out)),
        "": TEACHABLE & set(result.left_out) and IF_MISREAD,
        "Copies": _counts(result.copies, _SHOWN_PATTERNS),
        "Traps": _counts(result.traps, _SHOWN_PATTERNS),
        "Broken": result.broken_links and counted(result.broken_links, "link"),
        "Requests": result.requests and f"{result.requests:,}",
        "Tables": f"{'inventory.csv, ' * result.published}pages.csv and broken-links.csv in {state}",
        "Sitemap": result.published and f"{result.sitemap_url} ({changed} changed)",
    }
    return [f"{label:<10}{value}" for label, value in rows.items() if value]


def _counts(counts: Mapping[str, int], limit: int) -> str:
    shown = ", ".join(f"{count:,} {name}" for name, count in islice(counts.items(), limit))
    return f"{shown} and {len(counts) - limit:,} more patterns" if len(counts) > limit else shown
