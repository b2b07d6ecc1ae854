"""Sets the run's clock by the server's, so that a wrong clock on this machine expires no story."""

from contextlib import suppress
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from newsmap.extensions import CrawlRun
from newsmap.middlewares.exchange import header
from newsmap_pipelines.clock import CLOCK_SKEW

_RESPONSES = 2  # robots.txt and the home page. The later date counts, as one of them may be from a cache.


class ClockMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._run = CrawlRun.of(crawler)
        self._offsets: list[timedelta] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        if len(self._offsets) < _RESPONSES and "cached" not in response.flags:
            with suppress(ValueError, OverflowError):
                sent = parsedate_to_datetime(header(response, "Date"))
                offset = sent.replace(tzinfo=sent.tzinfo or UTC) - self._run.machine_clock()
                # A cache either keeps the date and gives the age, or writes a new date.
                age = timedelta(seconds=int(header(response, "Age") or 0))
                self._offsets.append(min(offset + age, timedelta()) if offset < timedelta() else offset)
                latest = max(self._offsets)
                self._run.clock_offset = latest if abs(latest) > CLOCK_SKEW else timedelta()
        return response
