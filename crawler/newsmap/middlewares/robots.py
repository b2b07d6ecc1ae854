"""Obeys robots.txt as RFC 9309 lays down: a file that cannot be had allows nothing."""

import asyncio
from collections import defaultdict
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from newsmap.fetch.robots import AGENT, Robots
from newsmap.middlewares.refusal import Refusal
from newsmap.spiders.answers import describe_error, redirect_target
from newsmap.spiders.plan import spider_of
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin

_MAX_REDIRECTS = 5
_MAX_AGE = 24 * 3600


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._site = spider_of(crawler).site
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._expires: dict[str, float] = {}
        self._failures: dict[str, str] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not self._site.obey_robots or request.meta.get("dont_obey_robotstxt"):
            return
        there = origin(request.url)
        async with self._locks[there]:
            if self._expires.get(there, 0) <= monotonic():
                self._expires[there] = monotonic() + _MAX_AGE
                await self._load(there)
        if there not in self._site.robots:
            raise Refusal(Reason.FAILED, f"the request for robots.txt failed ({self._failures[there]})")
        if objection := self._site.robots[there].objection(request.url, AGENT):
            raise Refusal(Reason.ROBOTS, objection)

    async def _load(self, there: str) -> None:
        try:
            self._site.robots[there] = await self._download(f"{there}/robots.txt")
        except Exception as error:
            self._failures[there] = describe_error(error)

    async def _download(self, url: str) -> Robots:
        for _ in range(_MAX_REDIRECTS + 1):
            request = Request(url, meta={"dont_obey_robotstxt": True})
            response = await self._crawler.engine.download_async(request)
            if response.status >= 500 or response.status == 429:
                raise Refusal(Reason.FAILED, f"HTTP {response.status}")
            if (target := redirect_target(response)) is None:
                return Robots(response.body if response.status < 300 else b"")
            if not self._site.may_fetch(url := target):
                advice = "give that address if the site has moved, or else add it to `origins`"
                raise Refusal(Reason.OFF_SITE, f"it redirects to {origin(url)}; {advice}")
        return Robots()  # The RFC counts a longer chain as a missing file.
