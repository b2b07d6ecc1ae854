"""One blocking HTTP request. It follows no redirect, so a secret goes only to the URL that it is for."""

import http.client
import logging
import re
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from io import BufferedReader, BytesIO
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from newsmap_pipelines.clock import system_clock
from newsmap_pipelines.tls import client_context

if TYPE_CHECKING:
    from requests.adapters import HTTPAdapter

TIMEOUT_SECONDS = 20
_TOTAL_SECONDS = 60  # A head or a body that trickles in never meets the timeout of one read.
_LONGEST_RETRY_AFTER = 86_400
_HEAD_BYTES = 2**20  # Of all status lines and headers in an exchange.
_MOST_HEADERS = 99  # What http.client takes.
_NEEDED_HEADER = re.compile(rb"(?:content-length|transfer-encoding|location|retry-after):", re.I)


class RequestFailed(Exception):
    """Its message gives the cause, and never the URL."""

    def __init__(self, cause: str, *, temporary: bool = True, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.temporary, self.retry_after = temporary, retry_after


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def raise_for_status(self, meaning: str | None = None, *, temporary: bool = False) -> None:
        """Raise `RequestFailed` unless it is a success. `meaning` is what the service means by the status."""
        if not 200 <= self.status < 300:
            raise RequestFailed(
                f"it returned HTTP {self.status}" + (f" ({meaning})" if meaning else ""),
                temporary=temporary or self.status in (408, 429) or self.status >= 500,
                retry_after=seconds_to_wait(self.headers.get("Retry-After", "").strip(), system_clock()),
            )


Fetch = Callable[[str, int], Response]
"""Gets a URL, and reads at most so many bytes."""


def seconds_to_wait(retry_after: str, now: datetime) -> float:
    """The pause that a Retry-After header asks for, in seconds or by a date. It is at most a day."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            seconds = int(retry_after)
        else:
            until = parsedate_to_datetime(retry_after)
            seconds = (until.replace(tzinfo=until.tzinfo or UTC) - now).total_seconds()
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


def request(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    limit: int = 2**16,
    host_name: str | None = None,
    **content: Any,
) -> Response:
    """Read at most `limit` bytes of the response. `content` is `data` or `json`, as `requests` takes them.

    With `host_name`, the URL names an origin server, which is asked without a proxy and under that name.
    """
    import requests
    from urllib3.exceptions import HTTPError

    logging.getLogger("urllib3").setLevel(logging.ERROR)  # Its debug lines and warnings hold the URL.
    message = requests.Request(method, url, {"User-Agent": "newsmap", **(headers or {})}, **content)
    deadline, body = time.monotonic() + _TOTAL_SECONDS, bytearray()
    try:
        proxies = {} if host_name else requests.utils.get_environ_proxies(url)
        with (
            closing(_adapter(host_name)) as adapter,
            adapter.send(message.prepare(), stream=True, timeout=TIMEOUT_SECONDS, proxies=proxies) as answer,
        ):
            while piece := answer.raw.read1(min(limit - len(body), 2**16)):
                body += piece
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
            return Response(answer.status_code, answer.headers, bytes(body))
    except (OSError, HTTPError, ValueError) as error:
        cause: BaseException | None = error
        # The libraries' own messages repeat the URL. The system's error behind them does not.
        while cause and (isinstance(cause, requests.RequestException) or not isinstance(cause, OSError)):
            cause = cause.__context__
        words = getattr(cause, "strerror", None) or cause or "the exchange was not valid HTTP"
        raise RequestFailed(str(words)) from None


def _adapter(host_name: str | None) -> "HTTPAdapter":
    """With our authorities and `_TolerantResponse`. A session would add redirects and logins in ~/.netrc."""
    from requests.adapters import HTTPAdapter

    class Adapter(HTTPAdapter):
        def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
            host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
            if host["scheme"] == "https":
                pool |= {"ssl_context": client_context(), "server_hostname": host_name}
            return host, pool

        def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
            pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
            pool.ConnectionCls = type(
                "Tolerant", (pool.ConnectionCls,), {"response_class": _TolerantResponse}
            )
            return pool

    return Adapter()


class _TolerantResponse(http.client.HTTPResponse):
    """Skips 103 Early Hints, which Python takes for the answer, and the headers that are too many for it."""

    def begin(self) -> None:
        stream, room, deadline = self.fp, _HEAD_BYTES, time.monotonic() + _TOTAL_SECONDS

        def next_line() -> bytes:
            nonlocal room
            line = stream.readline(room)
            if not (room := room - len(line)):
                raise http.client.LineTooLong("head")
            if time.monotonic() > deadline:
                raise TimeoutError("timed out")
            return line

        headers = []
        while (status := next_line()).lstrip().startswith(b"HTTP/"):
            headers = list(takewhile(lambda line: line not in (b"\r\n", b"\n"), iter(next_line, b"")))
            if not re.match(rb"\s*\S+\s+1\d\d", status):
                break
        if len(headers) > _MOST_HEADERS:
            headers = sorted(headers, key=lambda line: not _NEEDED_HEADER.match(line))[:_MOST_HEADERS]
        self.fp = BufferedReader(BytesIO(b"".join([status, *headers])))
        try:
            super().begin()
        finally:
            self.fp = stream
