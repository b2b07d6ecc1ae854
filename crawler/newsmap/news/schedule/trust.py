"""Which list has proved to show every story. While one has, the others are read only now and then."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import takewhile

from newsmap.history.known_pages import KnownPages
from newsmap_pipelines.clock import CLOCK_SKEW
from newsmap_pipelines.reasons import OF_A_STORY
from newsmap_pipelines.store.news import ListRecord, PageRecord, link_digest

PROOF = 8  # A list must show so many of the latest stories without a gap.
DISTRUST_FOR = timedelta(days=3)  # After it has missed one.
_LATEST = 200  # Stories to compare with. A list that shows so many in a row needs no more proof.
_PINNED = 1  # A list may keep an earlier story on top.


def complete_lists(lists: Iterable[ListRecord], known: KnownPages) -> list[ListRecord]:
    """Those that had shown every story before this run."""
    stories = known.registry.select(
        "counts_from <= ? AND +reason IN (?, ?, ?) AND canonical IS NULL ORDER BY counts_from DESC LIMIT ?",
        *(known.now + CLOCK_SKEW, *OF_A_STORY, _LATEST),
    )
    return [record for record in lists if _is_complete(record, stories, known)]


def _is_complete(record: ListRecord, stories: Sequence[PageRecord], known: KnownPages) -> bool:
    """Whether it shows the latest `stories`, and none of the fresh ones below a gap."""
    if record.missed_at and known.now - record.missed_at < DISTRUST_FOR:
        return False
    shown = record.shown()
    # Stories with a date alone have no order within their day.
    ordered = sorted(
        stories, key=lambda each: (each.counts_from, link_digest(each.url) in shown), reverse=True
    )
    run = len(list(takewhile(lambda each: link_digest(each.url) in shown, ordered)))
    below = sum(link_digest(each.url) in shown and known.is_fresh(each.url) for each in ordered[run:])
    return run >= PROOF and below <= _PINNED


def has_missed(record: ListRecord, found: Iterable[str]) -> bool:
    """Whether it lacks one of the stories that this run has found."""
    shown = record.shown()
    return any(link_digest(url) not in shown for url in found)
