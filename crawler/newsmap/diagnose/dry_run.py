"""A news run with other steps, on a scratch state. It decides as a crawl does, and publishes nothing."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from newsmap.config import Config
from newsmap.fetch.frontier import Steps
from newsmap.fetch.site import Site
from newsmap.news.crawl import NewsCrawl
from newsmap.news.job import NewsJob
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.store.database import open_to_read
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.news_format import NEWS


@contextmanager
def dry_run(
    config: Config,
    site: Site,
    steps: Callable[[NewsCrawl], Steps[None]],
    show_progress: Callable[[str], None],
    state: sqlite3.Connection | None = None,
) -> Iterator[tuple[RunResult, NewsStore]]:
    """The result, and the state after the run. That starts as a copy of `state`, or else empty."""
    from newsmap.spiders.runner import DryRunSpider, run_spider

    with TemporaryDirectory(prefix="newsmap-") as folder:
        config = config.model_copy(update={"state": Path(folder)})
        if state:
            with closing(sqlite3.connect(config.state / NEWS.file_name)) as copy:
                state.backup(copy)
        run = run_spider(
            DryRunSpider,
            config,
            site=site,
            job=lambda run: NewsJob(run, config, site, steps),
            show_progress=show_progress,
        )
        with open_to_read(config.state, NEWS) as connection:
            yield run.result, NewsStore(connection)
