"""The spider `news`: one run that brings the news sitemap up to date."""

from typing import Any

from newsmap.discovery.sources.url_list import read_urls
from newsmap.extensions import CrawlRun
from newsmap.news.job import NewsJob
from newsmap.spiders.frontier import FrontierSpider
from newsmap_pipelines.run import Mode


class NewsSpider(FrontierSpider):
    name = "news"
    mode = Mode.NEWS

    def __init__(self, recheck: bool | str = False, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._recheck = str(recheck).lower() in ("1", "true", "yes")

    def open_job(self, run: CrawlRun) -> NewsJob:
        config = run.config
        urls = read_urls(config.urls, config.site) if config.urls else None
        run.check_target()
        return NewsJob(run, config, run.site, lambda crawl: crawl.steps(urls, recheck_all=self._recheck))
