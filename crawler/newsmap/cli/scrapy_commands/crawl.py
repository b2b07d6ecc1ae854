"""`scrapy crawl`, with newsmap's messages and exit statuses."""

import logging
from argparse import Namespace
from typing import cast

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from newsmap.cli.terminal import printable
from newsmap.spiders.runner import run_in
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.messages import Severity

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    def run(self, args: list[str], opts: Namespace) -> None:
        process = cast(AsyncCrawlerProcess, self.crawler_process)
        if len(args) != 1 or args[0] not in process.spider_loader.list():
            raise UsageError(f"name one spider: {' or '.join(sorted(process.spider_loader.list()))}")
        try:
            spider = run_in(process, self._create_crawler(args[0]), **opts.spargs)
        except NewsmapError as error:
            logger.error("%s", printable(error))
            self.exitcode = error.exit_status
            return
        for problem in spider.outcome.problems:
            level = logging.ERROR if problem.severity is Severity.FAILURE else logging.WARNING
            logger.log(level, "%s", printable(problem.text))
        self.exitcode = spider.outcome.exit_status
