"""Time, and the news window. Everything that needs the time is handed a clock."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from email.utils import parsedate_to_datetime

Clock = Callable[[], datetime]

WINDOW = timedelta(hours=48)
CLOCK_SKEW = timedelta(minutes=5)  # How far ahead of ours a site's clock may run.
HOURLY = timedelta(minutes=58)  # So that an hourly task is not put off by a run that starts early.
SAME_TIME = timedelta(minutes=1)  # Many pages show no seconds, so times that are closer count as equal.
LOWEST_OFFSET, HIGHEST_OFFSET = timedelta(hours=-12), timedelta(hours=14)

_CACHED_DATE = timedelta(hours=1)  # A cache may repeat a `Date` header for so long, and give no `Age`.
_RESPONSES = 2  # robots.txt and the home page. The later date counts, as one of them may be from a cache.


class RunClock:
    """The machine's clock, set by the server's if they differ. So a wrong clock expires no story."""

    def __init__(self, machine: Clock) -> None:
        self.machine = machine
        self.offset = timedelta()
        """What is added to the machine's time."""
        self.difference = timedelta()
        """How far the server is ahead of this machine, if that is much."""
        self.last_run: datetime | None = None
        self._seen: list[timedelta] = []

    def __call__(self) -> datetime:
        return self.machine() + self.offset

    def observe(self, headers: Mapping[str, str]) -> None:
        """Take the server's time from a response. Of two clocks, the one that has jumped is wrong."""
        if len(self._seen) >= _RESPONSES:
            return
        with suppress(ValueError, OverflowError):
            sent, now = parsedate_to_datetime(headers.get("date", "")), self.machine()
            ahead = sent.replace(tzinfo=sent.tzinfo or UTC) - now
            # A cache either keeps the date and gives the age, or writes a new date.
            age = timedelta(seconds=int(headers.get("age") or 0))
            self._seen.append(min(ahead + age, timedelta()) if ahead < timedelta() else ahead)
            latest = max(self._seen)
            self.difference = timedelta() if -_CACHED_DATE < latest <= CLOCK_SKEW else latest
            self.offset = timedelta() if self._has_server_jumped(now) else self.difference

    def _has_server_jumped(self, now: datetime) -> bool:
        if self.last_run is None or now < self.last_run - CLOCK_SKEW:
            return False
        return self.difference > timedelta() or now + self.difference < self.last_run - CLOCK_SKEW


def system_clock() -> datetime:
    return datetime.now(UTC)


def instant(when: datetime | date, zone: tzinfo | None = None) -> datetime:
    """The moment in UTC from which `when` counts: for a date alone, the start of that day in `zone`."""
    if not isinstance(when, datetime):
        when = datetime.combine(when, time.min, zone or UTC)
    return when.astimezone(UTC)


def day_of(when: datetime | date) -> date:
    return when.date() if isinstance(when, datetime) else when


def parse_time(text: str) -> datetime | date:
    """A time or a date alone, from ISO 8601."""
    return (datetime if len(text) > len("2030-03-10") else date).fromisoformat(text)
