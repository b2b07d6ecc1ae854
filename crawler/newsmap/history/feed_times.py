"""A story's time by its feeds. A feed that moves all of its times at once has changed its time zone."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from newsmap.evidence.mentions import FeedTime, Mentions
from newsmap.history.changes import Change, Decision, Kind, Situation, decide
from newsmap.history.first_date import Claim, first_date, has_todays_offset, is_zone_mended, zone_shift
from newsmap_pipelines.clock import SAME_TIME
from newsmap_pipelines.store.meta import Key, StateMeta

_PERIODS_KEPT = 50
_HELD_FOR = timedelta(hours=1)  # A feed that has not confirmed its change by then is gone.


@dataclass
class _Period:
    """A span of time in which a feed had one time zone."""

    began: datetime
    shift: timedelta
    """How far its times are from those that the feed gave at first."""
    is_accepted: bool
    entries: int = 0
    """How many the feed had when it began."""
    is_mislabelled: bool = False
    """Whether the same clock times have lost their offset. That is an error, however long it lasts."""


_PERIODS = Key[dict[str, list[_Period]]]("feed periods", {})
_AT_FIRST = _Period(datetime.min.replace(tzinfo=UTC), timedelta(), is_accepted=True)


class FeedTimes:
    def __init__(self, meta: StateMeta) -> None:
        self._meta, self._periods = meta, meta[_PERIODS]

    def observe(
        self, feed: str, said: Mapping[str, FeedTime], before: Mapping[str, Mentions]
    ) -> Iterator[tuple[str, FeedTime, bool]]:
        """What is new in a response of `feed`, by story, and whether that is a later time for the story."""
        own = {url: [time for time in before[url].feed_times if time.feed == feed] for url in said}
        said = {
            url: new
            for url, new in said.items()
            if not (own[url] and has_todays_offset(own[url][-1].when, Claim(new.when, new.at)))
        }
        pairs = [(own[url][-1], new) for url, new in said.items() if own[url]]
        self._note_shift(feed, pairs, len(said))
        for url, new in said.items():
            last = own[url][-1] if own[url] else None
            moved = self._as_at_first(new) - self._as_at_first(last) if last else timedelta()
            if last is None or moved or new.when.utcoffset() != last.when.utcoffset():
                is_a_clock = all(own and abs(own.at - own.when) < SAME_TIME for own in (last, new))
                yield url, new, moved > timedelta() and not is_a_clock

    def confirm(self, feed: str, now: datetime) -> None:
        """Note that `feed` still has the times of its last response."""
        period = self._period(feed, now)
        if shift := period.shift - self._accepted(feed):
            situation = Situation(period.entries, is_sound=False, lasted=now - period.began)
            change = shift_by(shift)._replace(may_last=not period.is_mislabelled)
            period.is_accepted = decide(change, situation) is Decision.ACCEPT
            self._meta[_PERIODS] = self._periods

    def held(self, now: datetime) -> dict[str, Change]:
        """The feeds that have lately changed to a time zone that is not accepted."""
        recent = {feed: own[-1] for feed, own in self._periods.items() if now - own[-1].began < _HELD_FOR}
        shifts = {feed: period.shift - self._accepted(feed) for feed, period in recent.items()}
        return {feed: shift_by(shift) for feed, shift in shifts.items() if shift}

    def applied_to(self, mentions: Mentions, first_seen: datetime) -> Mentions:
        """`mentions` with the first time that its feeds have given, each in its accepted time zone."""
        claims: dict[tuple[str, bool], list[Claim]] = {}
        for time in mentions.feed_times:
            error = self._period(time.feed, time.at).shift - self._accepted(time.feed)
            own = claims.setdefault((time.feed, time.is_update), [])
            when = (time.when - error).astimezone(UTC) if error else time.when
            if not (error and own and own[-1].when == when):  # The earlier one has the site's offset.
                own.append(Claim(when, time.at))
        firsts = [
            (is_update, first_date(claims[feed, is_update], first_seen, None))
            for feed, is_update in sorted(claims)
        ]
        earliest = {
            "feed_updated" if is_update else "feed_time": min(
                when for kind, when in firsts if kind == is_update
            )
            for is_update, _ in firsts
        }
        return mentions.model_copy(update=earliest) if earliest else mentions

    def _note_shift(self, feed: str, pairs: list[tuple[FeedTime, FeedTime]], entries: int) -> None:
        """Begin a period if most known entries have moved alike. One alone must keep its clock time."""
        shifts = [zone_shift(self._as_at_first(old), self._as_at_first(new)) for old, new in pairs]
        for shift, count in Counter(shifts).most_common(1):
            old, new = pairs[shifts.index(shift)]
            is_relabelled = old.when.time() == new.when.time()
            # Entries that all have one time have that of the request, or of an import.
            if (
                shift
                and count * 2 > len(pairs)
                and (is_relabelled or len({own.when for _, own in pairs}) > 1)
            ):
                periods = self._periods.setdefault(feed, [])
                shift += self._period(feed, new.at).shift
                was_accepted = any(own.shift == shift and own.is_accepted for own in (_AT_FIRST, *periods))
                is_mislabelled = is_relabelled and is_zone_mended(new.when, old.when)
                is_sure = is_zone_mended(old.when, new.when) or (was_accepted and not is_mislabelled)
                periods.append(_Period(new.at, shift, is_sure, entries, is_mislabelled))
                del periods[:-_PERIODS_KEPT]
                self._meta[_PERIODS] = self._periods

    def _as_at_first(self, time: FeedTime) -> datetime:
        return time.when - self._period(time.feed, time.at).shift

    def _period(self, feed: str, at: datetime) -> _Period:
        return next((own for own in reversed(self._periods.get(feed, ())) if own.began <= at), _AT_FIRST)

    def _accepted(self, feed: str) -> timedelta:
        accepted = (period for period in reversed(self._periods.get(feed, ())) if period.is_accepted)
        return next(accepted, _AT_FIRST).shift


def shift_by(shift: timedelta, *, is_sure: bool = False) -> Change:
    return Change(Kind.SHIFT, f"{shift / timedelta(hours=1):+g} hours", is_sure=is_sure)
