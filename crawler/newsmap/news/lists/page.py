"""One page of a list, be it a section page, a feed or a sitemap: its blocks of links, and their order."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile
from operator import itemgetter
from typing import Literal

from newsmap.discovery.blocks import LinkBlock
from newsmap.discovery.links import PageLinks
from newsmap.discovery.pagination import is_pager, last_first, next_page
from newsmap.discovery.responses import PageResult
from newsmap.discovery.sources import Source
from newsmap.discovery.url_patterns import date_in, is_feed, is_index
from newsmap.history.known_pages import KnownPages
from newsmap_pipelines.clock import WINDOW

MOST_SECTIONS = 16  # More lists than this in one block are tags and no sections.
JUST_OLD = "sitemap, just old"  # The block of the entries that only a wrong time zone could make fresh.
SORTED = 6  # So many stories from new to old show a list that the CMS sorts.
OLD_TAIL = 3  # So many old stories at its end suggest that the news has ended.
_LEAST = 3  # A block of fewer links is no list.
_MAJOR = 8  # A block of so many links counts, however long the others are.
_CAUGHT_UP = 0.4  # With this share of known links below the new ones, a page has nothing new beyond it.


class ListingPage:
    def __init__(self, page: PageResult, known: KnownPages, home: PageLinks) -> None:
        self.url, self._known = page.url, known
        self.kind: Literal["page", "feed", "sitemap"] = "page"
        self.next_page: str | None = None
        self.dated_old: set[str] = set()
        """A feed's entries whose own date puts them long before the window."""
        self.pagers = last_first(filter(is_pager, page.links.anchors))
        """Its links to numbered pages, the last first."""
        self.boilerplate: set[tuple[str, ...]] = set()
        """The links of each block on the home page. On another page they say nothing of that page."""
        if page.source is None:
            self.blocks = self._read_web_page(page.links, home)
        elif page.source.kind == "feed":
            self.kind, self.next_page = "feed", page.source.next_page
            self.dated_old = self._dated_old(page.source)
            urls = tuple(dict.fromkeys(entry.url for entry in page.source.entries))
            self.blocks = [LinkBlock(urls, "feed", teasers=True)]
        else:
            self.kind, self.blocks = "sitemap", self._read_sitemap(page.source)
        self.urls = list(dict.fromkeys(url for block in self.blocks for url in block.urls))
        self.own = [block for block in self.blocks if block.urls not in self.boilerplate]
        self.teasers = [block for block in self.own if block.teasers]
        self.main = max((block.urls for block in self.teasers), key=len, default=())
        """The links of the list itself."""

    def is_major(self, block: LinkBlock) -> bool:
        """Whether `block` is the list itself, or a good part of it, and no box at its side."""
        return not block.indexes and (len(block.urls) >= _MAJOR or len(block.urls) * 2 > len(self.main))

    def has_own_stories(self) -> bool:
        return any(self._known.is_story(url) for block in self.own for url in block.urls)

    def is_blank(self) -> bool:
        """Whether it has nothing but the site's boilerplate, like a month of an empty calendar."""
        return len(self.main) < OLD_TAIL and not self.has_own_stories()

    def ends_old(self) -> bool:
        tails = (block.urls[-OLD_TAIL:] for block in self.teasers if self.is_major(block))
        return any(len(tail) == OLD_TAIL and all(map(self._known.is_old, tail)) for tail in tails)

    def runs_new_to_old(self, block: LinkBlock) -> bool:
        dates = list(filter(None, map(self._known.time_of, block.urls)))
        return len(dates) >= SORTED and all(upper >= lower for upper, lower in pairwise(dates))

    def runs_old_to_new(self, block: LinkBlock) -> bool:
        dates = list(filter(None, map(self._known.time_of, block.urls)))
        return len(dates) > OLD_TAIL and all(upper < lower for upper, lower in pairwise(dates))

    def news_continues(self, earlier_pages: Container[str], had: Callable[[str], bool]) -> bool:
        """Whether the next page may have news too. `had` tells the links that were known last time."""
        is_fresh = self._known.is_fresh
        with_news = [block for block in self.blocks if any(map(is_fresh, block.urls))]
        longest = max((len(block.urls) for block in with_news), default=0)  # A side box may be longer still.
        for urls in (block.urls for block in with_news if self.is_major(block) or len(block.urls) == longest):
            if self.kind != "page" and not any(map(is_fresh, urls[-OLD_TAIL:])):
                continue  # Only a section page may have old stories pinned at its foot.
            # Known stories above the first new one are sticky, and say nothing.
            rest = list(dropwhile(lambda url: not is_fresh(url) or url in earlier_pages or had(url), urls))
            if sum(map(had, rest)) < _CAUGHT_UP * len(rest):
                return True
        return False

    def _read_web_page(self, links: PageLinks, home: PageLinks) -> list[LinkBlock]:
        """Note its next page, and give its blocks without the links to later pages, the teasers first."""
        known, is_home = self._known, links is home
        elsewhere = {link.url for link in links.anchors if link.is_headline and not is_pager(link)}
        if not is_home:
            elsewhere |= {link.url for link in home.anchors if not is_pager(link)}
            self.boilerplate = {block.urls for block in home.blocks}
        unread = (link for link in links.anchors if link.url not in elsewhere and known.may_request(link.url))
        undated = [link for link in unread if not known.time_of(link.url)]
        among_teasers = (block.urls for block in links.blocks if block.teasers or block.indexes)
        in_lists = (url for urls in among_teasers if len(urls) >= _LEAST for url in urls)
        self.next_page = next_page(self.url, undated, set(filter(known.story_urls.match, in_lists)))
        # "More news" on the home page is as likely a section page of its own, so it stays among the blocks.
        paging = {*self.pagers, None if is_home else self.next_page}
        if home.feeds and not is_home:  # The feed of a section repeats the section's page.
            paging.update(url for url in links.urls if is_feed(url) and not known.story_urls.match(url))
        blocks = []
        for block in links.blocks:
            urls = tuple(url for url in block.urls if url not in paging)
            if urls and known.story_urls.match(urls[0], strictly=block.indexes):
                blocks.append(replace(block, urls=urls, teasers=True, indexes=False))
            else:
                blocks.append(replace(block, urls=urls))
        blocks.append(LinkBlock(links.frames_and_refreshes, "frames", teasers=True))
        menus = [block for block in blocks if block.urls and not block.teasers]
        menus.sort(key=lambda block: len(block.urls) > MOST_SECTIONS)
        return [block for block in blocks if block.urls and block.teasers] + menus

    def _read_sitemap(self, source: Source) -> list[LinkBlock]:
        old, cutoff = self._dated_old(source), self._known.now - WINDOW
        entries = [entry for entry in source.entries if entry.url not in old and not is_index(entry.url)]
        changes = [(entry.changed, entry.url) for entry in entries if entry.changed]
        changes.sort(key=itemgetter(0), reverse=True)
        dated = tuple(url for changed, url in changes if changed >= cutoff)
        undated = dict.fromkeys(entry.url for entry in entries if not entry.changed)
        recent = tuple(url for url in undated if not self._known.story_urls.has_old_date(url))
        tags = tuple(dict.fromkeys(entry.url for entry in source.entries if is_index(entry.url)))
        blocks = (
            # Without dates, or where every date is the time of the request, the news may be at either end.
            *(LinkBlock(urls, "sitemap, dated", teasers=True) for urls in (dated, dated[::-1])),
            LinkBlock(tuple(url for changed, url in changes if changed < cutoff), JUST_OLD),
            LinkBlock(recent, "sitemap, from the top"),
            LinkBlock(recent[::-1], "sitemap, from the end"),
            LinkBlock(tags, "sitemap, tags", indexes=True),
        )
        return [block for block in blocks if block.urls]

    def _dated_old(self, source: Source) -> set[str]:
        return {entry.url for entry in source.entries if self._known.story_urls.is_long_ago(entry.changed)}


def without_old_tail(urls: Sequence[str], known: KnownPages, spare: int = 0) -> Sequence[str]:
    """`urls` up to the last one that has no old date in it, and `spare` more, which test those dates."""
    if sum(date_in(url) is not None for url in urls) < max(len(urls) / 2, 2):
        return urls  # The date is a part of one headline.
    end = len(urls) - len(list(takewhile(known.story_urls.has_old_date, reversed(urls)))) + spare
    for url in urls[end:]:
        known.mark_old(url, "its URL has an old date")
    return urls[:end]
