"""The order in which a run looks for news: feeds, the home page, the fronts, sitemaps, then detours."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from newsmap.config import Config
from newsmap.discovery.addresses import date_in
from newsmap.discovery.sources import Entry
from newsmap.fetching import Steps
from newsmap.news import detours, schedule
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger
from newsmap.news.reader import OverBudget, Reader, visit_to
from newsmap.news.walk import ASIDE, FRONT, HOME, Walker
from newsmap.site import Site
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import ListRecord

_USUAL_FEEDS = ("/feed", "/rss.xml")
_USUAL_SITEMAP = "/sitemap.xml"
_GUESS_EVERY = timedelta(days=1)
_STALE = timedelta(days=1)  # A detour may read a known list again after so long.
_SITEMAPS_EVERY_RUN = 3
_CHILDREN = 3  # Of an index without dates, so many at each end are read.
_MOST_CHILDREN = 20
_MAX_NESTING = 3


class Survey:
    def __init__(
        self, reader: Reader, ledger: Ledger, store: NewsStore, site: Site, config: Config, home: Look
    ) -> None:
        self._reader, self._ledger, self._store = reader, ledger, store
        self._site, self._config, self._home = site, config, home
        self._known = {each.url: each for each in store.lists.where()}
        self._noted: dict[str, ListRecord] = {}
        self.walker = Walker(reader, ledger, store, home)

    def records(self) -> list[ListRecord]:
        return [*self._noted.values(), *self.walker.records()]

    def find_news(self) -> Steps[None]:
        # A feed comes first because it gives the times. Sitemaps come last because they are heavy: they are
        # read on every run only if they have shown a story that nothing else did.
        feeds = [url for url in self._home.links.feeds if self._ledger.is_wanted(url) or url in self._known]
        for url in (*self._config.start, *feeds[:1], *filter(self._ledger.is_wanted, feeds)):
            yield from self._visit(self._site.adopt(url) or url, HOME, keep=True)
        yield from self._take(self._home, HOME)

        order = {link.url: place for place, link in reversed(list(enumerate(self._home.links.all)))}
        others = (each for each in self._known.values() if each.url != self._home.url)
        known = sorted(others, key=lambda each: order.get(each.url, len(self._home.links.all)))
        for record in sorted(
            schedule.lists_due(known, self._ledger.now), key=lambda each: each.kind == "sitemap"
        ):
            yield from self._visit(record.url, FRONT)

        sitemaps = self._site.sitemaps()
        for place, url in enumerate(sitemaps):
            self._ledger.meet(url, f"{self._site.origin}/robots.txt")
            if place < _SITEMAPS_EVERY_RUN or url not in self._known:
                yield from self._visit(url, FRONT, keep=True)
        yield from self._guess([*(() if feeds else _USUAL_FEEDS), *(() if sitemaps else [_USUAL_SITEMAP])])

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

    def _is_worth_a_detour(self, url: str) -> bool:
        known = self._known.get(url)
        if known and known.read_at and url not in self._ledger.requested:
            return self._ledger.now - known.read_at > _STALE and not self._ledger.objection(url)
        return self._ledger.is_wanted(url)

    def _guess(self, paths: Iterable[str]) -> Steps[None]:
        """Try the usual addresses of what the site does not advertise."""
        for url in (self._site.origin + path for path in paths):
            record = self._ledger.landing(url)
            is_due = not record.failures and (
                record.fetched_at is None or self._ledger.now - record.fetched_at > _GUESS_EVERY
            )
            if is_due or (record.url in self._known and self._known[record.url].kind != "front"):
                yield from self._visit(record.url if record.url in self._known else url, FRONT, keep=True)

    def _visit(self, url: str, patience: int, *, keep: bool = False, nesting: int = 0) -> Steps[None]:
        """Read a list, unless this run has. `keep` marks one that is wanted even though no page links to it."""
        record = self._ledger.meet(url, self._home.url if keep else None)
        url = landing if (landing := self._ledger.landing(url).url) in self._known else url
        if url in self._ledger.requested or self._ledger.objection(url):
            return
        known = self._known.get(url)
        if known and not schedule.is_walk_due(known, self._ledger.now):
            look = yield from self._reader.read_one(visit_to(url, known.etag, known.last_modified))
        else:
            look = yield from self._reader.read_one(url)
        if known and not look.is_list and not look.failed:
            is_unchanged = look.reason is None and look.url == record.url
            changes = {} if is_unchanged else {"regular": False, "led_at": None}
            self._noted[url] = replace(known, read_at=self._ledger.now, **changes)  # type: ignore[arg-type]
        yield from self._take(look, patience, nesting)

    def _take(self, look: Look, patience: int, nesting: int = 0) -> Steps[None]:
        if look.source is None or look.source.kind != "index":
            is_home_page = look is self._home
            yield from self.walker.walk(look, patience) if is_home_page else self.walker.enter(look, patience)
            return
        failures = self._reader.failures
        for url in self._children_to_read(look.source.entries) if nesting < _MAX_NESTING else ():
            yield from self._visit(url, FRONT, nesting=nesting + 1)
        record = ListRecord(
            url=look.url, kind="sitemap", read_at=self._ledger.now, walked_at=self._ledger.now, regular=True
        )
        if self._reader.failures == failures:
            record.etag, record.last_modified = look.etag, look.last_modified
        self._noted[look.url] = record

    def _children_to_read(self, entries: Iterable[Entry]) -> list[str]:
        """The sitemaps of an index that may hold news that is not known yet, the most likely first."""
        changed, undated = [], []
        for entry in entries:
            known = self._known.get(entry.url)
            if entry.changed is None and not self._ledger.has_old_address(entry.url):
                undated.append(entry.url)
            elif entry.changed and not self._ledger.is_long_ago(entry.changed):
                # A sitemap from a cache may be some minutes behind its index.
                if not (known and known.read_at and known.read_at > entry.changed + schedule.SOONEST):
                    changed.append(entry)
        changed.sort(
            key=lambda each: (not self._ledger.has_old_address(each.url), each.changed), reverse=True
        )
        if len(changed) > _MOST_CHILDREN:  # The dates are those of the request, and say nothing.
            undated, changed = [*undated, *(each.url for each in changed)], []
        ends = [*filter(date_in, undated), *undated[: -_CHILDREN - 1 : -1], *undated[:_CHILDREN]]
        self.walker.detours.add("sitemap index", undated)
        return [*(each.url for each in changed), *filter(self._ledger.is_wanted, ends)][:_MOST_CHILDREN]
