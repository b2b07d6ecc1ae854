"""Runs a spider to its end from ordinary code. Twisted allows that once in a process."""

import gc
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from newsmap.config import Config
from newsmap.fetch.frontier import Frontier, GeneratorFrontier
from newsmap.fetch.redirects import MAX_REDIRECTS, fetch_each
from newsmap.fetch.requests import PAGE_LIMIT, FetchResult
from newsmap.fetch.site import Site
from newsmap.spiders.plan import PlanSpider, spider_of
from newsmap_pipelines.errors import Interrupted, NewsmapError

AnySpider = TypeVar("AnySpider", bound=PlanSpider)


class _GivenPlanSpider(PlanSpider):
    name = "fetch"

    def __init__(self, plan: Frontier, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.plan = plan


def run(spider_class: type[AnySpider], **arguments: Any) -> AnySpider:
    """Crawl, and return the finished spider or raise what stopped it."""
    settings = Settings({"LOG_INSTALL_ROOT_HANDLER": False, "SPIDER_MODULES": []}, priority="cmdline")
    settings.setmodule("newsmap.settings")
    process = AsyncCrawlerProcess(settings)
    return cast(AnySpider, run_in(process, process.create_crawler(spider_class), **arguments))


def run_in(process: AsyncCrawlerProcess, crawler: Crawler, **arguments: Any) -> PlanSpider:
    crawl = process.crawl(crawler, **arguments)
    # Each page makes thousands of short-lived objects, so the collector would keep walking the imports.
    gc.freeze()
    gc.set_threshold(20_000)
    process.start()
    if not crawl.done():
        raise Interrupted
    crawl.result()
    spider = spider_of(crawler)
    if spider.error:
        raise spider.error
    return spider


def run_plan(config: Config, plan: Frontier, site: Site | None = None) -> None:
    """Carry out `plan` on `site`, by default that of `config`, as gently as any crawl."""
    site = run(_GivenPlanSpider, plan=plan, config=config, site=site).site
    if site.halted:
        raise NewsmapError(f"Stopped because {site.halted}.")


def site_for(config: Config, urls: Sequence[str]) -> Site:
    """The scope for fetching addresses that the user typed. Credentials go to the configured site, if any."""
    return Site(config.url or urls[0], (*urls, *config.origins))


def fetch(
    config: Config, urls: Sequence[str], *, follow_redirects: bool = True, size_limit: int = PAGE_LIMIT
) -> list[FetchResult]:
    """The last answer for each of `urls`, which are absolute."""
    plan = GeneratorFrontier(
        fetch_each(urls, redirects=MAX_REDIRECTS if follow_redirects else 0, size_limit=size_limit)
    )
    run_plan(config, plan, site_for(config, urls))
    return plan.value or []
