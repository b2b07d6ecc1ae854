"""Choosing the publication time among a page's dates, with what the site and its feed add."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

from newsmap.extract.dates.zones import in_zone, offset_between
from newsmap.extract.evidence import Candidate

RELATIVE = "relative time"  # The rule that is right only to the hour, and so yields to a feed.


class Published(NamedTuple):
    when: datetime | date | None = None
    rule: str = ""
    zone_missing: bool = False
    possible: tuple[date, ...] = ()


def meanings(value: str) -> list[datetime | date]:
    """What a date in `Evidence` may mean."""
    return [(datetime if "T" in each else date).fromisoformat(each) for each in value.split("|")]


def day_of(when: datetime | date) -> date:
    return when.date() if isinstance(when, datetime) else when


def choose(
    dates: Sequence[Candidate], zone: tzinfo | None, day_first: bool | None, feed_time: datetime | None
) -> Published:
    """The first date that is certain, made more precise by any later one that agrees with it."""
    found = [(rule, meanings(value)) for rule, value in dates]
    if feed_time:
        found.append(("feed", [feed_time]))
        found.sort(key=lambda each: each[0] == RELATIVE)
    if not found:
        return Published()
    days = {day_of(options[0]) for _, options in found if len(options) == 1}
    certain = [(rule, when) for rule, options in found if (when := _one_of(options, days, day_first))]
    if _one_of(found[0][1], days, day_first) is None:
        return Published(possible=tuple(map(day_of, found[0][1])))
    rule, when = certain[0]
    if not isinstance(when, datetime):
        rule, when = next((each for each in certain if _falls_on(each[1], when, zone)), certain[0])
    if not isinstance(when, datetime):
        return Published(when, rule)
    if when.tzinfo:
        rule, when = next((each for each in certain if _is_local_form(each[1], when)), (rule, when))
        return Published(when, rule)
    if placed := next(_placed(when, [other for _, other in certain], zone), None):
        return Published(placed, rule)
    return Published(when.date(), rule, zone_missing=True)


def _one_of(
    options: list[datetime | date], days: set[date], day_first: bool | None
) -> datetime | date | None:
    confirmed = [each for each in options if day_of(each) in days]
    if len(confirmed) == 1:
        return confirmed[0]
    return None if day_first is None else options[0 if day_first else 1]


def _falls_on(when: datetime | date, day: date, zone: tzinfo | None) -> bool:
    if not isinstance(when, datetime):
        return False
    return (when.astimezone(zone) if zone and when.utcoffset() == timedelta() else when).date() == day


def _is_local_form(other: datetime | date, when: datetime) -> bool:
    """Whether `other` is the UTC time `when` with the site's offset, or the local time that it mislabels."""
    if when.utcoffset() or not isinstance(other, datetime) or not other.utcoffset():
        return False
    return when in (other, other.replace(tzinfo=UTC))


def _placed(local: datetime, others: list[datetime | date], zone: tzinfo | None) -> Iterator[datetime]:
    """`local` with an offset: from the same moment given elsewhere with one, or from `zone`."""
    for other in others:
        if isinstance(other, datetime) and other.tzinfo and (offset := offset_between(local, other)):
            yield local.replace(tzinfo=offset)
    if placed := in_zone(local, zone):
        yield placed


def local_times(dates: Sequence[Candidate], feed_time: datetime | None) -> list[datetime]:
    """The page's time with the site's own offset, if it shows one. UTC alone says nothing of the site."""
    times = [each for _, value in dates for each in meanings(value) if isinstance(each, datetime)]
    zoned = [each for each in (*times, feed_time) if each and each.tzinfo]
    paired = [placed for each in times if not each.tzinfo for placed in _placed(each, list(zoned), None)]
    return (paired[-1:] + [each for each in zoned if each.utcoffset()])[:1]


def instant_of(value: str | None, zone: tzinfo | None, *, whole_days: bool = False) -> datetime | None:
    """A date in `Evidence` as an instant, if it is one. With `whole_days`, a day stands for its start."""
    when = meanings(value)[0] if value and "|" not in value else None
    if when and whole_days and not isinstance(when, datetime):
        return datetime(when.year, when.month, when.day, tzinfo=UTC)
    if not isinstance(when, datetime):
        return None
    return when if when.tzinfo else in_zone(when, zone or (UTC if whole_days else None))
