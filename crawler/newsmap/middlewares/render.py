"""Puts a page through a browser if its scripts have yet to fill it."""

import asyncio
import codecs
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from newsmap.discovery.sources import USUAL_FEEDS, USUAL_SITEMAPS
from newsmap.discovery.url_patterns import has_slug_or_number
from newsmap.extensions import CrawlRun
from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.middlewares.exchange import Skipped, header, to_request, to_result
from newsmap.render.outcome import NotInstalled, NotRendered, status_of_empty_page
from newsmap.render.shells import content_of, has_hash_routes, leads_to_news, loads_teasers, shell_template
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.run import Mode
from newsmap_pipelines.urls import first_match, normalize

if TYPE_CHECKING:
    from newsmap.render.browser import Chromium
    from newsmap.render.page import Rendering

_NO_EXTRA = 'the render extra is missing. In a clone of newsmap, run: pip install ".[render]"'
_HASH_ROUTES = (
    "its stories have URLs that differ only after #, which a sitemap cannot list. Give each story a path"
)
_CACHE_BYTES = 50 * 2**20


class RenderMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._run = crawler, CrawlRun.of(crawler)
        self._site, self._config = self._run.site, self._run.config
        if self._config.render == "never":
            raise NotConfigured
        self._chromium: Chromium | None = None
        self._is_home = True
        """Whether the next page is the first, be it behind a script's redirect."""
        self._scripts: dict[str, FetchResult] = {}
        self._slots = asyncio.Semaphore(self._config.concurrency)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        if (
            "wanted" not in request.meta
            or response.status not in (200, 203)
            or not isinstance(response, HtmlResponse)
        ):
            return response
        template = shell_template(response.body)
        is_trial = request.meta["wanted"].in_browser
        if not (is_trial or self._is_wanted(response, template)):
            self._is_home = False
            if self._run.mode is Mode.NEWS and (loads := loads_teasers(response.body)) is not None:
                self._site.may_be_scripted[response.url] = loads
            return response
        try:
            reply = self._response(await self._render(response), response, template)
        except NotRendered as cause:
            is_sure = self._config.render == "always" or (
                template in self._site.app_templates and not self._is_home
            )
            if is_trial or is_sure or (not self._is_home and not isinstance(cause, NotInstalled)):
                raise Skipped(Reason.FAILED, str(cause)) from None
            self._site.render_advice = (
                self._site.render_advice or f"{response.url} is built with JavaScript, and {cause}."
            )
            reply = response  # It may still name a feed, or be an ordinary page.
        self._is_home &= reply.status == 302
        return reply

    def _is_wanted(self, response: Response, template: str | None) -> bool:
        """An ordinary site may have one shell in its menu, such as an e-paper. That starts no browser."""
        if response.url.endswith((*USUAL_FEEDS, *USUAL_SITEMAPS)):  # An app answers every URL with its shell.
            return False
        if self._config.render == "always":
            return not response.body.lstrip().startswith((b"<?xml", b"<rss", b"<feed", b"{"))
        if template is None:
            return response.url in self._site.scripted_lists
        shells = self._site.shells
        is_app = template in self._site.app_templates or template in (
            shells[url] for url in shells if url != response.url
        )
        is_only_way = self._is_home and not leads_to_news(response.body)
        if not (is_wanted := is_only_way or is_app or has_slug_or_number(response.url)):
            shells[response.url] = template
        return is_wanted

    async def _render(self, response: HtmlResponse) -> "Rendering":
        try:
            from newsmap.render.browser import Chromium, NoBrowser
            from newsmap.render.page import PageRenderer
        except ImportError:
            raise NotInstalled(f"it needs a browser, but {_NO_EXTRA}") from None
        self._chromium = self._chromium or Chromium()
        try:
            browser = await self._chromium.running()
        except NoBrowser as cause:
            raise NotInstalled(f"it needs a browser, but {cause}") from None
        content_type = (
            f"text/html; charset={self._config.encoding}"
            if self._config.encoding
            else header(response, "Content-Type")
        )
        renderer = PageRenderer(response.url, response.body, content_type or "text/html", self._download)
        return await renderer.render(browser, self._config)

    def _response(self, rendering: "Rendering", plain: Response, template: str | None) -> Response:
        """It has no validators, because the shell stays the same when the story changes."""
        if (target := normalize(rendering.url)) and target != normalize(plain.url):
            return Response(plain.url, 302, {"Location": target})
        if not rendering.html:
            raise NotRendered("its scripts hang or crash in the browser")
        if has_hash_routes(rendering.html):
            raise NotRendered(_HASH_ROUTES)
        body = rendering.html.encode(errors="replace")
        if (content := content_of(body)).is_filled:
            self._site.app_templates.update([template] if template else [])
        else:
            is_unchanged = content.is_blank or content.template == template
            if (
                status := status_of_empty_page(plain.url, rendering.failures, is_unchanged=is_unchanged)
            ) != 200:
                return Response(plain.url, status)
            if content.is_blank:
                raise NotRendered("it stays empty in the browser")
        headers = plain.headers.copy()
        headers.update({"Content-Type": "text/html; charset=utf-8", "ETag": [], "Last-Modified": []})
        return HtmlResponse(plain.url, headers=headers, body=codecs.BOM_UTF8 + body, flags=["rendered"])

    async def _download(self, url: str, method: str, headers: Mapping[str, str], body: bytes) -> FetchResult:
        """Through the other middlewares, which keep the scope, robots.txt and the rate."""
        if method == "GET" and url in self._scripts:
            return self._scripts[url]
        wanted = FetchRequest(url)
        for _ in range(MAX_REDIRECTS):
            result = await self._send(
                wanted, to_request(wanted).replace(method=method, headers=headers, body=body)
            )
            if result.reason is not Reason.REDIRECT:
                break
            wanted, headers = FetchRequest(result.detail), {}
            method, body = (method, body) if result.status in (307, 308) else ("GET", b"")
        size = sum(len(each.body) for each in self._scripts.values()) + len(result.body)
        if (
            result.status == 200
            and "javascript" in (result.header("content-type") or "")
            and size < _CACHE_BYTES
        ):
            self._scripts[url] = result
        return result

    async def _send(self, wanted: FetchRequest, request: Request) -> FetchResult:
        async with self._slots:
            try:
                if self._run.mode is not Mode.ARCHIVE and self._site.requests >= self._config.max_requests:
                    raise Skipped(Reason.FAILED, "the run has reached max_requests")
                if pattern := first_match(self._config.exclude, wanted.url):
                    raise Skipped(Reason.EXCLUDED, f"it matches {pattern}")
                reply: Response | BaseException = await self._crawler.engine.download_async(request)
            except Exception as error:
                reply = error
        return to_result(wanted, reply, self._run.clock())

    async def _close(self) -> None:
        if self._chromium:
            await self._chromium.close()
