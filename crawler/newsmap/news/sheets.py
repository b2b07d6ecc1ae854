"""One page of a list, in the same terms whether it is a front, a feed or a sitemap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Literal

from newsmap.discovery.links import Group, Links
from newsmap.discovery.pagination import is_pager, last_first, next_page
from newsmap.discovery.sources import Entry, Source
from newsmap.discovery.url_patterns import date_in, is_index
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger

CROWD = 16  # More lists than this in one box are tags and no sections.
_MAJOR = 8  # A group of so many links counts, however long the others are.


@dataclass(frozen=True)
class Sheet:
    url: str
    kind: Literal["front", "feed", "sitemap"]
    groups: tuple[Group, ...]
    next_page: str | None = None
    dated_old: frozenset[str] = frozenset()
    """Entries whose own date puts them long before the window."""
    pagers: tuple[str, ...] = ()
    """Its links to numbered pages, the last first."""
    furniture: frozenset[tuple[str, ...]] = frozenset()
    """The links of each box on the home page. The same box on another page says nothing of that page."""

    @cached_property
    def own(self) -> list[Group]:
        return [group for group in self.groups if group.urls not in self.furniture]

    @property
    def urls(self) -> set[str]:
        return {url for group in self.groups for url in group.urls}

    def is_major(self, group: Group) -> bool:
        """Whether `group` is the list itself, or a good part of it, and no box at its side."""
        return not group.indexes and (len(group.urls) >= _MAJOR or len(group.urls) * 2 > self._longest)

    @cached_property
    def _longest(self) -> int:
        return max((len(each.urls) for each in self.own if each.teasers), default=0)


def sheet_of(look: Look, ledger: Ledger, home: Links) -> Sheet:
    if look.source is None:
        return _front(look, ledger, home)
    if look.source.kind == "feed":
        group = Group(_urls(look.source.entries), "feed", teasers=True)
        return Sheet(look.url, "feed", (group,), look.source.next_page, _dated_old(look.source, ledger))
    return _sitemap(look.url, look.source, ledger)


def _front(look: Look, ledger: Ledger, home: Links) -> Sheet:
    is_home = look.links is home
    elsewhere = {link.url for link in look.links.all if link.is_headline and not is_pager(link)}
    elsewhere |= set() if is_home else {link.url for link in home.all if not is_pager(link)}
    candidates = [
        link
        for link in look.links.all
        if link.url not in elsewhere
        and link.url not in ledger.requested
        and not ledger.objection(link.url)
        and not ledger.landing(link.url).counts_from
    ]
    onward = next_page(look.url, candidates)
    # "More news" on the home page is as likely a front of its own, so it stays among the groups.
    pagers = last_first(filter(is_pager, look.links.all))
    paging = {*pagers, None if is_home else onward}
    groups = [_without(paging, group, ledger) for group in look.links.groups]
    groups.append(Group(look.links.stand_ins, "stand-in", teasers=True))
    groups.sort(key=lambda group: 0 if group.teasers else 1 if len(group.urls) <= CROWD else 2)
    furniture = frozenset(() if is_home else (group.urls for group in home.groups))
    return Sheet(
        look.url,
        "front",
        tuple(each for each in groups if each.urls),
        onward,
        pagers=pagers,
        furniture=furniture,
    )


def _without(paging: set[str | None], group: Group, ledger: Ledger) -> Group:
    """`group` less its links to later pages, as teasers if its addresses are like known stories'."""
    urls = tuple(url for url in group.urls if url not in paging)
    if urls and ledger.is_like_a_story(urls[0], strictly=group.indexes):
        return replace(group, urls=urls, teasers=True, indexes=False)
    return replace(group, urls=urls)


def _sitemap(url: str, source: Source, ledger: Ledger) -> Sheet:
    old = _dated_old(source, ledger)
    entries = [each for each in source.entries if each.url not in old and not is_index(each.url)]
    newest_first = sorted(
        ((each.changed, each.url) for each in entries if each.changed), key=itemgetter(0), reverse=True
    )
    dated = tuple(url for _, url in newest_first)
    undated = _urls(each for each in entries if not each.changed and not ledger.has_old_address(each.url))
    groups = (
        # Without dates, or where every date is the time of the request, the news may be at either end.
        *(Group(urls, "sitemap, dated", teasers=True) for urls in (dated, dated[::-1])),
        Group(undated, "sitemap, from the top"),
        Group(undated[::-1], "sitemap, from the end"),
        Group(_urls(each for each in source.entries if is_index(each.url)), "sitemap, tags", indexes=True),
    )
    return Sheet(url, "sitemap", tuple(group for group in groups if group.urls))


def _urls(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entry.url for entry in entries))


def _dated_old(source: Source, ledger: Ledger) -> frozenset[str]:
    return frozenset(each.url for each in source.entries if each.changed and ledger.is_long_ago(each.changed))


def without_old_tail(urls: Sequence[str], ledger: Ledger) -> Sequence[str]:
    """`urls` up to the last one whose address does not date it long ago."""
    end = len(urls)
    if sum(date_in(url) is not None for url in urls) < max(end / 2, 2):  # Then it is a date in a headline.
        return urls
    while end and ledger.has_old_address(urls[end - 1]):
        end -= 1
        ledger.pass_over(urls[end], "its address has an old date")
    return urls[:end]
