"""The site's clock: dates that only show the time of the request, and local times that are labelled UTC."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from newsmap.site_model.date_slots import mentioned_date
from newsmap.site_model.evidence import Trait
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
    if all(is_now(value, now) for _, value, now in shown):
        is_exact = all(_is_same_second(value, now) for _, value, now in shown)
        return is_exact or any(_is_no_new_story(page, value, shared_headings) for page, value, _ in shown)
    # A clock that has stopped, such as the day of the site's last build.
    is_stopped = most(len(shown), pages) and len({value for _, value, _ in shown}) == 1
    return is_stopped and any(page.is_surely_no_story for page, _, _ in shown)


def _is_no_new_story(page: SamplePage, value: str, shared_headings: Collection[str]) -> bool:
    others = [*(each.value for each in page.evidence.dates), mentioned_date(page) or value]
    if any(each.value in shared_headings for each in page.evidence.headlines[:1]):
        others += page.outline.dates.values()  # Its rules have looked for a date beside the masthead.
    is_older = any(not closeness(value, other) and other < value for other in others)
    return is_older or page.is_surely_no_story


def _is_same_second(value: str, now: datetime) -> bool:
    when = meanings(value)[0]
    return isinstance(when, datetime) and when.tzinfo is not None and abs(when - now) < _SAME_SECOND


def has_false_utc(stories: Sequence[SamplePage]) -> bool:
    """Whether pages say UTC for times that differ from the feed's by the offset of some time zone."""
    offsets = []
    for page in stories:
        feed_time, now = page.mentions.feed_time, page.evidence.fetched_at
        stated = next((meanings(each.value)[0] for each in page.evidence.dates), None)
        if feed_time and now and isinstance(stated, datetime) and stated.utcoffset() == timedelta():
            if feed_time > now + CLOCK_SKEW >= stated:
                return False  # The feed's label is the false one.
            offsets.append(offset_between(stated.replace(tzinfo=None), feed_time))
    shifted = [each for each in offsets if each and each != UTC]
    return (
        len(shifted) >= 2 and most(len(shifted), len(offsets)) and len(set(shifted)) <= 2
    )  # With summer time.
