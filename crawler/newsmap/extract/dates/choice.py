"""Choosing the publication time among a page's dates, with what the site and its feed add."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

from newsmap.site_model.evidence import Candidate, Trait
from newsmap.site_model.time_zones import HIGHEST_OFFSET, LOWEST_OFFSET, in_zone, meanings, with_offsets
from newsmap_pipelines.clock import SAME_TIME, day_of


class Published(NamedTuple):
    when: datetime | date | None = None
    label: str = ""
    zone_missing: bool = False
    possible: tuple[date, ...] = ()


def choose(
    dates: Sequence[Candidate], zone: tzinfo | None, day_first: bool | None, feed_time: datetime | None
) -> Published:
    """The first date that is certain, made more precise by any later one that agrees with it."""
    if feed_time:
        dates = [*dates, Candidate("feed", feed_time.isoformat())]
        dates.sort(key=lambda each: each.has(Trait.APPROXIMATE))
    found = [(each.label, meanings(each.value)) for each in dates]
    if not found:
        return Published()
    days = {day_of(options[0]) for _, options in found if len(options) == 1}
    certain = [(label, when) for label, options in found if (when := _one_of(options, days, day_first))]
    if _one_of(found[0][1], days, day_first) is None:
        return Published(possible=tuple(map(day_of, found[0][1])))
    label, when = certain[0]
    if not isinstance(when, datetime):
        precise = [each for each in certain if _falls_on(each[1], when, zone)]
        if feed_time and not zone and _may_fall_on(feed_time, when):
            precise.append(("feed", feed_time))
        label, when = (precise or certain)[0]
    if not isinstance(when, datetime):
        return Published(when, label)
    if when.tzinfo:
        label, when = next((each for each in certain if _is_local_form(each[1], when)), (label, when))
        return Published(when, label)
    if placed := next(with_offsets(when, [other for _, other in certain], zone), None):
        return Published(placed, label)
    return Published(when.date(), label, zone_missing=True)


def relabelled(
    feed_time: datetime | None, dates: Sequence[Candidate], zone: tzinfo | None
) -> datetime | None:
    """A feed that has the page's local time may have any label on it, so the user's `zone` is better."""
    if feed_time is None or zone is None:
        return feed_time
    local = feed_time.replace(tzinfo=None)
    shown = (
        each
        for _, value in dates
        for each in meanings(value)
        if isinstance(each, datetime) and not each.tzinfo
    )
    return in_zone(local, zone) if any(abs(each - local) < SAME_TIME for each in shown) else feed_time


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


def _may_fall_on(when: datetime, day: date) -> bool:
    """Whether a time in UTC is on that day in some time zone."""
    return not when.utcoffset() and (when + LOWEST_OFFSET).date() <= day <= (when + HIGHEST_OFFSET).date()


def _is_local_form(other: datetime | date, when: datetime) -> bool:
    """Whether `other` is the UTC time `when` with the site's offset, or the local time that it mislabels."""
    if when.utcoffset() or not isinstance(other, datetime) or not other.utcoffset():
        return False
    return when in (other, other.replace(tzinfo=UTC))


def instant_of(value: str | None, zone: tzinfo | None, *, whole_days: bool = False) -> datetime | None:
    """A date in `Evidence` as an instant, if it is one. With `whole_days`, a day stands for its start."""
    when = meanings(value)[0] if value and "|" not in value else None
    if when and whole_days and not isinstance(when, datetime):
        return datetime(when.year, when.month, when.day, tzinfo=UTC)
    if not isinstance(when, datetime):
        return None
    return when if when.tzinfo else in_zone(when, zone or (UTC if whole_days else None))
