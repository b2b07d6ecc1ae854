"""Noticing a bulk import: stories that are known to be older have the same new time as the unknown ones."""

from collections import Counter
from datetime import date, datetime

from newsmap.fetch.frontier import Steps
from newsmap.history.changes import MANY, Change, Decision, Kind, Situation, decide
from newsmap.history.imports import LONGEST_IMPORT, Stamp
from newsmap.news.fetching.fetcher import PageFetcher
from newsmap.news.fetching.moves import trace_moves
from newsmap_pipelines.clock import WINDOW, instant
from newsmap_pipelines.reasons import Reason

_BURST = 8  # So many new stories in one run are worth a request.


class ImportWatch:
    def __init__(self, fetcher: PageFetcher) -> None:
        self._fetcher, self._known, self._readings = fetcher, fetcher.known, fetcher.known.readings
        self._next_check = _BURST

    def check_if_due(self) -> Steps[None]:
        """During a run, so that it does not go on to read the whole archive."""
        if self._fetcher.new_stories >= self._next_check:
            self._next_check = 2 * self._fetcher.new_stories
            yield from self.check()

    def check(self) -> Steps[None]:
        known, readings = self._known, self._readings
        is_burst = self._fetcher.new_stories >= _BURST
        yield from trace_moves(self._fetcher, same_text=not is_burst)
        new = (known.registry[url] for url, page in self._fetcher.recorder.pages.items() if page.is_new)
        times = {story.url: story.claimed for story in new if story.claimed and known.is_fresh(story.url)}
        # A link that was there long before the time of its story is a sign too.
        linked = [
            when
            for url, when in times.items()
            if known.registry[url].first_seen < instant(when) - LONGEST_IMPORT
        ]
        signs = [*readings.redated.values(), *readings.later_in_feeds, *linked, *[*times.values()] * is_burst]
        recent = (
            when for when in signs if instant(when) > known.now - WINDOW and not readings.is_stamped(when)
        )
        for when, _ in Counter(recent).most_common(1):
            has_old = linked or any(
                known.registry[url].reason is Reason.TOO_OLD for url in self._restamped(when)
            )
            is_sound = yield from self._is_sound(
                when, Reason.TOO_OLD if has_old or not known.listed else Reason.LISTED
            )
            restamped = self._restamped(when)
            situation = Situation(len(restamped), is_sound=is_sound or len(restamped) < MANY)
            if decide(Change(Kind.STAMP), situation) is Decision.HOLD:
                readings.add_stamp(Stamp.of(restamped.values(), times.values(), known.now))

    def _is_sound(self, when: datetime | date, reason: Reason) -> Steps[bool]:
        """Whether a known story from before that time still has its date, and its page gives that."""
        known, pages = self._known, self._fetcher.recorder.pages
        condition = "counts_from < ? AND +reason = ? AND failures = 0 ORDER BY counts_from DESC LIMIT ?"
        for record in known.registry.select(condition, instant(when) - LONGEST_IMPORT, reason, 2 * MANY):
            yield from self._fetcher.fetch_unread([record.url])
            yield from trace_moves(self._fetcher, same_text=True)
            is_read = record.url in pages and pages[record.url].reason in (Reason.READY, None)
            if (
                is_read
                and record.url not in self._restamped(when)
                and not self._readings.is_dated_by_feed(record)
            ):
                return True
        return False

    def _restamped(self, when: datetime | date) -> dict[str, datetime | date]:
        redated = self._readings.redated.items()
        return {url: new for url, new in redated if abs(instant(new) - instant(when)) <= LONGEST_IMPORT}
