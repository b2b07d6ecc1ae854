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
HOURLY = timedelta(minutes=58)  # Just under an hour, so that the twelfth run does not miss it by seconds.
# How often the other lists are read while one has shown every story. Editors may take over a page any day.
AUDIT_EVERY = {"feed": timedelta(minutes=88), "sitemap": timedelta(minutes=23), "page": timedelta(minutes=23)}
SITEMAP_AUDIT_EVERY = timedelta(hours=3)
RARELY = timedelta(hours=6)  # For the other pages in the menus, such as a section that is still empty.
RARELY_AT_ONCE = 3
FULL_READ_EVERY = timedelta(hours=6)  # For a story that was slipped in below the first page.
FULL_AUDIT_EVERY = timedelta(hours=24)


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


def is_full_read_due(record: ListRecord, now: datetime, *, is_audit: bool) -> bool:
    """Whether to read a list to the end of the window, however little its first page has changed."""
    return record.completed_at is None or now - record.completed_at >= (
        FULL_AUDIT_EVERY if is_audit else FULL_READ_EVERY
    )


def completed_at(record: ListRecord, now: datetime, *, in_full: bool, is_cut: bool) -> datetime | None:
    """A full reading that ended at a bad page is repeated on the next run, and then hourly."""
    if is_cut:
        return now - FULL_READ_EVERY + (HOURLY if in_full and record.completed_at else NEXT_RUN)
    return now if in_full else record.completed_at


def is_productive(record: ListRecord, now: datetime) -> bool:
    return record.found_news_at is not None and now - record.found_news_at < PRODUCTIVE_FOR


def lists_due(
    lists: list[ListRecord], now: datetime, trusted: ListRecord | None, last_run: datetime | None
) -> list[ListRecord]:
    """Which known lists to read in this run: all that matter or, beside a `trusted` one, some in turn."""

    def matters(record: ListRecord) -> bool:
        may_be_empty = trusted is None or trusted.kind != "feed"
        return is_productive(record, now) or (record.regular and (record.has_stories or may_be_empty))

    lists = sorted(lists, key=lambda each: each.read_at)
    main = list(filter(matters, lists))
    rarely = [each for each in lists if each.depth and not matters(each) and now - each.read_at >= RARELY]
    if trusted:
        every = AUDIT_EVERY[trusted.kind]
        # The trusted list says nothing for a section that it may leave out, or for a sitemap that knew more.
        own = [
            each
            for each in main
            if is_productive(each, now) and (each.kind == "sitemap" or not each.is_covered)
        ]
        pages = [each for each in main if each.kind != "sitemap" and each not in own]
        turn = int(len(pages) * ((now - (last_run or now)) / every))
        overdue = [each for each in pages[turn:] if not timedelta() <= now - each.read_at < every]
        main = own + pages[:turn] + overdue
    return main + rarely[:RARELY_AT_ONCE]
