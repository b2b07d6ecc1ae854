"""Which lists the site's menus lead to. Those are read again, however quiet they are."""

from newsmap.history.known_pages import KnownPages
from newsmap.news.fetching.recorder import RecordedPage
from newsmap.news.lists.order import has_own_stories
from newsmap.news.lists.page import MOST_SECTIONS, ListingPage
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import ListRecord

DEEPEST = 3  # Clicks from the home page.


class Menus:
    def __init__(self, known: KnownPages, home: RecordedPage) -> None:
        self._known = known
        linked = (url for block in home.links.blocks if not block.indexes for url in block.urls)
        self._depths = dict.fromkeys((*linked, *home.links.feeds, *home.links.frames_and_refreshes), 1)
        self._depths[home.url] = 0

    def lead_to(self, url: str) -> bool:
        return url in self._depths

    def note_depth(self, record: ListRecord, listing: ListingPage) -> None:
        """Note how deep in the menus the list lies, and what its own menus lead to."""
        resolve = self._known.registry.resolve_redirects
        depths = [depth for url, depth in self._depths.items() if resolve(url).url == record.url]
        record.depth = min(depths, default=record.depth)
        if record.depth is None or record.depth >= DEEPEST or listing.kind != "page":
            return
        for block in listing.own:
            is_menu = not listing.has_teasers or len(block.urls) <= MOST_SECTIONS
            if is_menu and not block.teasers and not block.indexes:
                self._depths = dict.fromkeys(block.urls, record.depth + 1) | self._depths

    def is_regular(self, record: ListRecord, page: RecordedPage, listing: ListingPage) -> bool:
        """Whether it is a section page or the like. An error page does not change that."""
        if listing.kind == "sitemap":
            return any(map(self._known.is_story, listing.urls))
        if record.regular or record.depth is None:
            return record.regular
        return (record.depth == 1 and page.reason is Reason.LISTING) or has_own_stories(listing, self._known)
