"""Time, and the news window. Everything that needs the time is handed a clock."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo

Clock = Callable[[], datetime]

WINDOW = timedelta(hours=48)
CLOCK_SKEW = timedelta(minutes=5)  # How far ahead of ours a site's clock may run.
SAME_TIME = timedelta(minutes=1)  # Many pages show no seconds, so times that are closer count as equal.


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
