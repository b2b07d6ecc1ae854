"""What a site says of a page elsewhere: in its feeds, its teasers and its menus."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from newsmap.evidence.page import Evidence, StoredModel, Teaser

_KEPT = 8  # A story stands in a few kinds of list.


class FeedTime(NamedTuple):
    feed: str
    when: datetime
    at: datetime
    """When the feed first gave it."""
    is_update: bool = False


class Mentions(StoredModel):
    feed_times: tuple[FeedTime, ...] = ()
    feed_time: datetime | None = None
    """The first that a feed has given. A news run works it out from `feed_times`."""
    feed_updated: datetime | None = None
    """The same, from a feed that gives no times of publication."""
    sitemap_time: datetime | None = None
    """That of a news sitemap. It says what to expect, and is no evidence."""
    sitemap_title: str = ""
    is_of_other_url: bool = False
    """Whether the feed named a URL that only leads to this page."""
    feed_titles: tuple[str, ...] = ()
    feed_names: tuple[str, ...] = ()
    """The titles of those feeds themselves."""
    feed_sections: tuple[str, ...] = ()
    teasers: tuple[Teaser, ...] = ()
    has_own_headline: bool = False
    """Whether its URL ends with a date, and yet a link gives it a headline."""

    def __or__(self, later: "Mentions") -> "Mentions":
        pairs = product(self.teasers, later.teasers)
        replaced = {old for old, new in pairs if old.title != new.title and old.is_like(new)}
        times = tuple(dict.fromkeys(self.feed_times + later.feed_times))
        dated = [mentions for mentions in (self, later) if mentions.feed_time]
        return Mentions(
            feed_time=min(filter(None, (self.feed_time, later.feed_time)), default=None),
            feed_updated=min(filter(None, (self.feed_updated, later.feed_updated)), default=None),
            feed_times=times[:_KEPT] + times[_KEPT:][-2:],
            sitemap_time=later.sitemap_time or self.sitemap_time,
            sitemap_title=later.sitemap_title or self.sitemap_title,
            is_of_other_url=bool(dated) and all(mentions.is_of_other_url for mentions in dated),
            feed_titles=tuple(dict.fromkeys(self.feed_titles + later.feed_titles))[-_KEPT:],
            feed_names=tuple(dict.fromkeys(self.feed_names + later.feed_names))[:_KEPT],
            feed_sections=later.feed_sections or self.feed_sections,
            teasers=tuple(sorted({*self.teasers} - replaced | {*later.teasers}, key=_importance))[:_KEPT],
            has_own_headline=self.has_own_headline or later.has_own_headline,
        )

    @property
    def rules_out_a_calendar(self) -> bool:
        return bool(self.feed_titles or self.sitemap_title or self.has_own_headline)

    @property
    def titles(self) -> list[str]:
        return [*self.feed_titles, *(teaser.title for teaser in self.teasers)]


def _importance(teaser: Teaser) -> tuple[object, ...]:
    return teaser.in_menu, not teaser.date, teaser.date, -len(teaser.title), teaser


NO_MENTIONS = Mentions()


@lru_cache(maxsize=1024)
def stored_mentions(text: str | None) -> Mentions:
    return Mentions.from_json(text) if text else NO_MENTIONS


def mentions_on(page: Evidence) -> list[tuple[str, Mentions]]:
    return [(url, Mentions(teasers=(teaser,))) for url, teaser in page.teasers]


def by_url(found: Iterable[tuple[str, Mentions]]) -> dict[str, Mentions]:
    merged: dict[str, Mentions] = {}
    for url, mentions in found:
        merged[url] = merged[url] | mentions if url in merged else mentions
    return merged
