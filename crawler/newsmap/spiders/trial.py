"""A news run with other steps, on a scratch state. It decides as a crawl does, and publishes nothing."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from newsmap.fetch.frontier import GeneratorFrontier, Steps
from newsmap.fetch.requests import FetchResult
from newsmap.news.crawl import Crawl
from newsmap.news.run import NewsRun
from newsmap.spiders.news import NewsSpider
from newsmap.spiders.plan import PlanSpider
from newsmap_pipelines.items import Article
from newsmap_pipelines.store.database import open_for_run
from newsmap_pipelines.store.news import NEWS, NewsStore


@contextmanager
def scratch_store(site: str, original: sqlite3.Connection | None = None) -> Iterator[NewsStore]:
    """A state that is thrown away after the block: a copy of `original`, or else an empty one."""
    with TemporaryDirectory(prefix="newsmap-") as folder:
        if original:
            with closing(sqlite3.connect(Path(folder, NEWS.file_name))) as copy:
                original.backup(copy)
        with open_for_run(Path(folder), NEWS, site) as connection:
            yield NewsStore(connection)


class TrialSpider(PlanSpider):
    """It has no name of its own until it is made, so that Scrapy does not offer it to users."""

    custom_settings = NewsSpider.custom_settings

    def __init__(
        self,
        store: NewsStore,
        steps: Callable[[Crawl], Steps[None]],
        watch: Callable[[FetchResult], None] = lambda _: None,
        **arguments: Any,
    ) -> None:
        self.name = "trial"
        super().__init__(**arguments)
        self._run = NewsRun(self.config, self.site, store, self.outcome, self.clock)
        self._watch = watch
        self.edition = self._run.edition
        self.plan = GeneratorFrontier(steps(self._run.crawl))

    def answered(self, answer: FetchResult) -> None:
        self._watch(answer)
        self.show_progress(f"{self.site.requests} requests  {answer.url}")

    def items(self) -> Iterable[Article]:
        return self._run.articles()

    def conclude(self) -> None:
        self._run.record_decisions()
        self.outcome.requests = self.site.requests
