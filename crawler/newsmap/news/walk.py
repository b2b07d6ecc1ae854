"""Following a list, group by group and page by page, as far as it leads to news."""

import zlib
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random

from newsmap.discovery.links import Group
from newsmap.discovery.url_patterns import series
from newsmap.fetch.frontier import Steps
from newsmap.news import paging, patience, schedule
from newsmap.news.detours import Detours
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger
from newsmap.news.menus import Menus
from newsmap.news.patience import ASIDE, BOX, FRONT, HOME, Patience, Places
from newsmap.news.reader import Reader
from newsmap.news.sheets import Sheet, sheet_of, without_old_tail
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import ListRecord

BATCH = 16
BLANK_PAGES = 3  # So many in a row are a trap.


@dataclass
class _Walk:
    """One list, through its pages."""

    record: ListRecord
    patience: int
    before: frozenset[str] | None
    """The digests of the links that it had last time, if it is known."""
    in_full: bool
    seen: set[str] = field(default_factory=set)
    found: set[str] = field(default_factory=set)
    blanks: int = 0
    is_cut: bool = False
    """Whether a later page was due, and did not come."""

    def had(self, url: str) -> bool:
        return self.before is not None and _digest(url) in self.before


class Walker:
    def __init__(self, reader: Reader, ledger: Ledger, store: NewsStore, home: Look) -> None:
        self._reader, self._ledger, self._store, self._home = reader, ledger, store, home
        self._menus = Menus(ledger, home)
        self.places = Places(store.meta.get("barren places", {}))
        self._walks: list[_Walk] = []
        self.detours = Detours(Random(ledger.now.timestamp()))
        self.traps: set[str] = set()

    def enter(self, look: Look, given: int) -> Steps[None]:
        """Walk `look` with the patience `given` if it is a list. If it is a fresh story, note its links."""
        if look.source and look.source.kind == "index":
            self.detours.add("sitemap index", (entry.url for entry in look.source.entries))
        elif look.is_list:
            yield from self.walk(look, given)
        elif self._ledger.is_fresh(look.url):
            for group in look.links.groups:
                urls = without_old_tail(group.urls, self._ledger)
                self.detours.add(group.place, filter(self._ledger.is_wanted, urls))

    def walk(self, look: Look, given: int) -> Steps[None]:
        """Follow the links of the list in `look` that are new, and its later pages while they are too."""
        now, failures = self._ledger.now, self._reader.failures
        first = sheet_of(look, self._ledger, self._home.links)
        record = self._store.lists.get(look.url) or ListRecord(url=look.url, kind=first.kind, read_at=now)
        before = None if record.links is None else frozenset(record.links.split())
        walk = _Walk(record, given, before, in_full=schedule.is_walk_due(record, now))
        self._menus.place(record, first)
        yield from self._turn_pages(first, walk)

        record.kind = first.kind
        record.regular = self._menus.is_regular(record, look, first)
        record.etag = record.last_modified = None
        if self._reader.failures == failures:  # Otherwise the next run takes the same links for new.
            record.read_at = now
            record.links = " ".join(map(_digest, sorted(first.urls)))
            record.etag, record.last_modified = look.etag, look.last_modified
            record.walked_at = schedule.walked_at(record, now, in_full=walk.in_full, is_cut=walk.is_cut)
        self._walks.append(walk)

    def records(self) -> list[ListRecord]:
        """What to remember of the lists. A tag page has led to a story only if no regular list shows it."""
        regular = [walk for walk in self._walks if walk.record.regular]
        shown = {url for walk in regular if walk.record.kind != "sitemap" for url in walk.seen}
        for walk in self._walks:
            if walk.found if walk.record.regular else walk.found - shown:
                walk.record.led_at = self._ledger.now
        return [walk.record for walk in self._walks]

    def _turn_pages(self, sheet: Sheet, walk: _Walk) -> Steps[None]:
        is_beyond = False
        while True:
            for group in sheet.groups:
                yield from self._follow_group(group, sheet, walk, most=1 if is_beyond else HOME)
            onward = self._page_after(sheet, walk)
            walk.seen |= sheet.urls
            if onward is None:
                return
            # Old stories at the foot may be pinned there, so the next page still gets a glance.
            is_beyond = paging.ends_old(sheet, self._ledger)
            look = yield from self._reader.read_one(onward)
            sheet = sheet_of(look, self._ledger, self._home.links)
            walk.is_cut = not is_beyond and not walk.blanks and not any(each.teasers for each in sheet.own)
            if not (sheet.groups or sheet.next_page) or self._ledger.is_story(look.url):
                return

    def _page_after(self, sheet: Sheet, walk: _Walk) -> str | None:
        """The next page, if it is worth reading now."""
        onward, ledger = sheet.next_page, self._ledger
        if onward is None or onward in ledger.requested:
            return None
        # A tag page mostly repeats what is known, so it has to earn its second page.
        is_trusted = walk.patience > ASIDE or bool(walk.found)
        if is_trusted and paging.overflows(sheet, ledger, walk.seen, partial(self._was_known, walk)):
            return onward
        if walk.before is not None or sheet.kind != "front":
            return None
        walk.blanks = walk.blanks + 1 if paging.is_blank(sheet, ledger) else 0
        if walk.blanks >= BLANK_PAGES:
            self.traps.add(series(onward))
            ledger.decide(ledger.meet(onward), Reason.TRAP, "its series shows no stories")
        elif walk.blanks and is_trusted:
            return onward
        elif not paging.ends_old(sheet, ledger):
            self.detours.add("later pages", [onward])
        return None

    def _was_known(self, walk: _Walk, url: str) -> bool:
        """Whether the last visit to the list could have met `url`. A full walk takes nothing for known."""
        if walk.in_full or walk.before is None:
            return False
        # Only the first page's links are kept. For later pages, the age of the record has to do.
        return walk.had(url) or (bool(walk.seen) and self._ledger.meet(url).first_seen <= walk.record.read_at)

    def _follow_group(self, group: Group, sheet: Sheet, walk: _Walk, *, most: int) -> Steps[None]:
        urls: Sequence[str] = [url for url in group.urls if url not in sheet.dated_old]
        # A link that has just appeared is read whatever its address says, which may be the day of a draft.
        shows_arrivals = not walk.seen and walk.before is not None
        if not shows_arrivals and sheet.url != self._home.url:
            urls = without_old_tail(urls, self._ledger)
        self.detours.add(group.place, filter(walk.had, urls))
        new = deque(url for url in urls if not walk.had(url))
        if shows_arrivals and group.teasers:
            self._ledger.expect(new)

        full = patience.for_group(group, sheet, walk.patience, is_known=walk.before is not None)
        if any(map(self._ledger.is_fresh, urls)):
            self.places.hit(group)
        is_reshuffled = sheet.kind == "front" and len(new) * 2 > len(urls)
        is_barren = is_reshuffled and self.places.is_barren(group, walk.record.url)
        left = Patience(0 if is_barren else min(full, most), self._ledger.now)
        yield from self._follow(new, group, walk, left)
        if sheet.kind == "front" and group.teasers and (left.full >= FRONT or left.rises >= BOX):
            # The news may lie below a long row of sticky posts, or the list may run from old to new.
            new.reverse()
            left.turn_round()
            yield from self._follow(new, group, walk, left)
        self.detours.add(group.place, new)
        if paging.runs_old_to_new(group, self._ledger):
            self.detours.add(f"pages of {series(walk.record.url)}", sheet.pagers)

    def _follow(self, queue: deque[str], group: Group, walk: _Walk, left: Patience) -> Steps[None]:
        is_beside_news = bool(walk.found) and walk.found.isdisjoint(group.urls)
        while queue and left.left > 0:
            batch: list[str] = []
            while queue and len(batch) < min(left.left, BATCH if group.teasers else ASIDE):
                if self._ledger.is_wanted(url := queue.popleft()):
                    batch.append(url)
                elif self._ledger.is_fresh(url):
                    left.hit(was_known=True)
            for look in (yield from self._reader.read(batch)):
                if (yield from self._leads_to_news(look, group, walk)):
                    left.hit()
                    self.places.hit(group)
                else:
                    left.miss(self._ledger.meet(look.url).counts_from, is_list=look.is_list)
                    # A quiet list is no sign. Old stories beside the news, or as arrivals, are.
                    is_telling = is_beside_news or (walk.before is not None and not walk.seen)
                    self.places.miss(group, walk.record.url, is_telling=is_telling)

    def _leads_to_news(self, look: Look, group: Group, walk: _Walk) -> Steps[bool]:
        if look.is_new:
            walk.found.add(look.url)
        known = self._reader.new_stories
        among_stories = walk.record.kind == "sitemap" or any(map(self._ledger.is_story, group.urls))
        given = patience.handed_down(walk.patience, group, among_stories=among_stories)
        yield from self.enter(look, max(given, ASIDE if self._menus.lead_to(look.url) else 0))
        return self._ledger.is_fresh(look.url) or self._reader.new_stories > known


def _digest(url: str) -> str:
    return f"{zlib.crc32(url.encode()):08x}"
