"""One page of a list, be it a section page, a feed or a sitemap, as blocks of links."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Literal

from newsmap.discovery.blocks import LinkBlock
from newsmap.discovery.links import PageLinks
from newsmap.discovery.pagination import is_pager, last_first, next_page
from newsmap.discovery.sources import Entry, Source
from newsmap.discovery.url_patterns import is_feed, is_index
from newsmap.history.known_pages import KnownPages
from newsmap.news.fetching.recorder import RecordedPage
from newsmap_pipelines.clock import WINDOW

MOST_SECTIONS = 16  # More lists than this in one block are tags and no sections.
JUST_OLD = "sitemap, just old"  # The block of the entries that only a wrong time zone could make fresh.
_MAJOR = 8  # A block of so many links counts, however long the others are.


@dataclass(frozen=True)
class ListingPage:
    url: str
    kind: Literal["page", "feed", "sitemap"]
    blocks: tuple[LinkBlock, ...]
    next_page: str | None = None
    dated_old: frozenset[str] = frozenset()
    """Entries whose own date puts them long before the window."""
    pagers: tuple[str, ...] = ()
    """Its links to numbered pages, the last first."""
    boilerplate: frozenset[tuple[str, ...]] = frozenset()
    """The links of each block on the home page. The same block on another page says nothing of that page."""

    @cached_property
    def own(self) -> list[LinkBlock]:
        return [block for block in self.blocks if block.urls not in self.boilerplate]

    @property
    def urls(self) -> set[str]:
        return {url for block in self.blocks for url in block.urls}

    @cached_property
    def in_order(self) -> list[str]:
        return list(dict.fromkeys(url for block in self.blocks for url in block.urls))

    @cached_property
    def main(self) -> tuple[str, ...]:
        """The links of the list itself."""
        return max((each.urls for each in self.own if each.teasers), key=len, default=())

    @property
    def has_teasers(self) -> bool:
        return any(block.teasers for block in self.own)

    def is_major(self, block: LinkBlock) -> bool:
        """Whether `block` is the list itself, or a good part of it, and no box at its side."""
        return not block.indexes and (len(block.urls) >= _MAJOR or len(block.urls) * 2 > len(self.main))


def listing_of(page: RecordedPage, known: KnownPages, home: PageLinks) -> ListingPage:
    if page.source is None:
        return _web_page(page, known, home)
    if page.source.kind == "feed":
        block = LinkBlock(_urls(page.source.entries), "feed", teasers=True)
        return ListingPage(page.url, "feed", (block,), page.source.next_page, _dated_old(page.source, known))
    return _sitemap(page.url, page.source, known)


def _web_page(page: RecordedPage, known: KnownPages, home: PageLinks) -> ListingPage:
    is_home = page.links is home
    elsewhere = {link.url for link in page.links.anchors if link.is_headline and not is_pager(link)}
    elsewhere |= set() if is_home else {link.url for link in home.anchors if not is_pager(link)}
    candidates = [
        link
        for link in page.links.anchors
        if link.url not in elsewhere
        and link.url not in known.requested
        and not known.forbidden(link.url)
        and not known.time_of(link.url)
    ]
    onward = next_page(page.url, candidates)
    # "More news" on the home page is as likely a section page of its own, so it stays among the blocks.
    pagers = last_first(filter(is_pager, page.links.anchors))
    paging = {*pagers, None if is_home else onward}
    if home.feeds and not is_home:  # The feed of a section repeats the section's page.
        paging.update(url for url in page.links.urls if is_feed(url) and not known.story_urls.match(url))
    blocks = [_without(paging, block, known) for block in page.links.blocks]
    blocks.append(LinkBlock(page.links.frames_and_refreshes, "frames", teasers=True))
    blocks.sort(key=lambda block: 0 if block.teasers else 1 if len(block.urls) <= MOST_SECTIONS else 2)
    boilerplate = frozenset(() if is_home else (block.urls for block in home.blocks))
    shown = tuple(block for block in blocks if block.urls)
    return ListingPage(page.url, "page", shown, onward, pagers=pagers, boilerplate=boilerplate)


def _without(paging: set[str | None], block: LinkBlock, known: KnownPages) -> LinkBlock:
    """`block` less its links to later pages, as teasers if its URLs are like known stories'."""
    urls = tuple(url for url in block.urls if url not in paging)
    if urls and known.story_urls.match(urls[0], strictly=block.indexes):
        return replace(block, urls=urls, teasers=True, indexes=False)
    return replace(block, urls=urls)


def _sitemap(url: str, source: Source, known: KnownPages) -> ListingPage:
    old = _dated_old(source, known)
    entries = [each for each in source.entries if each.url not in old and not is_index(each.url)]
    newest_first = sorted(
        ((each.changed, each.url) for each in entries if each.changed), key=itemgetter(0), reverse=True
    )
    dated = tuple(url for changed, url in newest_first if changed >= known.now - WINDOW)
    earlier = tuple(url for changed, url in newest_first if changed < known.now - WINDOW)
    undated = _urls(
        each for each in entries if not each.changed and not known.story_urls.has_old_date(each.url)
    )
    blocks = (
        # Without dates, or where every date is the time of the request, the news may be at either end.
        *(LinkBlock(urls, "sitemap, dated", teasers=True) for urls in (dated, dated[::-1])),
        LinkBlock(earlier, JUST_OLD),
        LinkBlock(undated, "sitemap, from the top"),
        LinkBlock(undated[::-1], "sitemap, from the end"),
        LinkBlock(
            _urls(each for each in source.entries if is_index(each.url)), "sitemap, tags", indexes=True
        ),
    )
    return ListingPage(url, "sitemap", tuple(block for block in blocks if block.urls))


def _urls(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entry.url for entry in entries))


def _dated_old(source: Source, known: KnownPages) -> frozenset[str]:
    return frozenset(
        each.url for each in source.entries if each.changed and known.story_urls.is_long_ago(each.changed)
    )
