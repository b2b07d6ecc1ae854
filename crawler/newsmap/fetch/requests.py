"""A request for one URL, and its result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from newsmap_pipelines.reasons import Reason

PAGE_LIMIT = 10 * 2**20
SITEMAP_LIMIT = 50 * 2**20  # The protocol's own limit.


@dataclass(frozen=True, slots=True)
class FetchRequest:
    """One GET request."""

    url: str
    etag: str | None = None
    last_modified: str | None = None
    size_limit: int = PAGE_LIMIT


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchResult:
    """The end of one request, be it a response or an error. A redirect is a result like any other."""

    url: str
    at: datetime
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name. The values of a repeated header are joined with line feeds."""
    body: bytes = b""
    reason: Reason | None = None
    """Why there is no page, or None for a 200 or a 304."""
    detail: str = ""
    """The cause in words or, for a redirect, its normalized target."""


def reason_for_status(status: int) -> Reason | None:
    if status in (200, 304):
        return None
    if status in (301, 302, 303, 307, 308):
        return Reason.REDIRECT
    if status in (404, 410, 451):
        return Reason.NOT_FOUND
    return Reason.BLOCKED if status in (401, 402, 403, 406, 407) else Reason.FAILED
