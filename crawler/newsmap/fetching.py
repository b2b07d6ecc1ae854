"""What a plan asks for and what it gets back. Plans know nothing of Scrapy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from newsmap_pipelines.reasons import Reason

PAGE_LIMIT = 10 * 2**20
SITEMAP_LIMIT = 50 * 2**20  # The protocol's own limit.


@dataclass(frozen=True, slots=True)
class Visit:
    """One GET request."""

    url: str
    etag: str | None = None
    last_modified: str | None = None
    size_limit: int = PAGE_LIMIT


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """The end of one visit, whatever happened. Redirects are not followed: that is up to the plan."""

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


class Plan(Protocol):
    """Decides what to fetch. The crawl ends when nothing is in flight and `next_visit` has nothing."""

    def next_visit(self) -> Visit | None:
        """The next request, or None if there is none until more answers are in."""

    def receive(self, answer: Answer) -> None:
        """Take the answer to a visit. Every visit gets exactly one."""
