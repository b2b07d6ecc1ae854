"""Entering URLs into the queue. Most of a page's links stand on every other page too, and are cached."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from newsmap.discovery.links import CACHED_LINKS
from newsmap.discovery.url_filter import UrlFilter
from newsmap.discovery.url_patterns import calendar_span
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.pages import Pages, Priority


class QueuedUrl(NamedTuple):
    id: int
    url: str


class Queue:
    def __init__(self, pages: Pages, url_filter: UrlFilter) -> None:
        self._pages = pages
        self.skip_reason = url_filter.skip_reason
        self._links: dict[str, QueuedUrl | None] = {}

    def add_links(self, urls: Sequence[str], found_on: int) -> list[QueuedUrl]:
        """Those of `urls` that may be fetched. All others get their reason."""
        if len(cache := self._links) > CACHED_LINKS:
            cache.clear()
        for url in filterfalse(cache.__contains__, urls):
            cache[url] = self.add(url, found_on, Priority.CALENDAR if calendar_span(url) else Priority.LINK)
        return list(filter(None, map(cache.get, urls)))

    def add(self, url: str, found_on: int | None, priority: Priority) -> QueuedUrl | None:
        """Queue `url` unless it is known. Returns None if it is not to be fetched."""
        if row := self._pages.find(url):
            page = row["id"]
            if priority < row["priority"]:
                self._pages.promote(page, priority)
                if row["reason"] in (Reason.DUPLICATE, Reason.TRAP):  # It was skipped on weaker grounds.
                    self._pages.requeue(page)
            if row["reason"] in (Reason.OFF_SITE, Reason.EXCLUDED):
                return None
        elif verdict := self.skip_reason(url):
            self._pages.add(url, found_on, priority, *verdict)
            return None
        else:
            page = self._pages.add(url, found_on, priority)
        return QueuedUrl(page, url)
