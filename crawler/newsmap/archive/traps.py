"""Telling an endless series of pages, such as a calendar, from a long one that leads to articles.

A page is fruitful if it is a new story or links to one. A URL is a trap if it lies deep behind pages that
are not, and a long row of pages with its shape have not been either.
"""

from collections.abc import Iterable
from functools import cache

from newsmap.archive.links import Link
from newsmap.discovery.url_patterns import shape
from newsmap_pipelines.store.archive.pages import Priority, Waiting
from newsmap_pipelines.store.archive.state import ArchiveStore

DEEP = 4
BARREN_ROW = 100
# An article stands in a few lists: by section, tag, author and date. One on more pages is in the sidebar.
VOUCHERS = 20


class Traps:
    def __init__(self, store: ArchiveStore) -> None:
        self._pages = store.pages
        self._tallies = store.tallies
        self._vouched = bytearray()
        """By page id, how many pages it has made fruitful."""

    def is_trap(self, page: Waiting) -> bool:
        deep = page.priority != Priority.ENTRY and depth_of(page) >= DEEP
        return deep and self._tallies.get("barren", _family(page.url)) >= BARREN_ROW

    def leads_to_stories(self, links: Iterable[Link]) -> bool:
        has_stories = cache(self._has_stories)
        fruitful = False
        for page, url in links:
            if page >= len(self._vouched):
                self._vouched.extend(bytes(page + 1000 - len(self._vouched)))
            if self._vouched[page] < VOUCHERS:
                self._vouched[page] += 1
                fruitful = fruitful or has_stories(kind_of(url))
        return fruitful

    def learn(self, page: Waiting, *, is_story: bool, fruitful: bool) -> None:
        self._tallies.add("stories" if is_story else "others", kind_of(page.url))
        if fruitful:
            self._tallies.reset("barren", _family(page.url))
        else:
            self._tallies.add("barren", _family(page.url))
        if is_story and page.found_on and page.referrer:  # So that page was fruitful, whatever it seemed.
            self._tallies.reset("barren", _family(page.referrer))
            self._pages.credit(page.found_on)

    def _has_stories(self, kind: str) -> bool:
        stories = self._tallies.get("stories", kind)
        return stories > 0 and 4 * stories >= self._tallies.get("others", kind)


def depth_of(page: Waiting) -> int:
    """How far it lies behind the last fruitful page. A step within one shape counts twice."""
    same_family = page.referrer_depth and page.referrer and _family(page.referrer) == _family(page.url)
    return page.referrer_depth + (2 if same_family else 1)


def kind_of(url: str) -> str:
    """The shape of the path, and the names of the parameters."""
    path, mark, query = url.partition("?")
    return shape(path) + mark + "&".join(sorted({pair.partition("=")[0] for pair in query.split("&")}))


def _family(url: str) -> str:
    """As `kind_of`, but one for all queries, because filters combine without end."""
    path, mark, _ = url.partition("?")
    return shape(path) + mark
