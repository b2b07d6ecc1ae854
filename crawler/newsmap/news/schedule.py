"""When to read a page or a list again."""

from datetime import datetime, timedelta

from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.store.news import ListRecord

# With a run every five minutes, a change then shows within 15 minutes and within 3 hours.
SOONEST = timedelta(minutes=9)
LATEST = timedelta(hours=2, minutes=45)
FIRST_HOUR = timedelta(hours=1)
NEXT_RUN = timedelta(minutes=4)

PROMPT_RETRIES = 3  # On the very next runs. Most failures have passed by then.
MOST_RETRIES = 30  # About three days of them.
PRODUCTIVE_FOR = timedelta(days=3)  # A list that showed a story first is read on every run for so long.
EVERY_RUN = 9  # Other section pages fill the lists of every run up to this number.
HOURLY = timedelta(minutes=58)  # Just under an hour, so that the twelfth run does not miss it by seconds.
HOURLY_AT_ONCE = 15
RARELY = timedelta(hours=6)  # For the other pages in the menus, such as a section that is still empty.
RARELY_AT_ONCE = 3
FULL_READ_EVERY = timedelta(hours=6)  # For a story that was slipped in below the first page.


def recheck_at(now: datetime, published: datetime, *, day_only: bool) -> datetime | None:
    """When to read a story again, more rarely as it ages, or None once it is out of the window."""
    age = now - published
    if age > WINDOW:
        return None
    if age < timedelta(0):
        return now + min(-age, LATEST)
    if day_only:  # It may be in its first hour at any time of that day.
        age -= timedelta(days=1)
    return now + (SOONEST if age < FIRST_HOUR else min(age / 2, LATEST))


def second_look_at(now: datetime, since: datetime) -> datetime:
    """When to read a fresh story that has been out of the sitemap `since` then. The cause may soon pass."""
    return now if now - since < FIRST_HOUR else now + min((now - since) / 2, LATEST)


def watch_at(now: datetime, first_seen: datetime) -> datetime | None:
    """When to see whether a missing or unreadable page has become a story."""
    age = now - first_seen
    return now + min(max(age / 2, NEXT_RUN), LATEST) if age < WINDOW else None


def retry_at(now: datetime, failures: int) -> datetime | None:
    """When to try a failed page again: on the next runs, then more rarely, and after some days never."""
    if failures <= PROMPT_RETRIES:
        return now
    wait = min(SOONEST * 2 ** (failures - PROMPT_RETRIES - 1), LATEST) if failures < MOST_RETRIES else None
    return now + wait if wait else None


def is_full_read_due(record: ListRecord, now: datetime) -> bool:
    """Whether to read a list to the end of the window, however little its first page has changed."""
    return record.completed_at is None or now - record.completed_at >= FULL_READ_EVERY


def completed_at(record: ListRecord, now: datetime, *, in_full: bool, is_cut: bool) -> datetime | None:
    """A full reading that ended at a bad page is repeated on the next run, and then hourly."""
    if is_cut:
        return now - FULL_READ_EVERY + (HOURLY if in_full and record.completed_at else NEXT_RUN)
    return now if in_full else record.completed_at


def lists_due(lists: list[ListRecord], now: datetime, *, all_sections: bool) -> list[ListRecord]:
    """Which known lists to read in this run. Of the regular ones, those that come first are preferred."""
    productive = [each for each in lists if each.found_news_at and now - each.found_news_at < PRODUCTIVE_FOR]
    regular = [each for each in lists if each.regular and each not in productive]
    has_pages = any(each.kind == "page" and each.regular for each in lists)
    room = EVERY_RUN - sum(each.kind == "page" and each.regular for each in productive)
    fill = [each for each in regular if each.kind == "page" or not has_pages][
        : None if all_sections and has_pages else max(room, 0)
    ]
    hourly = [each for each in regular if each not in fill and now - each.read_at >= HOURLY]
    rarely = [each for each in lists if each.depth and not each.regular and now - each.read_at >= RARELY]
    return [
        *productive,
        *fill,
        *_longest_waiting(hourly, HOURLY_AT_ONCE),
        *_longest_waiting(rarely, RARELY_AT_ONCE),
    ]


def _longest_waiting(lists: list[ListRecord], count: int) -> list[ListRecord]:
    return sorted(lists, key=lambda each: each.read_at)[:count]
