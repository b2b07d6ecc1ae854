"""Entering the addresses that pages name into the queue.

Most of a page's links stand on every other page too. Those cost one dictionary lookup each.
"""

from collections.abc import Iterator
from typing import NamedTuple

from newsmap.archive.scope import Scope
from newsmap.extract import Page
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.pages import Pages, Priority
from newsmap_pipelines.urls import normalize, origin

_REMEMBERED = 30_000
_WHOLE = ("/", "http://", "https://")  # Such an href means the same on every page.


class Link(NamedTuple):
    id: int
    url: str


class Links:
    def __init__(self, pages: Pages, scope: Scope) -> None:
        self._pages = pages
        self._scope = scope
        self._by_href: dict[str, Link | None] = {}

    def on(self, page: Page, found_on: int) -> set[Link]:
        """The links of `page` that may be fetched. All others get their reason."""
        known = self._by_href if origin(page.base_url) == self._scope.site.origin else {}
        if len(known) > _REMEMBERED:
            known.clear()
        found = set()
        for href in _hrefs(page):
            if href in known:
                link = known[href]
            else:
                url = None if href.startswith("#") else normalize(href, page.base_url)
                link = self.add(self._scope.own(url), found_on, Priority.LINK) if url else None
                if href.startswith(_WHOLE):
                    known[href] = link
            if link:
                found.add(link)
        return found

    def add_feeds(self, page: Page, found_on: int) -> None:
        for href in page.root.xpath("//link[contains(@type, 'rss') or contains(@type, 'atom')]/@href"):
            if url := normalize(href, page.base_url):
                self.add(self._scope.own(url), found_on, Priority.SOURCE)

    def add(self, url: str, found_on: int | None, priority: Priority) -> Link | None:
        """Queue `url` unless it is known. Returns None if it is not to be fetched."""
        if row := self._pages.find(url):
            if priority < row["priority"]:
                self._pages.promote(row["id"], priority)
                if row["reason"] in (Reason.DUPLICATE, Reason.TRAP):  # It was skipped on weaker grounds.
                    self._pages.requeue(row["id"])
            return None if row["reason"] in (Reason.OFF_SITE, Reason.EXCLUDED) else Link(row["id"], url)
        if refusal := self._scope.refusal(url):
            self._pages.add(url, found_on, priority, *refusal)
            return None
        return Link(self._pages.add(url, found_on, priority), url)


def _hrefs(page: Page) -> Iterator[str]:
    yield from page.root.xpath("descendant::a/@href", smart_strings=False)
    for element in page.root.iter("link", "area", "frame", "option"):
        if element.tag == "link":
            leads_on = element.get("rel") in ("next", "prev") or element.get("hreflang")
            href = element.get("href") if leads_on else None
        elif element.tag == "option":  # Archives by month are often a menu.
            href = value if (value := element.get("value", "")).startswith(_WHOLE) else None
        else:
            href = element.get("href") or element.get("src")
        if href:
            yield href
