"""The Scrapy extension that holds a run, and ends it: notifications, the run's record, and the log."""

import asyncio
import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from newsmap.config import Config
from newsmap.fetch.site import Site
from newsmap.news.delivery import alert_failure, deliver
from newsmap_pipelines.clock import system_clock
from newsmap_pipelines.errors import Busy, Interrupted, NewsmapError
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.run import Mode, Run
from newsmap_pipelines.stage import verdict_of
from newsmap_pipelines.wording import printable

logger = logging.getLogger(__name__)


class CrawlRun(Run):
    """Built from the settings `NEWSMAP`, `NEWSMAP_MODE`, `NEWSMAP_CLOCK` and `NEWSMAP_SITE`."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.config: Config = settings["NEWSMAP"]
        super().__init__(
            self.config, settings.get("NEWSMAP_MODE", Mode.NEWS), settings.get("NEWSMAP_CLOCK", system_clock)
        )
        self._crawler = crawler
        self.has_own_spider = self.expects_items = "NEWSMAP_MODE" in settings  # Only ours set that.
        self.after_export: Callable[[], None] = lambda: None
        """A spider's last step. It is left out if the run was interrupted or ended by an error."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = cls(crawler)
        crawler.signals.connect(run._item_dropped, signals.item_dropped)
        crawler.signals.connect(run._item_failed, signals.item_error)
        crawler.signals.connect(run._close, signals.spider_closed)
        return run

    @cached_property
    def site(self) -> Site:
        return self._crawler.settings.get("NEWSMAP_SITE") or Site.of(self.config)

    def _item_dropped(self, exception: BaseException) -> None:
        self._crawler.stats.inc_value(f"newsmap/left_out/{verdict_of(exception).reason}")

    def _item_failed(self, item: Any, failure: Failure) -> None:
        error = failure.value
        if isinstance(error, NewsmapError):
            self.error = self.error or error
        elif self.error is None:
            where = f" on {item.url}" if hasattr(item, "url") else ""
            self.error = NewsmapError(f"An item pipeline failed{where}, so nothing was published: {error!r}")

    async def _close(self, reason: str) -> None:
        with self.keeping_errors(), self.resources:
            if self.error:
                error, self.error = self.error, None
                raise error  # The resources may know a clearer way to put it.
            if self.expects_items:
                by_scrapy = Interrupted(f"Scrapy ended the run ({reason})")
                raise Interrupted() if reason == "shutdown" else by_scrapy
            await asyncio.to_thread(self._finish)
        if self.error and self.mode is Mode.NEWS and not isinstance(self.error, Busy | Interrupted):
            alert_failure(self.config, str(self.error))
        for problem in self.result.problems:
            level = logging.ERROR if problem.severity is Severity.FAILURE else logging.WARNING
            logger.log(level, "%s", printable(problem.text))
        if self.error:
            bug = None if isinstance(self.error, NewsmapError) else self.error
            logger.error("%s", printable(self.error), exc_info=bug)

    def _finish(self) -> None:
        self.after_export()
        if self.mode is Mode.NEWS and self.result.sitemap_url:
            deliver(self, self.config, self.site)
        self.result.finished = self.result.finished or self.clock()
