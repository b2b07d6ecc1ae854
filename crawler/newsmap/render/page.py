"""Running one page's scripts until it has settled."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from playwright.async_api import Browser, Error, Page, Route

from newsmap.config import Config
from newsmap.fetch.requests import FetchResult
from newsmap.render.shells import content_of
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import absolute

Download = Callable[[str, str, Mapping[str, str], bytes], Awaitable[FetchResult]]
"""Takes a URL, a method, headers and a body, and follows redirects."""

MOST_REQUESTS = 100  # For one page.
_STEP = 0.1  # Seconds, as are the others.
_QUIET = 0.3  # A filled page that stays the same for so long is done.
_PATIENCE = 2.0  # For an empty page.
_LONGEST = 10.0  # Without the time in which the page waits for the server.
_LOADED = ("document", "script", "xhr", "fetch")
_SIZE = "[document.documentElement.textContent.length, document.links.length]"
_NO_PEERS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection; window.open = () => null"
_TRANSPORT = ("content-length", "content-encoding", "transfer-encoding", "link")
_OWN_HEADERS = ("user-agent", "cookie", "host", "accept-encoding", "accept-language", "content-length")


@dataclass
class Rendering:
    url: str
    """Where the page's scripts have led."""
    html: str = ""
    """Empty if the page has hung or crashed."""
    failures: list[FetchResult] = field(default_factory=list)
    """The requests for scripts and data that gave nothing."""


class PageRenderer:
    def __init__(self, url: str, body: bytes, content_type: str, download: Download) -> None:
        self._document: tuple[bytes, str] | None = (body, content_type)
        self._download, self._result = download, Rendering(url)
        self._requests, self._open = 0, 0
        self._has_left = False

    async def render(self, browser: Browser, config: Config) -> Rendering:
        """A context for each page keeps memory from growing."""
        context = await browser.new_context(
            user_agent=config.user_agent,
            timezone_id=config.timezone.key if config.timezone else "UTC",
            locale=config.language,
            service_workers="block",
            accept_downloads=False,
        )
        try:
            with suppress(Error, TimeoutError):
                await context.add_init_script(_NO_PEERS)
                await context.route("**/*", self._route)
                page = await context.new_page()
                await page.goto(self._result.url, wait_until="commit")
                await self._settle(page)
        finally:
            with suppress(Error):
                await context.close()
        return self._result

    async def _settle(self, page: Page) -> None:
        """Wait until no request is open and the page has stayed the same for a while, or until the limit."""
        size, changed, spent, is_filled = None, monotonic(), 0.0, False
        while spent < _LONGEST and not self._has_left:
            started, requests = monotonic(), self._requests
            await asyncio.sleep(_STEP)
            async with asyncio.timeout(_LONGEST):
                if (now := await page.evaluate(_SIZE)) != size:
                    size, changed = now, monotonic()
                    self._result.html = await page.content()
                    is_filled = content_of(self._result.html.encode(errors="replace")).is_filled
            is_waiting = not is_filled and (self._open > 0 or requests != self._requests)
            changed = monotonic() if is_waiting else changed
            spent += 0 if is_waiting and self._open else monotonic() - started
            is_quiet = monotonic() - changed >= (_QUIET if is_filled else _PATIENCE)
            if is_quiet and not self._open:
                break
        if not self._has_left:
            self._result.url = page.url

    async def _route(self, route: Route) -> None:
        request = route.request
        with suppress(Error):  # The page may have been closed.
            if self._document:
                (body, content_type), self._document = self._document, None
                await route.fulfill(body=body, content_type=content_type)
            elif request.is_navigation_request() and request.frame.parent_frame is None:
                self._result.url, self._has_left = request.url, True
                await route.abort("aborted")
            elif request.resource_type == "stylesheet":  # Some apps wait for it.
                await route.fulfill(body="", content_type="text/css")
            elif (
                request.resource_type in _LOADED and self._requests < MOST_REQUESTS and absolute(request.url)
            ):
                await self._load(route)
            else:
                await route.abort()

    async def _load(self, route: Route) -> None:
        request = route.request
        headers = {name: value for name, value in request.headers.items() if name not in _OWN_HEADERS}
        self._requests, self._open = self._requests + 1, self._open + 1
        try:
            result = await self._download(
                absolute(request.url) or "", request.method, headers, request.post_data_buffer or b""
            )
        finally:
            self._open -= 1
        if result.reason and request.resource_type != "document" and (result.status or 500) >= 300:
            self._result.failures.append(result)
        if result.status is None or result.reason is Reason.REDIRECT:
            await route.abort()
        else:
            kept = {name: value for name, value in result.headers.items() if not name.startswith(_TRANSPORT)}
            await route.fulfill(status=result.status, headers=kept, body=result.body)
