"""Following a list as far as it leads to news.

Patience is how many links in a row may turn out to be no fresh stories before the rest of their group is
left to the detours.
"""

import zlib
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from newsmap.discovery.addresses import series
from newsmap.discovery.links import Group
from newsmap.fetching import Steps
from newsmap.news import schedule
from newsmap.news.detours import Detours
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger
from newsmap.news.reader import Reader
from newsmap.news.sheets import CROWD, Sheet, sheet_of, without_old_tail
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import ListRecord

HOME, FRONT, ASIDE = 24, 5, 2
_HANDED_DOWN = {HOME: FRONT, FRONT: ASIDE}
BATCH = 16
ENOUGH = 3  # So many old or known stories show that the news has ended.
BLANK_PAGES = 3  # So many pages in a row without any story are a trap.


@dataclass
class _Walk:
    """One list, through its pages."""

    kind: str
    patience: int
    before: set[str] | None
    """The digests of the links that it had last time, if it is known."""
    seen: set[str] = field(default_factory=set)
    found: set[str] = field(default_factory=set)

    def had(self, url: str) -> bool:
        return self.before is not None and _digest(url) in self.before


class Walker:
    def __init__(self, reader: Reader, ledger: Ledger, store: NewsStore, home: Look) -> None:
        self._reader, self._ledger, self._store, self._home = reader, ledger, store, home
        self._on_home = {url for group in home.links.groups if not group.indexes for url in group.urls}
        self._on_home.update(home.links.feeds, home.links.stand_ins)
        self._boilerplate = {group.urls for group in home.links.groups}
        self._misses: Counter[str] = Counter()
        self._walked: list[tuple[ListRecord, _Walk]] = []
        self.detours = Detours()
        self.traps: set[str] = set()

    def walk(self, look: Look, patience: int) -> Steps[None]:
        """Follow the links of the list in `look` that are new, and its later pages while they are too."""
        first = sheet = sheet_of(look, self._ledger, self._home.links)
        record = self._store.lists.get(look.url) or ListRecord(
            url=look.url, kind=sheet.kind, read_at=self._ledger.now
        )
        walk = _Walk(sheet.kind, patience, None if record.links is None else set(record.links.split()))
        in_full = schedule.is_walk_due(record, self._ledger.now)
        failures, blanks = self._reader.failures, 0
        while True:
            for group in sheet.groups:
                yield from self._follow_group(group, sheet, walk)
            blanks = blanks + 1 if walk.before is None and self._is_blank(sheet) else 0
            goes_on = self._goes_on(sheet, walk, blanks, in_full=in_full)
            walk.seen |= sheet.urls
            if not goes_on or sheet.next_page is None:
                break
            if not (later := (yield from self._reader.read_one(sheet.next_page))).is_list:
                break
            sheet = sheet_of(later, self._ledger, self._home.links)

        record = replace(record, kind=first.kind, regular=self._is_regular(look, first))
        record.read_at = self._ledger.now
        if self._reader.failures == failures:  # Otherwise the next run takes the same links for new.
            record.links = " ".join(map(_digest, sorted(first.urls)))
            record.etag, record.last_modified = look.etag, look.last_modified
            record.walked_at = self._ledger.now if in_full else record.walked_at
        else:
            record.etag = record.last_modified = None
        self._walked.append((record, walk))

    def records(self) -> list[ListRecord]:
        """What to remember of the lists. A tag page has led to a story only if no regular list shows it."""
        shown = {
            url
            for record, walk in self._walked
            if record.regular and walk.kind != "sitemap"
            for url in walk.seen
        }
        return [
            replace(record, led_at=self._ledger.now)
            if walk.found - (set() if record.regular else shown)
            else record
            for record, walk in self._walked
        ]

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

    def _follow_group(self, group: Group, sheet: Sheet, walk: _Walk) -> Steps[None]:
        urls: Sequence[str] = [url for url in group.urls if url not in sheet.dated_old]
        is_first_page = not walk.seen
        if not (is_first_page and (walk.before is not None or sheet.url == self._home.url)):
            urls = without_old_tail(urls, self._ledger)
        self.detours.add(group.place, (url for url in urls if walk.had(url) and self._ledger.is_wanted(url)))
        new = [url for url in urls if not walk.had(url)]
        if walk.before is not None and is_first_page and group.teasers:
            self._ledger.expect(new)
        yield from self._follow(deque(new), group, walk, self._patience(group, sheet, walk))

    def _patience(self, group: Group, sheet: Sheet, walk: _Walk) -> int:
        is_known = walk.before is not None
        if group.indexes:
            return 0
        if sheet.kind != "front":
            return HOME if group.teasers or is_known else FRONT
        is_hub = not any(each.teasers and each.urls not in self._boilerplate for each in sheet.groups)
        if walk.patience == HOME or is_hub:
            return walk.patience
        if not group.teasers:
            return ASIDE if is_known else 0
        if sheet.is_major(group):
            return max(walk.patience, FRONT if is_known else 0)
        # A box of random old stories has other links on every request.
        return 0 if self._misses[group.place] >= ENOUGH else min(walk.patience, ENOUGH)

    def _follow(self, queue: deque[str], group: Group, walk: _Walk, patience: int) -> Steps[None]:
        left: float = patience
        oldest = self._ledger.now
        while queue and left > 0:
            batch: list[str] = []
            while queue and len(batch) < min(left, BATCH if group.teasers else ASIDE):
                url = queue.popleft()
                if self._ledger.is_fresh(url):
                    left = patience
                if self._ledger.is_wanted(url):
                    batch.append(url)
            for look in (yield from self._reader.read(batch)):
                if look.is_new:
                    walk.found.add(look.url)
                if (yield from self._leads_to_news(look, group, walk)):
                    left = patience = max(patience, FRONT)
                    self._misses[group.place] = -HOME
                    continue
                self._misses[group.place] += 1
                # A story newer than the one before shows that the list is not in order of time.
                when = self._ledger.meet(look.url).counts_from
                left -= 2 if look.is_list else 0.25 if when and when > oldest else 1
                oldest = when or oldest
        self.detours.add(group.place, queue)

    def _leads_to_news(self, look: Look, group: Group, walk: _Walk) -> Steps[bool]:
        known = self._reader.new_stories
        # A list among stories, in a sitemap or in a crowd of its like is a tag page as a rule.
        is_aside = len(group.urls) > CROWD or walk.kind == "sitemap" or self._has_stories(group)
        patience = min(_HANDED_DOWN.get(walk.patience, 0), ASIDE if is_aside else FRONT)
        if look.reason is Reason.NO_DATE and not group.teasers:  # Or it is a front in very plain markup.
            yield from self.walk(look, patience)
        else:
            yield from self.enter(look, patience)
        return self._ledger.is_fresh(look.url) or self._reader.new_stories > known

    def _has_stories(self, group: Group) -> bool:
        return any(map(self._ledger.is_story, group.urls[:CROWD]))

    def _goes_on(self, sheet: Sheet, walk: _Walk, blanks: int, *, in_full: bool) -> bool:
        if sheet.next_page is None or sheet.next_page in self._ledger.requested:
            return False
        # A tag page mostly repeats what is known, so it has to earn its second page.
        if (walk.patience > ASIDE or walk.found) and any(
            self._overflows(group, walk, in_full=in_full) for group in sheet.groups if sheet.is_major(group)
        ):
            return True
        if blanks >= BLANK_PAGES:
            self.traps.add(series(sheet.next_page))
            self._ledger.decide(
                self._ledger.meet(sheet.next_page), Reason.TRAP, "its series shows no stories"
            )
        elif blanks and sheet.kind == "front" and walk.patience > ASIDE:
            return True
        elif walk.before is None and sheet.kind == "front" and not self._ends_old(sheet):
            self.detours.add("later pages", [sheet.next_page])
        return False

    def _overflows(self, group: Group, walk: _Walk, *, in_full: bool) -> bool:
        """Whether the group is news to its end, so that there may be more on the next page."""
        known = [url in walk.seen or (walk.had(url) and not in_full) for url in group.urls]
        fresh = [self._ledger.is_fresh(url) for url in group.urls]
        news = [is_fresh and not is_known for is_fresh, is_known in zip(fresh, known, strict=True)]
        if not any(news) or not any(fresh[-ENOUGH:]):
            return False
        return sum(map(walk.had, group.urls[news.index(True) :])) < ENOUGH or in_full

    def _ends_old(self, sheet: Sheet) -> bool:
        tails = [group.urls[-ENOUGH:] for group in sheet.groups if group.teasers and sheet.is_major(group)]
        return any(
            len(tail) == ENOUGH
            and all(self._ledger.is_story(url) and not self._ledger.is_fresh(url) for url in tail)
            for tail in tails
        )

    def _is_blank(self, sheet: Sheet) -> bool:
        own = (group for group in sheet.groups if group.urls not in self._boilerplate)
        return not any(
            group.teasers and len(group.urls) >= ENOUGH for group in own
        ) and not self._has_own_stories(sheet)

    def _has_own_stories(self, sheet: Sheet) -> bool:
        is_home = sheet.url == self._home.url
        own = (group for group in sheet.groups if is_home or group.urls not in self._boilerplate)
        return any(self._ledger.is_story(url) for group in own for url in group.urls)

    def _is_regular(self, look: Look, sheet: Sheet) -> bool:
        if sheet.kind == "sitemap":
            return any(map(self._ledger.is_story, sheet.urls))
        if look is self._home:
            return True
        if not any(self._ledger.landing(url).url == look.url for url in self._on_home):
            return False
        is_listing = look.reason is Reason.LISTING and any(map(self._ledger.is_story, sheet.urls))
        return is_listing or self._has_own_stories(sheet)


def _digest(url: str) -> str:
    return f"{zlib.crc32(url.encode()):08x}"
