"""Puts a page through a browser if its scripts have yet to fill it."""

import asyncio
import codecs
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from newsmap.discovery.sources import USUAL_FEEDS, USUAL_SITEMAPS
from newsmap.discovery.url_patterns import shape
from newsmap.extensions import CrawlRun
from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.middlewares.exchange import Skipped, header, to_request, to_result
from newsmap.render.outcome import why_empty
from newsmap.render.shells import has_hash_routes, may_be_shell, shell_template
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.run import Mode
from newsmap_pipelines.urls import normalize

if TYPE_CHECKING:
    from newsmap.render.browser import Chromium
    from newsmap.render.page import Rendering

_NO_EXTRA = 'the render extra is missing. In a clone of newsmap, run: pip install ".[render]"'
_HASH_ROUTES = (
    "its stories have URLs that differ only after #, which a sitemap cannot list. Give each story a path"
)
_ROUTES = 3  # So many URLs with one shell are an app, whatever they look like.
_CACHE_BYTES = 50 * 2**20


class _NotRendered(Exception):
    """Its text says why, in words that follow a URL."""


class RenderMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._run = crawler, CrawlRun.of(crawler)
        self._site, self._config = self._run.site, self._run.config
        if self._config.render == "never":
            raise NotConfigured
        self._chromium: Chromium | None = None
        self._is_first_page = True
        self._urls: defaultdict[str, set[str]] = defaultdict(set)
        """A few for each template."""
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
        is_home, self._is_first_page = self._is_first_page, False
        template = shell_template(response.body) if may_be_shell(response.body) else None
        if not self._is_wanted(response, template, is_home=is_home):
            return response
        try:
            return self._response(await self._render(response), response, template)
        except _NotRendered as cause:
            if not is_home or self._config.render == "always":
                raise Skipped(Reason.FAILED, str(cause)) from None
            self._site.render_advice = f"The home page is built with JavaScript, and {cause}."
            return response  # It may still name a feed.

    def _is_wanted(self, response: Response, template: str | None, *, is_home: bool) -> bool:
        """An ordinary site may have a shell in its menu, such as an e-paper. That starts no browser."""
        if response.url.endswith((*USUAL_FEEDS, *USUAL_SITEMAPS)):  # An app answers every URL with its shell.
            return False
        if self._config.render == "always":
            return not response.body.lstrip().startswith((b"<?xml", b"<rss", b"<feed", b"{"))
        if template is None:
            return False
        if len(urls := self._urls[template]) < _ROUTES:
            urls.add(response.url)
        has_story_url = shape(response.url) != "index" and bool(shape(response.url).strip("/w"))
        return is_home or has_story_url or template in self._site.app_templates or len(urls) == _ROUTES

    async def _render(self, response: HtmlResponse) -> "Rendering":
        try:
            from newsmap.render.browser import Chromium, NoBrowser
            from newsmap.render.page import PageRenderer
        except ImportError:
            raise _NotRendered(f"it needs a browser, but {_NO_EXTRA}") from None
        self._chromium = self._chromium or Chromium()
        try:
            browser = await self._chromium.running()
        except NoBrowser as cause:
            raise _NotRendered(f"it needs a browser, but {cause}") from None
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
            raise _NotRendered("its scripts hang or crash in the browser")
        if has_hash_routes(rendering.html):
            raise _NotRendered(_HASH_ROUTES)
        body = rendering.html.encode(errors="replace")
        if (after := shell_template(body, is_rendered=True)) is None and template:
            self._site.app_templates.add(template)
        elif after and any(
            each.reason is Reason.NOT_FOUND and not _is_script(each) for each in rendering.failures
        ):
            return Response(plain.url, 404)
        elif after and (
            causes := [
                each for each in rendering.failures if after == template or each.reason is not Reason.OFF_SITE
            ]
        ):
            raise _NotRendered(why_empty(causes))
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
                reply: Response | BaseException = await self._crawler.engine.download_async(request)
            except Exception as error:
                reply = error
        return to_result(wanted, reply, self._run.clock())

    async def _close(self) -> None:
        if self._chromium:
            await self._chromium.close()


def _is_script(result: FetchResult) -> bool:
    return result.url.partition("?")[0].endswith((".js", ".mjs"))
