"""The plan that requests a site's old addresses, and judges where each one leads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.redirects.findings import Finding, Kind
from newsmap.redirects.maps import as_served
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin, path_and_query, site_key

_PERMANENT = (301, 308)


@dataclass(frozen=True)
class Rehearsal:
    """Where to ask before a move is live."""

    old_server: str
    """The origin that has the redirects."""
    new_site: str
    new_server: str
    """The origin that has the pages of `new_site`."""


@dataclass(slots=True)
class _Journey:
    old: str
    new: str | None
    stops: list[str] = field(default_factory=list)
    """Where each redirect led, under the public address."""
    statuses: list[int | None] = field(default_factory=list)


class Verification:
    def __init__(
        self,
        expected: Mapping[str, str | None],
        rehearsal: Rehearsal | None = None,
        show_progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`expected` has the new URL for each old one, or None if no partner is known."""
        self.findings: list[Finding] = []
        self.checked = 0
        self._total = len(expected)
        self._unstarted = iter(expected.items())
        self._rehearsal = rehearsal
        self._show_progress = show_progress
        self._due: list[str] = []
        self._waiting: dict[str, list[_Journey]] = {}

    def next_request(self) -> FetchRequest | None:
        while not self._due and (start := next(self._unstarted, None)):
            server = self._rehearsal.old_server if self._rehearsal else origin(start[0])
            self._send(_Journey(*start), server + path_and_query(start[0]))
        return FetchRequest(self._due.pop()) if self._due else None

    def receive(self, answer: FetchResult) -> None:
        for journey in self._waiting.pop(answer.url):
            if answer.reason is Reason.REDIRECT:
                public, served = self._addresses(answer.detail, journey)
                journey.stops.append(public)
                journey.statuses.append(answer.status)
                if len(journey.stops) <= MAX_REDIRECTS:
                    self._send(journey, served)
                    continue
            for kind, detail in _faults(journey, answer):
                self.findings.append(Finding(kind, journey.old, journey.new, detail))
            self.checked += 1
        self._show_progress(
            f"{self.checked:,} of {self._total:,} old addresses, {len(self.findings):,} faults"
        )

    def _send(self, journey: _Journey, url: str) -> None:
        if url not in self._waiting:
            self._due.append(url)
        self._waiting.setdefault(url, []).append(journey)

    def _addresses(self, target: str, journey: _Journey) -> tuple[str, str]:
        """What a redirect's target is called in public, and where to ask for it."""
        if self._rehearsal is None:
            return target, target
        there, path = origin(target), path_and_query(target)
        if there == self._rehearsal.new_site:
            return target, self._rehearsal.new_server + path
        if there == self._rehearsal.new_server:
            return self._rehearsal.new_site + path, target
        if there == self._rehearsal.old_server:
            return origin(journey.old) + path, target
        if site_key(there) == site_key(origin(journey.old)):
            return target, self._rehearsal.old_server + path
        return target, target


def _faults(journey: _Journey, last: FetchResult) -> Iterator[tuple[Kind, str]]:
    if last.reason is Reason.REDIRECT:
        yield Kind.LOOP, f"it still redirects after {MAX_REDIRECTS} steps"
    elif journey.stops:
        yield from _redirect_faults(journey, last)
    elif last.reason:
        yield Kind.NOT_FOUND if last.reason is Reason.NOT_FOUND else Kind.FAILED, last.detail
    elif not journey.new or not _same(journey.old, journey.new):
        yield Kind.STILL_ANSWERS, "it answers 200 and does not redirect"


def _redirect_faults(journey: _Journey, last: FetchResult) -> Iterator[tuple[Kind, str]]:
    end = journey.stops[-1]
    # Where no partner is known, any page may have been chosen by hand, but the home page replaces no article.
    right = _same(end, journey.new) if journey.new else path_and_query(end) != "/"
    if not right:
        yield Kind.WRONG_TARGET, f"it leads to {end}"
    elif last.reason:
        yield Kind.BROKEN_TARGET, f"{end}: {last.detail}"
    if temporary := [status for status in journey.statuses if status not in _PERMANENT]:
        yield Kind.TEMPORARY, f"HTTP {temporary[0]}, where search engines need 301 or 308"
    if len(journey.stops) > 1:
        yield Kind.CHAIN, f"{len(journey.stops)} redirects: {', '.join(journey.stops)}"


def _same(one: str, other: str) -> bool:
    return origin(one) == origin(other) and as_served(one) == as_served(other)
