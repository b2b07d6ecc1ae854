"""What a plan asks for and what it gets back. Plans know nothing of Scrapy."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from newsmap_pipelines.reasons import Reason

PAGE_LIMIT = 10 * 2**20
SITEMAP_LIMIT = 50 * 2**20  # The protocol's own limit.
MAX_REDIRECTS = 8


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


def reason_for_status(status: int) -> Reason | None:
    if status in (200, 304):
        return None
    if status in (301, 302, 303, 307, 308):
        return Reason.REDIRECT
    if status in (404, 410, 451):
        return Reason.NOT_FOUND
    return Reason.BLOCKED if status in (401, 402, 403, 406, 407) else Reason.FAILED


class Plan(Protocol):
    """Decides what to fetch. The crawl ends when nothing is in flight and `next_visit` has nothing."""

    def next_visit(self) -> Visit | None:
        """The next request, or None if there is none until more answers are in."""

    def receive(self, answer: Answer) -> None:
        """Take the answer to a visit. Every visit gets exactly one."""


class FetchEach:
    """The plan that fetches some URLs and keeps the answers."""

    def __init__(self, urls: Iterable[str], *, follow_redirects: bool, size_limit: int = PAGE_LIMIT) -> None:
        self._wanted = list(urls)
        self._queue = deque((url, 0) for url in dict.fromkeys(self._wanted))
        self._hops: dict[str, int] = {}
        self._max_hops = MAX_REDIRECTS if follow_redirects else 0
        self._size_limit = size_limit
        self._answers: dict[str, Answer] = {}

    def next_visit(self) -> Visit | None:
        while self._queue:
            url, hops = self._queue.popleft()
            if url not in self._hops:
                self._hops[url] = hops
                return Visit(url, size_limit=self._size_limit)
        return None

    def receive(self, answer: Answer) -> None:
        self._answers[answer.url] = answer
        hops = self._hops.pop(answer.url)
        if answer.reason is Reason.REDIRECT and hops < self._max_hops:
            self._queue.append((answer.detail, hops + 1))

    def answers(self) -> list[Answer]:
        """For each URL in order, its last answer."""
        return [self._last_answer(url) for url in self._wanted]

    def _last_answer(self, url: str) -> Answer:
        answer = self._answers[url]
        for _ in range(self._max_hops):
            if answer.reason is Reason.REDIRECT:
                answer = self._answers.get(answer.detail, answer)
        return answer
