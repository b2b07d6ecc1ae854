"""`newsmap archive`: every article that a site ever published, as sitemaps and an inventory."""

import signal
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from newsmap.cli import options
from newsmap.cli.summary import show
from newsmap.cli.terminal import progress, start_logging
from newsmap_pipelines.errors import Interrupted, NewsmapError

if TYPE_CHECKING:
    from newsmap.archive.export import ArchiveOutcome
    from newsmap.config import Config

_SHOWN_FORMS = 5


def command(
    url: options.Url = None,
    since: Annotated[
        str | None, Option(metavar="DAY", help="The first day to cover, such as 2019-03-01.")
    ] = None,
    until: Annotated[str | None, Option(metavar="DAY", help="The last day to cover.")] = None,
    urls: options.Urls = None,
    warc: Annotated[Path | None, Option(help="A WARC file to read, in place of the live site.")] = None,
    list_as: Annotated[
        str | None, Option(metavar="ORIGIN", help="The public origin of a staging site.")
    ] = None,
    ignore_robots: Annotated[
        bool, Option("--ignore-robots", help="Ignore a staging site's robots.txt.")
    ] = False,
    ignore_noindex: Annotated[
        bool, Option("--ignore-noindex", help="Ignore a staging site's noindex.")
    ] = False,
    config_file: options.ConfigFile = None,
    out: options.Out = None,
    state: options.State = None,
    name: options.Name = None,
    language: options.Language = None,
    timezone: options.Timezone = None,
    public_url: options.PublicUrl = None,
    concurrency: options.Concurrency = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    verbose: options.Verbose = False,
) -> None:
    """List every article that a site ever published. If stopped, the same command goes on."""
    from newsmap.config.sources import load

    config = load(
        config_file,
        url=url,
        since=since,
        until=until,
        urls=urls,
        warc=warc,
        list_as=list_as,
        ignore_robots=ignore_robots or None,
        ignore_noindex=ignore_noindex or None,
        out=out,
        state=state,
        name=name,
        language=language,
        timezone=timezone,
        public_url=public_url,
        concurrency=concurrency,
    )
    start_logging(verbose=verbose)
    with progress(quiet=quiet) as show_progress:
        outcome = _run(config, show_progress)
    show(outcome, _summary(outcome, config.state), as_json=as_json, quiet=quiet)
    raise Exit(outcome.exit_status)


def _run(config: "Config", show_progress: Callable[[str], None]) -> "ArchiveOutcome":
    """As the spider does, but with the export outside Scrapy, where Ctrl-C can stop it."""
    from newsmap.archive.job import open_job
    from newsmap.archive.replay import site_in
    from newsmap.fetch.site import Site
    from newsmap.spiders.runner import run_plan

    if config.warc and not config.url:
        config = config.model_copy(update={"url": site_in(config.warc)})
    site = Site.of(config)
    try:
        with open_job(config, site, show_progress) as job:
            try:
                if not config.warc:
                    run_plan(config, job.plan, site)
            except NewsmapError:
                if not site.halted:  # `finish` says how to go on after that.
                    raise
            for number in (signal.SIGINT, signal.SIGTERM):  # Scrapy leaves its handlers behind.
                signal.signal(number, signal.default_int_handler)
            return job.finish()
    except KeyboardInterrupt:
        raise Interrupted from None


def _summary(outcome: "ArchiveOutcome", state: Path) -> list[str]:
    undated = f" ({outcome.undated:,} undated)" if outcome.undated else ""
    rows = {
        "Listed": f"{outcome.listed:,} articles{undated}",
        "Left out": _counts(outcome.left_out, len(outcome.left_out)),
        "Copies": _counts(outcome.copies, _SHOWN_FORMS),
        "Traps": _counts(outcome.traps, _SHOWN_FORMS),
        "Broken": outcome.broken_links and f"{outcome.broken_links:,} links",
        "Requests": outcome.requests and f"{outcome.requests:,}",
        "Tables": f"{'inventory.csv, ' * outcome.published}pages.csv and broken-links.csv in {state}",
        "Sitemap": outcome.published
        and f"{outcome.sitemap_url} ({len(outcome.files_changed):,} files changed)",
    }
    return [f"{label:<10}{value}" for label, value in rows.items() if value]


def _counts(counts: Mapping[str, int], limit: int) -> str:
    shown = ", ".join(f"{count:,} {name}" for name, count in islice(counts.items(), limit))
    return f"{shown} and {len(counts) - limit:,} more forms" if len(counts) > limit else shown
