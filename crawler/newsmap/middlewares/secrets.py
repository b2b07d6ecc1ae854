"""Puts the tokens of the user's URLs into a request as it is sent, and takes them out of the response."""

import logging
from typing import Self

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from newsmap.extensions import CrawlRun


class SecretsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._secrets = crawler, CrawlRun.of(crawler).site.secrets
        logging.getLogger(HTTP11DownloadHandler.__module__).addFilter(self._hide_in_log)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        """Scrapy logs the URL of every request that it schedules, so this one goes to the handler."""
        if (url := self._secrets.reveal(request.url)) == request.url:
            return None
        handlers = self._crawler.engine.downloader.handlers
        try:
            response = await handlers.download_request_async(request.replace(url=url))
        except Exception as error:
            error.args = (self._secrets.hide(str(error)),)
            raise
        headers = {
            name: list(map(self._secrets.hide_in, values)) for name, values in response.headers.items()
        }
        cookies = {b"Set-Cookie": response.headers.getlist("Set-Cookie")}  # They go back to the site alone.
        return response.replace(url=request.url, request=request, headers=headers | cookies)

    def _hide_in_log(self, record: logging.LogRecord) -> bool:
        """The handler names the URL of a response that is too large."""
        record.msg, record.args = self._secrets.hide(record.getMessage()), ()
        return True
