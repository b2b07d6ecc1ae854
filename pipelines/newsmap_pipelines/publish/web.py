"""One blocking HTTP request. It follows no redirect, so a secret goes only where it was addressed."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPException, HTTPResponse
from urllib.error import URLError
from urllib.request import HTTPErrorProcessor, Request, build_opener

USER_AGENT = "newsmap"
TIMEOUT_SECONDS = 20


class NoAnswer(Exception):
    """Its message gives the cause, and never the address."""


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


class _EveryStatusIsAnAnswer(HTTPErrorProcessor):
    def http_response(self, request: Request, response: HTTPResponse) -> HTTPResponse:
        return response

    https_response = http_response


def request(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    limit: int = 2**16,
) -> Reply:
    """Ask `url`, and read at most `limit` bytes of the answer."""
    deadline = time.monotonic() + 3 * TIMEOUT_SECONDS
    content = bytearray()
    try:
        asking = Request(url, body, {"User-Agent": USER_AGENT, **(headers or {})}, method=method)
        with build_opener(_EveryStatusIsAnAnswer).open(asking, timeout=TIMEOUT_SECONDS) as response:
            while len(content) < limit and (piece := response.read1(min(limit - len(content), 2**16))):
                content += piece
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
            return Reply(response.status, response.headers, bytes(content))
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise NoAnswer(getattr(cause, "strerror", None) or str(cause)) from None
    except (HTTPException, ValueError):
        raise NoAnswer("the exchange was not valid HTTP") from None
