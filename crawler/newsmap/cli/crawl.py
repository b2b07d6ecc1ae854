"""`newsmap crawl`: one run."""

import typer

from newsmap.cli import options
from newsmap.cli.terminal import progress, start_logging


def command(
    url: options.Url = None,
    config_file: options.ConfigFile = None,
    out: options.Out = None,
    state: options.State = None,
    name: options.Name = None,
    language: options.Language = None,
    timezone: options.Timezone = None,
    public_url: options.PublicUrl = None,
    concurrency: options.Concurrency = None,
    urls: options.Urls = None,
    recheck: options.Recheck = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    verbose: options.Verbose = False,
) -> None:
    """Find the fresh articles and update the news sitemap."""
    from newsmap.config.sources import load

    config = load(
        config_file,
        url=url,
        out=out,
        state=state,
        name=name,
        language=language,
        timezone=timezone,
        public_url=public_url,
        concurrency=concurrency,
        urls=urls,
    )

    from newsmap.cli.summary import news_summary, show
    from newsmap.spiders.news import NewsSpider
    from newsmap.spiders.runner import run

    start_logging(verbose=verbose)
    with progress(quiet=quiet) as show_progress:
        outcome = run(NewsSpider, config=config, recheck=recheck, show_progress=show_progress).outcome
    show(outcome, news_summary(outcome), as_json=as_json, quiet=quiet)
    raise typer.Exit(outcome.exit_status)
