"""The order in which a run looks for news: feeds, the home page, the fronts, sitemaps, then detours."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from newsmap.config import Config
from newsmap.discovery.sources import Entry
from newsmap.discovery.url_patterns import date_in, is_action
from newsmap.fetch.frontier import Steps
from newsmap.fetch.site import Site
from newsmap.news import detours, schedule
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger
from newsmap.news.patience import ASIDE, FRONT, HOME
from newsmap.news.reader import OverBudget, Reader, visit_to
from newsmap.news.walk import Walker
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import ListRecord

_USUAL_FEEDS = ("/feed", "/rss.xml")
_USUAL_SITEMAPS = ("/sitemap.xml",)
_STALE = timedelta(days=1)  # After so long, a guess or a detour may try a known address again.
_SITEMAPS_EVERY_RUN = 3
_CHILDREN = 3  # Of an index without dates, so many at each end are read.
_MOST_CHILDREN = 20
_MAX_NESTING = 3


class Survey:
    def __init__(
        self, reader: Reader, ledger: Ledger, store: NewsStore, site: Site, config: Config, home: Look
    ) -> None:
        self._reader, self._ledger, self._site, self._config, self._home = reader, ledger, site, config, home
        self._store = store
        self._known = {each.url: each for each in store.lists.where()}
        self._noted: list[ListRecord] = []
        self.walker = Walker(reader, ledger, store, home)
        self.duds: list[Look] = []
        """What the site names as feeds or sitemaps, and are none."""

    def remember(self) -> None:
        """Store what the run has learned of its lists. The caller holds a transaction."""
        self._store.lists.save([*self._noted, *self.walker.records()])
        self._store.meta["barren places"] = self.walker.places.to_json()

    def find_news(self) -> Steps[None]:
        # A feed comes first because it gives the times. Sitemaps come last because they are heavy: so they
        # get the credit for a story, and with it a visit on every run, only if nothing else showed it.
        for url in (self._site.adopt(url) or url for url in self._config.start):
            self._ledger.meet(url, "the setting start")
            yield from self._visit(url, HOME)
        feeds = [url for url in self._home.links.feeds if not is_action(url)]
        yield from self._visit_sources(feeds, every_run=1)
        yield from (self._take(self._home, HOME) if self._home.source else self.walker.walk(self._home, HOME))
        for record in self._lists_due():
            yield from self._visit(record.url, FRONT)

        sitemaps = self._site.sitemaps()
        for url in sitemaps:
            self._ledger.meet(url, f"{self._site.origin}/robots.txt")
        yield from self._visit_sources(sitemaps, every_run=_SITEMAPS_EVERY_RUN)
        yield from self._guess([*(() if feeds else _USUAL_FEEDS), *(() if sitemaps else _USUAL_SITEMAPS)])

    def take_detours(self, since_last_run: timedelta | None) -> Steps[None]:
        left = detours.allowance(since_last_run, self._reader.new_stories)
        with suppress(OverBudget):  # Nothing that the run owes is left undone.
            while left > 0 and (turn := self.walker.detours.take(self._is_worth_a_detour)):
                place, url = turn
                requests, stories = self._reader.requests, self._reader.new_stories
                yield from self._take((yield from self._reader.read_one(url)), ASIDE)
                found = self._reader.new_stories - stories
                self.walker.detours.score(place, found=found > 0)
                left += found * detours.REWARD - (self._reader.requests - requests)
                left = min(left, 2 * detours.MOST)

    def _lists_due(self) -> list[ListRecord]:
        """In the order of the home page's links, with sitemaps last."""
        linked = list(dict.fromkeys(self._ledger.landing(link.url).url for link in self._home.links.all))
        places = {url: place for place, url in enumerate(linked)}
        known = sorted(self._known.values(), key=lambda each: places.get(each.url, len(places)))
        due = schedule.lists_due([each for each in known if each.url != self._home.url], self._ledger.now)
        return sorted(due, key=lambda each: each.kind == "sitemap")

    def _is_worth_a_detour(self, url: str) -> bool:
        """Whether it is unread, or is no story and has not been looked at for a day."""
        ledger, record = self._ledger, self._ledger.meet(url)
        if record.fetched_at and not record.published and not record.failures and url not in ledger.requested:
            is_stale = ledger.now - record.fetched_at > _STALE and not ledger.is_story(url)
            return (is_stale and not ledger.objection(url)) or ledger.is_wanted(url)
        return ledger.is_wanted(url)

    def _visit_sources(self, urls: Sequence[str], *, every_run: int, nesting: int = 0) -> Steps[None]:
        """Read the first few of some feeds or sitemaps, and those of the others that are new."""
        for place, url in enumerate(urls):
            if place < every_run or self._ledger.is_wanted(url):
                look = yield from self._visit(url, HOME, nesting)
                if look and look.reason and not look.source and not look.failed:
                    self.duds.append(look)

    def _guess(self, paths: Iterable[str]) -> Steps[None]:
        """Try the usual addresses of what the site does not advertise."""
        for url in (self._site.origin + path for path in paths):
            record = self._ledger.landing(url)
            if (known := self._known.get(record.url)) and known.kind != "front":
                self._ledger.meet(record.url, self._home.url)
            elif record.failures or (record.fetched_at and self._ledger.now - record.fetched_at < _STALE):
                continue
            yield from self._visit(url, FRONT)

    def _visit(self, url: str, patience: int, nesting: int = 0) -> Steps[Look | None]:
        """Read a list and follow it, unless this run has."""
        known = self._known.get(url) or self._known.get(self._ledger.landing(url).url)
        url = known.url if known else url
        if url in self._ledger.requested or self._ledger.objection(url):
            return None
        if known and not schedule.is_walk_due(known, self._ledger.now):
            look = yield from self._reader.read_one(visit_to(url, known.etag, known.last_modified))
        else:
            look = yield from self._reader.read_one(url)
        if known and not look.failed and not (look.url == url and look.is_list):
            self._noted.append(self._without_walk(known, look))
        yield from self._take(look, patience, nesting)
        return look

    def _without_walk(self, known: ListRecord, look: Look) -> ListRecord:
        """A list that is unchanged, gone or moved. One bad answer is no reason to stop asking."""
        now = self._ledger.now
        if look.url == known.url and look.reason is None:
            return replace(known, read_at=now)
        if known.walked_at is None or known.read_at - known.walked_at > _STALE:
            return ListRecord(url=known.url, kind=known.kind, read_at=now, depth=known.depth)
        return replace(known, read_at=now, etag=None, last_modified=None)

    def _take(self, look: Look, patience: int, nesting: int = 0) -> Steps[None]:
        if look.source is None or look.source.kind != "index":
            yield from self.walker.enter(look, patience)
            return
        now, failures = self._ledger.now, self._reader.failures
        changed, undated = self._children(look.source.entries if nesting < _MAX_NESTING else ())
        ends = [*filter(date_in, undated), *undated[: -_CHILDREN - 1 : -1], *undated[:_CHILDREN]]
        children = [*changed, *ends[:_MOST_CHILDREN]]
        yield from self._visit_sources(children, every_run=len(changed), nesting=nesting + 1)
        self.walker.detours.add("sitemap index", undated)
        record = ListRecord(url=look.url, kind="sitemap", read_at=now, walked_at=now, regular=True)
        if self._reader.failures == failures:
            record.etag, record.last_modified = look.etag, look.last_modified
        self._noted.append(record)

    def _children(self, entries: Iterable[Entry]) -> tuple[list[str], list[str]]:
        """The sitemaps of an index that have changed lately, and those of which it does not say."""
        changed, undated = [], []
        for entry in entries:
            known = self._known.get(entry.url)
            if entry.changed is None:
                undated.append(entry.url)
            # A sitemap from a cache may be some minutes behind its index.
            elif not self._ledger.is_long_ago(entry.changed) and not (
                known and known.read_at > entry.changed + schedule.SOONEST
            ):
                changed.append((entry.changed, entry.url))
        if len(changed) > _MOST_CHILDREN:  # The dates are those of the request, and say nothing.
            changed, undated = [], undated + [url for _, url in changed]
        return [url for _, url in sorted(changed, reverse=True)], [
            url for url in undated if not self._ledger.has_old_address(url)
        ]
