"""What a date in the evidence may mean, and how two of them compare."""

from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache

from newsmap_pipelines.clock import HIGHEST_OFFSET, LOWEST_OFFSET, SAME_TIME, day_of, parse_time

SAME_MINUTE, SAME_DAY, NEXT_DAY = 3, 2, 1

_QUARTER = timedelta(minutes=15)
_PART_HOURS = (-3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5)  # The offsets in use that are no whole hours.
_CACHE_AGE = timedelta(minutes=2)  # A clock on a cached page may be this far behind the request.


@lru_cache(maxsize=1024)
def meanings(value: str) -> tuple[datetime | date, ...]:
    return tuple(map(parse_time, value.split("|")))


def offset_between(local: datetime, instant: datetime) -> timezone | None:
    """The offset that makes a local time the same minute as `instant`, if some time zone has it."""
    difference = local.replace(tzinfo=UTC) - instant
    offset = round(difference / _QUARTER) * _QUARTER
    hours = offset / timedelta(hours=1)
    exists = LOWEST_OFFSET < offset <= HIGHEST_OFFSET and (hours.is_integer() or hours in _PART_HOURS)
    return timezone(offset) if exists and abs(difference - offset) < SAME_TIME else None


@lru_cache(maxsize=1024)
def closeness(value: str, other: str) -> int:
    """`SAME_MINUTE` in some time zone, `SAME_DAY`, `NEXT_DAY` if a time zone may explain that, or 0."""
    return max(_closeness(one, two) for one in meanings(value) for two in meanings(other))


def _closeness(one: datetime | date, two: datetime | date) -> int:
    times = [when for when in (one, two) if isinstance(when, datetime)]
    times.sort(key=lambda when: when.tzinfo is not None)
    if len(times) == 2:
        instant = times[1].replace(tzinfo=times[1].tzinfo or UTC)
        if (offset := offset_between(times[0], instant)) and (times[1].tzinfo or offset == UTC):
            return SAME_MINUTE
    days = abs(day_of(one) - day_of(two)).days
    return SAME_DAY if days == 0 else NEXT_DAY * (days == 1 and any(when.tzinfo for when in times))


def is_now(value: str, now: datetime) -> bool:
    """Whether a date may be that of the request itself, somewhere on earth."""
    when = min(meanings(value), key=lambda meaning: abs(day_of(meaning) - now.date()))
    if not isinstance(when, datetime):
        return (now + LOWEST_OFFSET).date() <= when <= (now + HIGHEST_OFFSET).date()
    gap = abs(when.replace(tzinfo=when.tzinfo or UTC) - now)
    if when.tzinfo:
        return gap < _CACHE_AGE
    return gap <= HIGHEST_OFFSET and (gap + _CACHE_AGE) % timedelta(minutes=30) < 2 * _CACHE_AGE
