"""One blocking HTTP request. It follows no redirect, so a secret goes only to the URL that it is for."""

import logging
import ssl
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

TIMEOUT_SECONDS = 20
_TOTAL_SECONDS = 60  # A body that trickles in never meets the timeout of one read.


class NoResponse(Exception):
    """Its message gives the cause, and never the URL."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


def request(
    method: str, url: str, *, headers: Mapping[str, str] | None = None, limit: int = 2**16, **content: Any
) -> Response:
    """Read at most `limit` bytes of the response. `content` is `data` or `json`, as `requests` takes them."""
    import requests
    from urllib3.exceptions import HTTPError

    logging.getLogger("urllib3").setLevel(logging.ERROR)  # Its debug lines and warnings hold the URL.
    deadline, body = time.monotonic() + _TOTAL_SECONDS, bytearray()
    trusted = ssl.get_default_verify_paths()  # The system's certificates, or those in SSL_CERT_FILE.
    try:
        # A Session would add logins from ~/.netrc, and read the body of a redirect without a limit.
        with closing(requests.adapters.HTTPAdapter()) as adapter:
            message = requests.Request(method, url, {"User-Agent": "newsmap", **(headers or {})}, **content)
            with adapter.send(
                message.prepare(),
                timeout=TIMEOUT_SECONDS,
                verify=trusted.cafile or trusted.capath or True,
                proxies=requests.utils.get_environ_proxies(url),
            ) as response:
                while piece := response.raw.read1(min(limit - len(body), 2**16)):
                    body += piece
                    if time.monotonic() > deadline:
                        raise TimeoutError("timed out")
                return Response(response.status_code, response.headers, bytes(body))
    except (OSError, HTTPError, ValueError) as error:
        cause: BaseException | None = error
        # The libraries' own messages repeat the URL. The system's error behind them does not.
        while cause and (isinstance(cause, requests.RequestException) or not isinstance(cause, OSError)):
            cause = cause.__context__
        words = getattr(cause, "strerror", None) or cause or "the exchange was not valid HTTP"
        raise NoResponse(str(words)) from None
