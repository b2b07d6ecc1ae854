"""Following a list as far as it leads to news.

Patience is how many links in a row may turn out to be no fresh stories before the rest of their group is
left to the detours.
"""

import zlib
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from newsmap.discovery.addresses import series
from newsmap.discovery.links import Group
from newsmap.fetching import Steps
from newsmap.news import paging, schedule
from newsmap.news.detours import Detours
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger
from newsmap.news.reader import Reader
from newsmap.news.sheets import CROWD, Sheet, sheet_of, without_old_tail
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import ListRecord

HOME, FRONT, BOX, ASIDE = 24, 5, 3, 2
_HANDED_DOWN = {HOME: FRONT, FRONT: ASIDE}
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

    def had(self, url: str) -> bool:
        return self.before is not None and _digest(url) in self.before


class Walker:
    def __init__(self, reader: Reader, ledger: Ledger, store: NewsStore, home: Look) -> None:
        self._reader, self._ledger, self._store, self._home = reader, ledger, store, home
        self._on_home = {url for group in home.links.groups if not group.indexes for url in group.urls}
        self._on_home.update(home.links.feeds, home.links.stand_ins, [home.url])
        self._misses: Counter[str] = Counter()
        self._walks: list[_Walk] = []
        self.detours = Detours()
        self.traps: set[str] = set()

    def enter(self, look: Look, patience: int) -> Steps[None]:
        """Walk `look` if it is a list. If it is a fresh story, note its links as detours."""
        if look.source and look.source.kind == "index":
            self.detours.add("sitemap index", (entry.url for entry in look.source.entries))
        elif look.is_list:
            yield from self.walk(look, patience)
        elif self._ledger.is_fresh(look.url):
            for group in look.links.groups:
                urls = without_old_tail(group.urls, self._ledger)
                self.detours.add(group.place, filter(self._ledger.is_wanted, urls))

    def walk(self, look: Look, patience: int) -> Steps[None]:
        """Follow the links of the list in `look` that are new, and its later pages while they are too."""
        now, failures = self._ledger.now, self._reader.failures
        first = sheet_of(look, self._ledger, self._home.links)
        record = self._store.lists.get(look.url) or ListRecord(url=look.url, kind=first.kind, read_at=now)
        before = None if record.links is None else frozenset(record.links.split())
        walk = _Walk(record, patience, before, in_full=schedule.is_walk_due(record, now))
        yield from self._turn_pages(first, walk)

        record.kind, record.read_at, record.regular = first.kind, now, self._is_regular(look, first)
        record.etag = record.last_modified = None
        if self._reader.failures == failures:  # Otherwise the next run takes the same links for new.
            record.links = " ".join(map(_digest, sorted(first.urls)))
            record.etag, record.last_modified = look.etag, look.last_modified
            record.walked_at = now if walk.in_full else record.walked_at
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
        while True:
            for group in sheet.groups:
                yield from self._follow_group(group, sheet, walk)
            onward = self._page_after(sheet, walk)
            walk.seen |= sheet.urls
            if onward is None or not (look := (yield from self._reader.read_one(onward))).is_list:
                return
            sheet = sheet_of(look, self._ledger, self._home.links)

    def _page_after(self, sheet: Sheet, walk: _Walk) -> str | None:
        """The next page, if it is worth reading now."""
        onward, ledger = sheet.next_page, self._ledger
        if onward is None or onward in ledger.requested:
            return None
        # A tag page mostly repeats what is known, so it has to earn its second page.
        is_trusted = walk.patience > ASIDE or bool(walk.found)
        if is_trusted and paging.overflows(
            sheet, ledger, walk.seen, lambda url: not walk.in_full and walk.had(url)
        ):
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

    def _follow_group(self, group: Group, sheet: Sheet, walk: _Walk) -> Steps[None]:
        urls: Sequence[str] = [url for url in group.urls if url not in sheet.dated_old]
        # A link that has just appeared is read whatever its address says, which may be the day of a draft.
        shows_arrivals = not walk.seen and walk.before is not None
        if not shows_arrivals and sheet.url != self._home.url:
            urls = without_old_tail(urls, self._ledger)
        self.detours.add(group.place, (url for url in urls if walk.had(url) and self._ledger.is_wanted(url)))
        new = deque(url for url in urls if not walk.had(url))
        if shows_arrivals and group.teasers:
            self._ledger.expect(new)
        if (yield from self._follow(new, group, walk, self._patience(group, sheet, walk))):
            new.reverse()
            yield from self._follow(new, group, walk, ASIDE)
        self.detours.add(group.place, new)

    def _patience(self, group: Group, sheet: Sheet, walk: _Walk) -> int:
        is_known = walk.before is not None
        if group.indexes:
            return 0
        if sheet.kind != "front":
            return HOME if group.teasers or is_known else FRONT
        if walk.patience == HOME or not any(each.teasers for each in sheet.own):  # Or it lists only lists.
            return walk.patience
        if not group.teasers:
            return ASIDE if is_known else 0
        if sheet.is_major(group):
            return max(walk.patience, FRONT if is_known else 0)
        # A box of random old stories has other links on every request.
        return 0 if self._misses[group.place] >= BOX else min(walk.patience, BOX)

    def _follow(self, queue: deque[str], group: Group, walk: _Walk, patience: int) -> Steps[bool]:
        """Read from `queue` while patience lasts. Returns whether the newer stories seem to come last."""
        left: float = patience
        previous, rises = self._ledger.now, 0
        while queue and left > 0:
            batch: list[str] = []
            while queue and len(batch) < min(left, BATCH if group.teasers else ASIDE):
                if self._ledger.is_fresh(url := queue.popleft()):
                    left = patience
                if self._ledger.is_wanted(url):
                    batch.append(url)
            for look in (yield from self._reader.read(batch)):
                if (yield from self._leads_to_news(look, group, walk)):
                    left = patience = max(patience, FRONT)
                    self._misses[group.place] = -HOME
                    continue
                self._misses[group.place] += 1
                # A story newer than the one before shows that the list does not run from new to old.
                when = self._ledger.meet(look.url).counts_from or previous
                rises = rises + 1 if when > previous else 0
                left -= 2 if look.is_list else 0.25 if rises else 1
                previous = when
        return rises >= BOX

    def _leads_to_news(self, look: Look, group: Group, walk: _Walk) -> Steps[bool]:
        if look.is_new:
            walk.found.add(look.url)
        known = self._reader.new_stories
        # A list among stories, in a sitemap or in a crowd of its like is a tag page as a rule.
        is_aside = (
            len(group.urls) > CROWD
            or walk.record.kind == "sitemap"
            or any(map(self._ledger.is_story, group.urls))
        )
        patience = min(_HANDED_DOWN.get(walk.patience, 0), ASIDE if is_aside else FRONT)
        if look.reason is Reason.NO_DATE and not group.teasers:  # Or it is a front in very plain markup.
            yield from self.walk(look, patience)
        else:
            yield from self.enter(look, patience)
        return self._ledger.is_fresh(look.url) or self._reader.new_stories > known

    def _is_regular(self, look: Look, sheet: Sheet) -> bool:
        has_stories = any(map(self._ledger.is_story, sheet.urls))
        if sheet.kind == "sitemap":
            return has_stories
        is_on_home = any(self._ledger.landing(url).url == look.url for url in self._on_home)
        is_listing = look.reason is Reason.LISTING and has_stories
        return is_on_home and (is_listing or paging.has_own_stories(sheet, self._ledger))


def _digest(url: str) -> str:
    return f"{zlib.crc32(url.encode()):08x}"
