"""Turns Scrapy's responses and errors into answers."""

from datetime import datetime

from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadTimeoutError,
    IgnoreRequest,
)
from scrapy.http import Response

from newsmap.fetch.requests import FetchRequest, FetchResult, reason_for_status
from newsmap.middlewares.refusal import Refusal
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import absolute, normalize

_CAUSES: dict[type, str] = {
    CannotResolveHostError: "the host name is unknown",
    DownloadConnectionRefusedError: "the connection was refused",
    DownloadTimeoutError: "the server did not answer in time",
}


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace").strip()


def redirect_target(response: Response) -> str | None:
    if reason_for_status(response.status) is Reason.REDIRECT and (location := header(response, "Location")):
        return absolute(location, response.url)
    return None


def describe_error(error: BaseException) -> str:
    if "certificate" in (text := str(error)).lower() or "VerificationError" in text:
        return "the TLS certificate is not valid for this host"
    return _CAUSES.get(type(error)) or text or type(error).__name__


def from_response(visit: FetchRequest, response: Response, at: datetime) -> FetchResult:
    reason = reason_for_status(response.status)
    detail = f"HTTP {response.status}" if reason else ""
    if reason is Reason.REDIRECT:
        if target := normalize(redirect_target(response) or ""):
            detail = target
        else:
            reason, detail = Reason.FAILED, f"{detail} without a web address to go to"
    headers = {
        name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1")
        for name, values in response.headers.items()
    }
    return FetchResult(
        url=visit.url,
        at=at,
        status=response.status,
        headers=headers,
        body=response.body,
        reason=reason,
        detail=detail,
    )


def from_error(visit: FetchRequest, error: BaseException, at: datetime) -> FetchResult:
    if isinstance(error, Refusal):
        reason, detail = error.reason, str(error)
    elif isinstance(error, DownloadCancelledError | IgnoreRequest):  # Too large as sent, or once unpacked.
        reason, detail = Reason.TOO_LARGE, f"it is larger than {visit.size_limit // 2**20} MB"
    else:
        reason, detail = Reason.FAILED, describe_error(error)
    return FetchResult(url=visit.url, at=at, reason=reason, detail=detail)
