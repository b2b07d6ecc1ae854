"""Noticing a page cache that hides new stories, although newsmap asks it to revalidate."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from w3lib.url import add_or_replace_parameter

from newsmap.discovery.responses import PageResult
from newsmap.fetch.frontier import Steps
from newsmap.fetch.redirects import fetch
from newsmap.fetch.requests import FetchRequest
from newsmap.news.fetcher import BATCH, PageFetcher
from newsmap.news.processor import RecordedPage
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.wording import duration

STALE = timedelta(minutes=30)  # A story that is hidden for longer has missed its moment.
_QUIET = timedelta(hours=1)  # Some caches give no `Age`, and show only in a long lack of news.
_CURRENT_AT = Key[datetime | None]("lists current at", None)


def stale_lists(fetcher: PageFetcher, home: RecordedPage) -> Steps[list[Message]]:
    """Some caches are emptied with each new story. So the oldest list is compared with an uncached copy."""
    known, meta = fetcher.known, fetcher.known.store.meta
    oldest = max([home, *filter(None, [fetcher.processor.oldest_list])], key=lambda page: page.age)
    if fetcher.new_stories or (current_at := meta[_CURRENT_AT]) is None:
        meta[_CURRENT_AT] = current_at = known.now
    if oldest.age < STALE and known.now - current_at < _QUIET:
        return []
    url = add_or_replace_parameter(oldest.url, "newsmap", f"{known.now:%d%H%M%S}")
    [uncached] = map(fetcher.parser.parse, (yield from fetch([FetchRequest(url, revalidate=True)])))
    if not (hidden := (yield from _hidden_stories(_urls(uncached), oldest, fetcher))):
        meta[_CURRENT_AT] = known.now
    if hidden and (oldest.age >= STALE or min(hidden) < known.now - STALE):
        return [_message(Severity.ATTENTION, oldest)]
    is_unknown = oldest.age >= STALE and (uncached.age >= STALE or not _urls(uncached))
    return [_message(Severity.NOTE, oldest)] if is_unknown else []


def _urls(page: PageResult) -> Sequence[str]:
    return [each.url for each in page.source.entries] if page.source else page.links.urls


def _hidden_stories(
    uncached: Sequence[str], cached: PageResult, fetcher: PageFetcher
) -> Steps[list[datetime]]:
    """The times of the fresh stories that only the uncached copy leads to."""
    known = fetcher.known

    def times(urls: Iterable[str]) -> list[datetime]:
        stories = (known.registry.resolve_redirects(url) for url in urls if known.is_fresh(url))
        return [each.counts_from for each in stories if each.counts_from]

    shown = set(_urls(cached) or filter(known.registry.get, uncached))  # A 304 shows none.
    others = [url for url in uncached if url not in shown and known.story_urls.match(url)]
    yield from fetcher.fetch(unread := list(filter(known.is_wanted, others))[:BATCH])
    latest = max(times(shown), default=known.now - WINDOW)
    later = [when for when in times(others) if when > latest]
    return later or (times(unread) if cached.age >= STALE else [])


def _message(severity: Severity, page: PageResult) -> Message:
    version = (
        f"as it was {duration(page.age)} ago (its Age header)" if page.age else "without its latest stories"
    )
    return Message(
        severity,
        f"A cache gave {page.url} {version}, so stories may be missing. Let the cache revalidate for"
        " newsmap, or let it keep lists and feeds for a few minutes only.",
    )
