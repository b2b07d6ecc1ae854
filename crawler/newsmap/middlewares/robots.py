"""Obeys robots.txt as RFC 9309 lays down: a file that cannot be had allows nothing."""

import asyncio
import logging
from collections import defaultdict
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from newsmap.extensions import CrawlRun
from newsmap.fetch.frontier import GeneratorFrontier
from newsmap.fetch.redirects import follow_redirects
from newsmap.fetch.requests import FetchRequest
from newsmap.fetch.robots import AGENT, Robots
from newsmap.middlewares.exchange import Skipped, to_request, to_result
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin

notices = logging.getLogger("newsmap.notices")

_NOTICEABLE_DELAY = 2
_MAX_AGE = 24 * 3600  # The RFC's limit. An archive can take longer.


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = CrawlRun.of(crawler)
        self._site = self._run.site
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._expires: dict[str, float] = {}
        self._failures: dict[str, str] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not self._site.obey_robots or request.meta.get("is_robots_txt"):
            return
        there = origin(request.url)
        async with self._locks[there]:
            if there in self._site.robots:  # It may be kept from an earlier run.
                self._expires.setdefault(there, monotonic() + _MAX_AGE)
            if self._expires.get(there, 0) <= monotonic():
                self._expires[there] = monotonic() + _MAX_AGE
                await self._load(there)
        if there not in self._site.robots:
            raise Skipped(Reason.FAILED, f"the request for robots.txt failed ({self._failures[there]})")
        if rule := self._site.robots[there].blocking_rule(request.url, AGENT):
            raise Skipped(Reason.ROBOTS, rule)

    async def _load(self, there: str) -> None:
        frontier = GeneratorFrontier(follow_redirects([FetchRequest(f"{there}/robots.txt")]))
        while wanted := frontier.next_request():
            request = to_request(wanted, is_robots_txt=True)
            try:
                reply: Response | BaseException = await self._crawler.engine.download_async(request)
            except Exception as error:
                reply = error
            frontier.receive(to_result(wanted, reply, self._run.clock()))
        assert frontier.value
        last = frontier.value[0][-1]
        if last.status is None or last.status >= 500 or last.status == 429:
            self._failures[there] = last.detail
        else:  # The RFC counts an endless chain of redirects as a missing file.
            self._site.robots[there] = Robots(last.body if last.status < 300 else b"")
            if (delay := self._site.robots[there].crawl_delay) >= _NOTICEABLE_DELAY:
                notices.warning(
                    "robots.txt asks for %g seconds between requests, so this will take a while.", delay
                )
