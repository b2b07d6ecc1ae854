"""The spider that carries out a plan. The others build on it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from newsmap.config import Config
from newsmap.config.sources import load
from newsmap.fetch.frontier import Frontier
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.fetch.site import Site
from newsmap.spiders.answers import from_error, from_response, redirect_target
from newsmap_pipelines.clock import Clock, system_clock
from newsmap_pipelines.errors import Interrupted
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.urls import normalize


class PlanSpider(Spider):
    """Requests what its plan asks for, sends the resulting items down the pipelines, and concludes.

    Scrapy logs an exception and carries on. Here the first one ends the run and is kept in `error`.
    """

    plan: Frontier

    def __init__(
        self,
        config: Config | str | None = None,
        *,
        site: Site | None = None,
        clock: Clock = system_clock,
        show_progress: Callable[[str], None] = lambda _: None,
        **arguments: str,
    ) -> None:
        super().__init__()
        self.config = config = config_from(config, arguments)
        self.site = site or Site.of(config)
        self.clock = clock
        self.show_progress = show_progress
        self.outcome = RunResult(site=config.url or self.site.origin, started=clock())
        self.error: Exception | None = None
        self.resources = ExitStack()
        """Closed when the run ends."""
        self._in_flight = 0
        self._answered = asyncio.Event()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        following_the_user = {
            "CONCURRENT_REQUESTS": spider.config.concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": spider.config.concurrency,
            "DOWNLOAD_TIMEOUT": spider.config.timeout,
            "USER_AGENT": spider.config.user_agent,
        }
        crawler.settings.setdict(following_the_user, priority="spider")
        crawler.signals.connect(spider._item_failed, signals.item_error)
        return spider

    def prepare(self) -> None:
        """Open what the run needs and set `plan`, before any request is made."""

    def answered(self, answer: FetchResult) -> None:
        """Called after the plan has taken each answer."""

    def items(self) -> Iterable[Any]:
        """What goes down the pipelines once the plan has nothing left to fetch."""
        return ()

    def conclude(self) -> None:
        """Runs last, in a thread, and only if the run was neither interrupted nor ended by an error."""

    async def start(self) -> AsyncIterator[Any]:
        with self._keeping_errors():
            self.prepare()
            while (visit := await self._next_request()) is not None:
                self._in_flight += 1
                yield self._request(visit, visit.url)
            for item in () if self.error else self.items():
                yield item

    async def closed(self, reason: str) -> None:
        with self._keeping_errors(), self.resources:
            if self.error:
                error, self.error = self.error, None
                raise error  # The resources may know a clearer way to put it.
            if reason != "finished":
                raise Interrupted
            await asyncio.to_thread(self.conclude)

    async def _next_request(self) -> FetchRequest | None:
        while True:
            has_room = self._in_flight < self.config.concurrency and not self.error and not self.site.halted
            if has_room and (visit := self.plan.next_request()):
                return visit
            if not self._in_flight:
                return None
            self._answered.clear()
            await self._answered.wait()

    def _request(self, visit: FetchRequest, url: str) -> Request:
        conditions = {"If-None-Match": visit.etag, "If-Modified-Since": visit.last_modified}
        return Request(
            url,
            callback=self._on_response,
            errback=self._on_failure,
            headers={name: value.encode("latin-1") for name, value in conditions.items() if value},
            cb_kwargs={"visit": visit},
            meta={"download_maxsize": visit.size_limit},
        )

    def _on_response(self, response: Response, visit: FetchRequest) -> Request | None:
        target = redirect_target(response)
        if target and target != visit.url == response.url and normalize(target) == visit.url:
            return self._request(visit, target)  # The same page, which insists on a session id.
        self._deliver(from_response(visit, response, self.clock()))
        return None

    def _on_failure(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]  # Scrapy adds it.
        self._deliver(from_error(request.cb_kwargs["visit"], failure.value or Exception(), self.clock()))

    def _deliver(self, answer: FetchResult) -> None:
        self._in_flight -= 1
        self._answered.set()
        with self._keeping_errors():
            self.plan.receive(answer)
            self.answered(answer)

    def _item_failed(self, failure: Failure) -> None:
        with self._keeping_errors():
            failure.raiseException()

    @contextmanager
    def _keeping_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.error = self.error or error


def config_from(config: Config | str | None, arguments: Mapping[str, str]) -> Config:
    """The settings as given, or else from Scrapy's `-a` arguments. Scrapyd adds its own, such as `_job`."""
    if isinstance(config, Config):
        return config
    flags = {name: value for name, value in arguments.items() if not name.startswith("_")}
    return load(Path(config) if config else None, **flags)


def spider_of(crawler: Crawler) -> PlanSpider:
    assert isinstance(crawler.spider, PlanSpider)
    return crawler.spider
