"""Shows the run's clock the server's time."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from newsmap.extensions import CrawlRun
from newsmap.middlewares.exchange import header


class ClockMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._clock = CrawlRun.of(crawler).clock

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        if "cached" not in response.flags:
            self._clock.observe({name: header(response, name) for name in ("date", "age")})
        return response
