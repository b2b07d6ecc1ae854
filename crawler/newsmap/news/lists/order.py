"""What the order of a list's stories says of the news further down."""

from collections.abc import Callable, Container, Sequence
from itertools import dropwhile, pairwise, takewhile

from newsmap.discovery.blocks import LinkBlock
from newsmap.discovery.url_patterns import date_in
from newsmap.history.known_pages import KnownPages
from newsmap.news.lists.page import ListingPage

SORTED = 6  # So many stories from new to old show a list that the CMS sorts.
OLD_TAIL = 3  # So many old stories at its end suggest that the news has ended.
_CAUGHT_UP = 0.4  # With this share of known links below the new ones, a page has nothing new beyond it.


def without_old_tail(urls: Sequence[str], known: KnownPages, spare: int = 0) -> Sequence[str]:
    """`urls` up to the last one that has no old date in it, and `spare` more, which test those dates."""
    if sum(date_in(url) is not None for url in urls) < max(len(urls) / 2, 2):
        return urls  # The date is a part of one headline.
    end = len(urls) - len(list(takewhile(known.story_urls.has_old_date, reversed(urls)))) + spare
    for url in urls[end:]:
        known.mark_old(url, "its URL has an old date")
    return urls[:end]


def news_continues(
    listing: ListingPage, known: KnownPages, earlier_pages: Container[str], had: Callable[[str], bool]
) -> bool:
    """Whether the next page may have news too. `had` tells the links that were known last time."""
    with_news = [block for block in listing.blocks if any(map(known.is_fresh, block.urls))]
    longest = max((len(block.urls) for block in with_news), default=0)  # A side box may be longer still.
    for block in (each for each in with_news if listing.is_major(each) or len(each.urls) == longest):
        if listing.kind != "page" and not any(map(known.is_fresh, block.urls[-OLD_TAIL:])):
            continue  # Only a section page may have old stories pinned at its foot.
        # Known stories above the first new one are sticky, and say nothing.
        rest = list(
            dropwhile(lambda url: not known.is_fresh(url) or url in earlier_pages or had(url), block.urls)
        )
        if sum(map(had, rest)) < _CAUGHT_UP * len(rest):
            return True
    return False


def ends_old(listing: ListingPage, known: KnownPages) -> bool:
    tails = (block.urls[-OLD_TAIL:] for block in listing.own if block.teasers and listing.is_major(block))
    return any(len(tail) == OLD_TAIL and all(map(known.is_old, tail)) for tail in tails)


def runs_new_to_old(urls: Sequence[str], known: KnownPages) -> bool:
    dates = list(filter(None, map(known.time_of, urls)))
    return len(dates) >= SORTED and all(earlier >= later for earlier, later in pairwise(dates))


def runs_old_to_new(block: LinkBlock, known: KnownPages) -> bool:
    dates = list(filter(None, map(known.time_of, block.urls)))
    return len(dates) > OLD_TAIL and all(earlier < later for earlier, later in pairwise(dates))


def has_own_stories(listing: ListingPage, known: KnownPages) -> bool:
    return any(known.is_story(url) for block in listing.own for url in block.urls)


def is_blank(listing: ListingPage, known: KnownPages) -> bool:
    """Whether it has nothing but the site's boilerplate, like a month of an empty calendar."""
    has_teasers = any(block.teasers and len(block.urls) >= OLD_TAIL for block in listing.own)
    return listing.kind == "page" and not has_teasers and not has_own_stories(listing, known)
