"""The few requests that show what a site is like: its feeds, sitemaps, sections and some stories."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice, zip_longest

from newsmap.discovery.pagination import is_pager
from newsmap.discovery.url_patterns import is_calendar, is_index
from newsmap.fetch.frontier import Steps
from newsmap.fetch.site import Site
from newsmap.news.crawl import Crawl
from newsmap.news.intake import Look
from newsmap.news.ledger import UNREAD
from newsmap.news.reader import OverBudget
from newsmap_pipelines.reasons import Reason

MAX_REQUESTS = 40
_USUAL_FEEDS = ("/feed", "/rss.xml", "/rss", "/atom.xml", "/index.xml")
_USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap-news.xml")
_WORTH_ASKING = UNREAD | {Reason.ROBOTS}  # The latter costs no request, and its refusal tells the rule.
_SOURCES, _STORIES, _MENU_LINKS = 2, 12, 14


class Tour:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.home: Look | None = None
        self.home_reason: Reason | None = None
        """Why there is no home page."""
        self.feeds: list[Look] = []
        self.sitemaps: list[Look] = []
        self.guessed: list[str] = []
        """The feeds and sitemaps that the site has but does not advertise."""
        self.sections: dict[str, str] = {}
        """Their names by address."""
        self.stories: list[Look] = []
        """What came of the links that looked like stories."""

    def steps(self, crawl: Crawl) -> Steps[None]:
        self._ledger, self._reader = crawl.ledger, crawl.reader
        if (home := (yield from crawl.open())) is None:
            self.home_reason = next(reversed(crawl.intake.looks.values()), None)
            return
        self.home = home
        with suppress(OverBudget):
            self.feeds = yield from self._sources(home.links.feeds, _USUAL_FEEDS)
            self.sitemaps = yield from self._sources(self._site.sitemaps(), _USUAL_SITEMAPS)
            yield from self._sample([*self.feeds, home])
            fronts = yield from self._sections(home)
            yield from self._sample(fronts)
            if len(self.stories) < _STORIES:
                yield from self._sample((yield from self._below(self.sitemaps)))

    def _unread(self, urls: Iterable[str], most: int) -> list[str]:
        def is_unread(url: str) -> bool:
            return url not in self._ledger.requested and self._ledger.meet(url).reason in _WORTH_ASKING

        return list(islice(filter(is_unread, dict.fromkeys(urls)), most))

    def _sources(self, advertised: Iterable[str], usual: Iterable[str]) -> Steps[list[Look]]:
        looks = yield from self._reader.read(self._unread(advertised, _SOURCES))
        if found := [look for look in looks if look.source]:
            return found
        for path in usual:
            for look in (yield from self._reader.read(self._unread([self._site.origin + path], 1))):
                if look.source and look.source.entries:
                    self.guessed.append(look.url)
                    return [look]
        return []

    def _below(self, sitemaps: list[Look]) -> Steps[list[Look]]:
        """The sitemaps themselves, and in place of an index its latest ones."""
        looks = []
        for look in sitemaps:
            if look.source and look.source.kind == "index":
                looks += yield from self._reader.read(self._unread(_teasers(look), _SOURCES))
            else:
                looks.append(look)
        return looks

    def _sections(self, home: Look) -> Steps[list[Look]]:
        names = {link.url: link.text for link in reversed(home.links.all) if link.text and not is_pager(link)}
        menu = (url for group in home.links.groups if not group.teasers for url in group.urls)
        urls = self._unread(
            (url for url in menu if url in names and not is_index(url) and not is_calendar(url)), _MENU_LINKS
        )
        fronts = []
        for url in urls or self._unread(home.links.stand_ins, _SOURCES):
            if self._site.requests >= MAX_REQUESTS - (_STORIES - len(self.stories)):
                break
            look = yield from self._reader.read_one(url)
            if look.reason is Reason.READY:
                self.stories.append(look)
            elif look.reason is Reason.LISTING or url not in names:
                fronts.append(look)
                self.sections |= {look.url: names[url]} if url in names else {}
        return fronts

    def _sample(self, lists: list[Look]) -> Steps[None]:
        """Read stories from each of `lists` in turn, until there are enough."""
        in_turns = filter(None, chain.from_iterable(zip_longest(*map(_teasers, lists))))
        urls = self._unread(in_turns, max(_STORIES - len(self.stories), 0))
        for url in urls:
            if url not in self._ledger.requested:
                self.stories.append((yield from self._reader.read_one(url)))


def _teasers(look: Look) -> list[str]:
    """The links of a page, feed or sitemap that may be stories, the newest first as far as that shows."""
    if look.source is None:
        return [url for group in look.links.groups if group.teasers for url in group.urls]
    by_date = sorted(look.source.entries, key=lambda each: -each.changed.timestamp() if each.changed else 0)
    return [entry.url for entry in by_date]
