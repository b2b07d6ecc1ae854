"""Date archives. They are read last, and only where they may show a story that nothing else has."""

from datetime import date, timedelta

from newsmap.discovery.url_patterns import calendar_span
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive import ArchiveStore
from newsmap_pipelines.store.archive.pages import Priority, QueuedPage

LONGEST_PAUSE = timedelta(days=2 * 365)  # A calendar is followed so far back beyond the oldest known story.
PROOF = 5  # So many day archives without a new story show that the lists have them all.
SPOT_CHECK = 25  # From then on, one in so many is still fetched.


class Calendars:
    def __init__(self, store: ArchiveStore, today: date) -> None:
        self._store, self._tallies, self._today = store, store.tallies, today
        self._oldest = store.readings.oldest_day()

    def may_skip(self, page: QueuedPage) -> bool:
        if page.priority != Priority.CALENDAR or (span := calendar_span(page.url)) is None:
            return False
        first, last = span
        is_early = self._oldest is not None and last < self._oldest - LONGEST_PAUSE
        if is_early or first > self._today + timedelta(days=1):
            self._tallies.add("calendar", "skipped")
            return True
        if (
            first != last
            or self._tallies.get("calendar", "new stories")
            or not self._tallies.get("day", str(first))
        ):
            return False
        self._tallies.add("calendar", "known days")
        count = self._tallies.get("calendar", "known days")
        if is_skipped := count > PROOF and count % SPOT_CHECK != 0:
            self._tallies.add("calendar", "skipped")
        return is_skipped

    def learn(self, page: QueuedPage, day: date | None) -> None:
        """Take a new story. It may show that some skipped pages are worth a request after all."""
        is_oldest = day is not None and day < (self._oldest or date.max)
        self._oldest = day if is_oldest else self._oldest
        spans = filter(None, map(calendar_span, (page.url, page.referrer or "")))
        if is_from_day := any(first == last for first, last in spans):
            self._tallies.add("calendar", "new stories")
        if day:
            self._tallies.add("day", str(day))
        if (is_oldest or is_from_day) and self._tallies.get("calendar", "skipped"):
            self._tallies.reset("calendar", "skipped")
            self._store.pages.requeue_all([Reason.TRAP])
