"""What a plan asks for and what it gets back. Plans know nothing of Scrapy."""

from collections import deque
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Protocol, TypeVar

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


Result = TypeVar("Result")
Steps = Generator[list[Visit], list[Answer], Result]
"""A piece of a plan as plain code: it yields visits to different URLs, and gets their answers in order."""


class Script(Generic[Result]):
    """The plan that follows `steps`. `result` stays None if the crawl ends before they do."""

    def __init__(self, steps: Steps[Result]) -> None:
        self.result: Result | None = None
        self._steps = steps
        self._batch: list[Visit] | None = None
        self._unsent: deque[Visit] = deque()
        self._answers: dict[str, Answer] = {}
        self._ended = False

    def next_visit(self) -> Visit | None:
        while not self._ended and len(self._answers) == len(self._batch or ()):
            self._advance()
        return self._unsent.popleft() if self._unsent else None

    def receive(self, answer: Answer) -> None:
        self._answers[answer.url] = answer

    def _advance(self) -> None:
        try:
            if self._batch is None:
                self._batch = next(self._steps)
            else:
                self._batch = self._steps.send([self._answers.pop(visit.url) for visit in self._batch])
            self._unsent.extend(self._batch)
        except StopIteration as end:
            self.result, self._ended = end.value, True


def fetch_each(urls: Sequence[str], *, redirects: int, size_limit: int = PAGE_LIMIT) -> Steps[list[Answer]]:
    """The last answer for each of `urls`, after up to so many redirects."""
    distinct = list(dict.fromkeys(urls))
    answers = dict(
        zip(distinct, (yield [Visit(url, size_limit=size_limit) for url in distinct]), strict=True)
    )
    moved = {url: answer.detail for url, answer in answers.items() if answer.reason is Reason.REDIRECT}
    if moved and redirects:
        onward = yield from fetch_each(list(moved.values()), redirects=redirects - 1, size_limit=size_limit)
        answers.update(zip(moved, onward, strict=True))
    return [answers[url] for url in urls]
