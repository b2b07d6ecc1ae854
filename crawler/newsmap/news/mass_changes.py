"""Changes that many stories show at once. Those are a wall or a slip more often than an editor's work."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from newsmap.evidence.titles import is_same_title, key
from newsmap.extract import Evidence
from newsmap_pipelines.clock import HIGHEST_OFFSET
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import is_same_site, origin
from newsmap_pipelines.window import outside_window

MANY = 3  # One story that is left out is an editor's choice, and two may be chance.
_QUARTER = timedelta(minutes=15)


class Change(NamedTuple):
    what: str
    """In words that follow "stories"."""
    may_last: bool = False
    """Whether it can be right for many stories, and so wins if it lasts."""
    shift: timedelta | None = None


def change_of(
    old: PageRecord,
    new: PageRecord,
    page: Evidence | None,
    shown: str | None,
    claimed: datetime | date | None,
) -> Change | None:
    """What has happened to a listed story, unless it is plainly a correction.

    `shown` is the heading that its page now has, and `claimed` the date.
    """
    if new.reason is Reason.NOINDEX:
        return Change("say noindex", may_last=True)
    if new.reason is Reason.REDIRECT:
        return Change(f"redirect to {new.detail.partition('?')[0]}")
    if new.canonical and not is_same_site(new.canonical, new.url):
        return Change(f"name {origin(new.canonical)} as their original", may_last=True)
    if _has_turned_old(old, new):
        return Change("show an old date", may_last=True)
    if page is None or not shown or not old.headline or new.reason is not Reason.READY:
        return None
    if any(is_same_title(key(text.value), key(old.headline)) for text in page.headlines if text.is_shown):
        return None
    is_correction = key(shown) in key(page.title) and claimed == old.published
    return None if is_correction else new_heading(shown)


def _has_turned_old(old: PageRecord, new: PageRecord) -> bool:
    if not (old.counts_from and new.counts_from and new.fetched_at):
        return False
    return new.counts_from < old.counts_from - HIGHEST_OFFSET and bool(outside_window(new, new.fetched_at))


def new_heading(text: str | None) -> Change:
    return Change(f"show “{text}” in place of their headline")


def shift_of(first: object, claimed: object) -> Change | None:
    """A time that has moved as it does when a site mends its time zone."""
    if isinstance(first, datetime) and isinstance(claimed, datetime):
        shift = claimed - first
        if shift and not shift % _QUARTER and abs(shift) <= HIGHEST_OFFSET:
            return Change(f"have moved by {shift}", may_last=True, shift=shift)
    return None


def grouped(changes: Iterable[tuple[str, Change]]) -> dict[Change, list[str]]:
    groups = defaultdict(list)
    for url, change in changes:
        groups[change].append(url)
    return groups
