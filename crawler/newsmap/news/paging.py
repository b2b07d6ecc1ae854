"""Judging one page of a list, once its links have been followed: is there news beyond it?"""

from collections.abc import Callable, Container
from itertools import dropwhile, pairwise

from newsmap.discovery.links import Group
from newsmap.news.ledger import Ledger
from newsmap.news.sheets import Sheet

ENOUGH = 3  # So many old stories at its end suggest that the news has ended.
_RECONNECTED = (
    0.4  # With this share of known links below the new ones, a page has caught up with the last visit.
)


def overflows(
    sheet: Sheet, ledger: Ledger, earlier_pages: Container[str], had: Callable[[str], bool]
) -> bool:
    """Whether the news may go on overleaf. `had` tells the links that were known at the last visit."""
    with_news = [group for group in sheet.groups if any(map(ledger.is_fresh, group.urls))]
    longest = max((len(group.urls) for group in with_news), default=0)  # A side box may be longer still.
    for group in (each for each in with_news if sheet.is_major(each) or len(each.urls) == longest):
        if sheet.kind != "front" and not any(map(ledger.is_fresh, group.urls[-ENOUGH:])):
            continue  # Only a front may have old stories pinned at its foot.
        # Known stories above the first new one are sticky, and say nothing.
        rest = list(
            dropwhile(lambda url: not ledger.is_fresh(url) or url in earlier_pages or had(url), group.urls)
        )
        if sum(map(had, rest)) < _RECONNECTED * len(rest):
            return True
    return False


def ends_old(sheet: Sheet, ledger: Ledger) -> bool:
    def is_old(url: str) -> bool:
        return ledger.is_story(url) and not ledger.is_fresh(url)

    tails = (group.urls[-ENOUGH:] for group in sheet.own if group.teasers and sheet.is_major(group))
    return any(len(tail) == ENOUGH and all(map(is_old, tail)) for tail in tails)


def runs_old_to_new(group: Group, ledger: Ledger) -> bool:
    dates = [when for url in group.urls if (when := ledger.landing(url).counts_from)]
    return len(dates) > ENOUGH and all(earlier < later for earlier, later in pairwise(dates))


def has_own_stories(sheet: Sheet, ledger: Ledger) -> bool:
    return any(ledger.is_story(url) for group in sheet.own for url in group.urls)


def is_blank(sheet: Sheet, ledger: Ledger) -> bool:
    """Whether it has nothing but the site's furniture, like a month of an empty calendar."""
    has_teasers = any(group.teasers and len(group.urls) >= ENOUGH for group in sheet.own)
    return sheet.kind == "front" and not has_teasers and not has_own_stories(sheet, ledger)
