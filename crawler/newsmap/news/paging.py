"""Judging one page of a list, once its links have been followed: is there news beyond it?"""

from collections.abc import Callable, Container

from newsmap.news.ledger import Ledger
from newsmap.news.sheets import Sheet

ENOUGH = 3  # So many old or known stories show that the news has ended.


def overflows(
    sheet: Sheet, ledger: Ledger, earlier_pages: Container[str], had: Callable[[str], bool]
) -> bool:
    """Whether the list is news to its end. `had` tells the links that it showed on the last visit."""
    for group in filter(sheet.is_major, sheet.groups):
        fresh = [ledger.is_fresh(url) for url in group.urls]
        news = (
            at for at, url in enumerate(group.urls) if fresh[at] and url not in earlier_pages and not had(url)
        )
        first = next(news, None)  # Known stories above it are sticky, and say nothing.
        if first is not None and any(fresh[-ENOUGH:]) and sum(map(had, group.urls[first:])) < ENOUGH:
            return True
    return False


def ends_old(sheet: Sheet, ledger: Ledger) -> bool:
    def is_old(url: str) -> bool:
        return ledger.is_story(url) and not ledger.is_fresh(url)

    tails = (group.urls[-ENOUGH:] for group in sheet.own if group.teasers and sheet.is_major(group))
    return any(len(tail) == ENOUGH and all(map(is_old, tail)) for tail in tails)


def has_own_stories(sheet: Sheet, ledger: Ledger) -> bool:
    return any(ledger.is_story(url) for group in sheet.own for url in group.urls)


def is_blank(sheet: Sheet, ledger: Ledger) -> bool:
    """Whether it has nothing but the site's furniture, like a month of an empty calendar."""
    has_teasers = any(group.teasers and len(group.urls) >= ENOUGH for group in sheet.own)
    return sheet.kind == "front" and not has_teasers and not has_own_stories(sheet, ledger)
