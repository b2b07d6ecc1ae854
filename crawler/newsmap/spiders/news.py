"""The spider `news`: one run that brings the news sitemap up to date."""

from collections.abc import Iterable
from typing import Any

from newsmap.discovery.sources.url_list import read_urls
from newsmap.fetch.frontier import GeneratorFrontier
from newsmap.fetch.requests import FetchResult
from newsmap.news.delivery import alert_failure
from newsmap.news.run import NewsRun
from newsmap.spiders.plan import PlanSpider
from newsmap_pipelines.errors import Busy, Interrupted
from newsmap_pipelines.items import Article
from newsmap_pipelines.publish.targets import open_target
from newsmap_pipelines.store.database import open_for_run
from newsmap_pipelines.store.news import NEWS, NewsStore


class NewsSpider(PlanSpider):
    name = "news"
    custom_settings = {  # noqa: RUF012  # Scrapy declares it as an instance variable.
        "ITEM_PIPELINES": {
            "newsmap_pipelines.dedupe.DedupePipeline": 100,
            "newsmap_pipelines.window.WindowPipeline": 200,
            "newsmap_pipelines.export.ExportPipeline": 300,
        }
    }

    def __init__(self, recheck: bool | str = False, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._recheck = str(recheck).lower() in ("1", "true", "yes")

    def prepare(self) -> None:
        config = self.config
        urls = read_urls(config.urls, config.site) if config.urls else None
        self._target = open_target(config.out, config.out_password)
        store = NewsStore(self.resources.enter_context(open_for_run(config.state, NEWS, config.site)))
        self._run = NewsRun(config, self.site, store, self.outcome, self.clock)
        self.edition = self._run.edition
        self.plan = GeneratorFrontier(self._run.crawl.steps(urls, everything=self._recheck))

    def answered(self, answer: FetchResult) -> None:
        found = self._run.crawl.reader.new_stories
        self.show_progress(f"{self.site.requests} requests, {found} new stories  {answer.url}")

    def items(self) -> Iterable[Article]:
        return self._run.articles()

    def conclude(self) -> None:
        self._run.conclude(self._target)

    async def closed(self, reason: str) -> None:
        await super().closed(reason)
        if self.error and not isinstance(self.error, Busy | Interrupted):
            alert_failure(self.config, str(self.error))
