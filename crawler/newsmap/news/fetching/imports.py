"""Noticing a bulk import: stories that are known to be older have the same new time as the unknown ones."""

from collections import Counter
from datetime import date, datetime

from newsmap.fetch.frontier import Steps
from newsmap.history.changes import MANY, Change, Decision, Kind, Situation, decide
from newsmap.history.imports import LONGEST_IMPORT, Stamp
from newsmap.news.fetching.fetcher import PageFetcher
from newsmap.news.fetching.moves import trace_moves
from newsmap_pipelines.clock import WINDOW, instant
from newsmap_pipelines.reasons import OF_A_STORY, Reason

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
        signs = [*readings.redated.values(), *(times.values() if is_burst else linked)]
        recent = (
            when for when in signs if instant(when) > known.now - WINDOW and not readings.is_stamped(when)
        )
        for when, _ in Counter(recent).most_common(1):
            has_old = linked or any(map(known.is_old, self._restamped(when)))
            # If the fresh stories have that time too, the older ones show whether all have.
            is_sound = not has_old and (yield from self._has_kept_its_date(instant(when), when))
            is_sound = is_sound or (yield from self._has_kept_its_date(known.now - WINDOW, when))
            restamped = self._restamped(when)
            if decide(Change(Kind.STAMP), Situation(len(restamped), is_sound=is_sound)) is Decision.HOLD:
                readings.add_stamp(Stamp.of(restamped.values(), times.values(), known.now))

    def _has_kept_its_date(self, before: datetime, when: datetime | date) -> Steps[bool]:
        """Whether one of the last stories from `before` then has. A feed dates only those that are in it."""
        known, pages, by_feed = self._known, self._fetcher.recorder.pages, self._readings.is_dated_by_feed
        condition = (
            "counts_from < ? AND +reason IN (?, ?, ?) AND failures = 0 ORDER BY counts_from DESC LIMIT ?"
        )
        for record in known.registry.select(condition, before - LONGEST_IMPORT, *OF_A_STORY, 2 * MANY):
            yield from self._fetcher.fetch_unread([record.url])
            yield from trace_moves(self._fetcher, same_text=True)
            restamped = self._restamped(when)
            is_read = record.url in pages and pages[record.url].reason in (Reason.READY, None)
            is_silent = by_feed(record) and any(by_feed(known.registry[url]) for url in restamped)
            if is_read and record.url not in restamped and not is_silent:
                return True
        return False

    def _restamped(self, when: datetime | date) -> dict[str, datetime | date]:
        redated = self._readings.redated.items()
        return {url: new for url, new in redated if abs(instant(new) - instant(when)) <= LONGEST_IMPORT}
