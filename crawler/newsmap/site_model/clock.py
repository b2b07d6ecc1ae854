"""The site's clock: dates that only show the time of the request, and local times that are labelled UTC."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from newsmap.site_model.date_slots import mentioned_date
from newsmap.site_model.evidence import Candidate, Rule, Trait
from newsmap.site_model.sample import SEVERAL, SamplePage, most
from newsmap.site_model.time_zones import HIGHEST_OFFSET, LOWEST_OFFSET, closeness, meanings, offset_between
from newsmap_pipelines.clock import CLOCK_SKEW, day_of

_CACHE_AGE = timedelta(minutes=2)  # A clock on a cached page may be this far behind the request.
_SAME_SECOND = timedelta(seconds=1.5)  # Pages round down, and the response takes a moment.


def is_now(value: str, now: datetime) -> bool:
    """Whether a date may be that of the request itself, as in a masthead."""
    when = min(meanings(value), key=lambda each: abs(day_of(each) - now.date()))
    if not isinstance(when, datetime):
        return (now + LOWEST_OFFSET).date() <= when <= (now + HIGHEST_OFFSET).date()  # Somewhere on earth.
    gap = abs(when.replace(tzinfo=when.tzinfo or UTC) - now)
    if when.tzinfo:
        return gap < _CACHE_AGE
    return gap <= HIGHEST_OFFSET and (gap + _CACHE_AGE) % timedelta(minutes=30) < 2 * _CACHE_AGE


def learn_clocks(pages: Sequence[SamplePage], shared_headings: Collection[str]) -> tuple[str, ...]:
    """The slots and the metadata that follow the clock.

    On a busy site all stories may be today's. So one of the pages must be known to be no new story.
    """
    sources = defaultdict(list)
    for page in pages:
        stated = (each for each in page.evidence.dates if not each.has(Trait.INFERRED | Trait.CONFIGURED))
        for source, value in (*page.outline.dates.items(), *stated):
            if now := page.evidence.fetched_at:
                sources[source].append((page, value, now))
    return tuple(
        source for source, shown in sorted(sources.items()) if _is_clock(shown, len(pages), shared_headings)
    )


def _is_clock(
    shown: list[tuple[SamplePage, str, datetime]], pages: int, shared_headings: Collection[str]
) -> bool:
    if len(shown) < SEVERAL:
        return False
    is_on_home = any(page.is_home and not page.repeats_date(value) for page, value, _ in shown)
    following = [(page, value, now) for page, value, now in shown if is_now(value, now)]
    # A cache may hold a time for some minutes. An older day is a story's.
    if len(following) == len(shown) or most(sum("T" in value for _, value, _ in following), len(shown)):
        is_exact = most(sum(_is_same_second(value, now) for _, value, now in shown), len(shown))
        return (
            (is_exact and not _are_scheduled({value for _, value, _ in following}))
            or is_on_home
            or sum(_is_older(page, value, shared_headings) for page, value, _ in following) >= 2
        )
    # A clock that has stopped, such as the day of the site's last build.
    return is_on_home and most(len(shown), pages) and len({value for _, value, _ in shown}) == 1


def _is_older(page: SamplePage, value: str, shared_headings: Collection[str]) -> bool:
    """Whether something else dates the page earlier. A dateline or a URL may be that of a draft."""
    dates = [each for each in page.evidence.dates if each.rule not in (Rule.DATELINE, Rule.URL_DATE)]
    is_byline = Candidate(Rule.BYLINE, value) in dates  # Then the other visible dates may be an event's.
    others = [each.value for each in dates if not (is_byline and each.has(Trait.INFERRED))]
    if any(each.value in shared_headings for each in page.evidence.headlines[:1]):
        others += page.outline.dates.values()  # Its rules have looked for a date beside the masthead.
    return any(
        not closeness(value, other) and other < value for other in (*others, mentioned_date(page) or value)
    )


def _is_same_second(value: str, now: datetime) -> bool:
    when = meanings(value)[0]
    return isinstance(when, datetime) and when.tzinfo is not None and abs(when - now) < _SAME_SECOND


def _are_scheduled(values: Collection[str]) -> bool:
    """A CMS publishes on the minute, and cron starts on the minute, so those agree without being a clock."""
    times = [when for when, *_ in map(meanings, values) if isinstance(when, datetime)]
    return len(times) >= SEVERAL and not any(each.second for each in times)


def has_false_utc(stories: Sequence[SamplePage]) -> bool:
    """Whether pages say UTC for times that differ from the feed's by the offset of some time zone."""
    offsets = []
    for page in stories:
        feed_time, now = page.mentions.feed_time, page.evidence.fetched_at
        stated = next((meanings(each.value)[0] for each in page.evidence.dates), None)
        if feed_time and now and isinstance(stated, datetime) and stated.utcoffset() == timedelta():
            shows_feeds_time = f"{feed_time.hour % 12}:{feed_time:%M}" in page.outline.times and (
                feed_time - stated
            ) % timedelta(hours=12)
            if not feed_time.utcoffset() and (shows_feeds_time or feed_time > now + CLOCK_SKEW >= stated):
                return False  # The feed's label is the false one.
            offsets.append(offset_between(stated.replace(tzinfo=None), feed_time))
    shifted = [each for each in offsets if each and each != UTC]
    is_one_zone = len(set(shifted)) <= 2  # Summer time gives a second offset.
    return len(shifted) >= 2 and most(len(shifted), len(offsets)) and is_one_zone
