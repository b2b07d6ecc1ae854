"""Puts the tokens of the user's URLs into a request as it is sent, and takes them out of the response."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from newsmap.extensions import CrawlRun


class SecretsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._secrets = crawler, CrawlRun.of(crawler).site.secrets

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        """Scrapy logs the URL of every request that it schedules, so this one goes to the handler."""
        if (url := self._secrets.reveal(request.url)) == request.url:
            return None
        response = await self._crawler.engine.downloader.handlers.download_request_async(
            request.replace(url=url)
        )
        if location := response.headers.get("Location"):
            response.headers["Location"] = self._secrets.hide_in(location)
        return response.replace(url=request.url, request=request)
