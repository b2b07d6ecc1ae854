"""Following a list, block by block and page by page, as far as it leads to news."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

from newsmap.discovery.blocks import LinkBlock
from newsmap.discovery.url_shapes import series
from newsmap.evidence.mentions import stored_mentions
from newsmap.fetch.frontier import Steps
from newsmap.news.fetching.fetcher import PageFetcher, request_for
from newsmap.news.fetching.imports import ImportWatch
from newsmap.news.fetching.recorder import RecordedPage
from newsmap.news.lists import order
from newsmap.news.lists.menus import Menus
from newsmap.news.lists.miss_budget import (
    SAMPLE_MISSES,
    BlockStats,
    ListKind,
    MissBudget,
    allowed_misses,
    kind_of_linked,
)
from newsmap.news.lists.page import ListingPage, listing_of
from newsmap.news.lists.samples import Samples
from newsmap.news.schedule.hints import dropped
from newsmap.news.schedule.lists import ListSchedule
from newsmap.news.schedule.trust import PROOF
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.store.news import ListRecord, link_digest

BLOCK_MISSES = Key[dict[str, int]]("barren places", {})
_AT_ONCE = 16  # Links of one block that are fetched before their results are looked at.
BLANK_PAGES = 3  # So many in a row are a trap.


@dataclass
class _Progress:
    """One list, through its pages."""

    record: ListRecord
    kind: ListKind
    before: frozenset[str] | None
    """The digests of the links that it had last time, if it is known."""
    in_full: bool
    seen: set[str] = field(default_factory=set)
    found: set[str] = field(default_factory=set)
    blanks: int = 0
    has_overflowed: bool = False
    is_sorted: bool = False
    """Whether its last page ran from new to old."""
    is_cut: bool = False
    """Whether a later page was due, and did not come."""

    def had(self, url: str) -> bool:
        return self.before is not None and link_digest(url) in self.before


class ListingCrawler:
    def __init__(
        self, fetcher: PageFetcher, home: RecordedPage, schedule: ListSchedule, imports: ImportWatch
    ) -> None:
        self._fetcher, self._known, self._store = fetcher, fetcher.known, fetcher.known.store
        self._home, self._schedule, self._imports = home, schedule, imports
        self._on_home = frozenset(home.links.urls)
        self._menus = Menus(self._known, home)
        self._stats = BlockStats(self._store.meta[BLOCK_MISSES])
        self._crawled: list[_Progress] = []
        # The seed comes from the state, so that the same state and site give the same run.
        self.samples = Samples(Random(str([run.started.timestamp() for run in self._store.runs(1)])))
        self.traps: set[str] = set()

    def enter(self, page: RecordedPage, kind: ListKind) -> Steps[None]:
        """Crawl `page` if it is a list. If it is a fresh story, note its links."""
        if page.source and page.source.kind == "index":
            self.samples.add("sitemap index", (entry.url for entry in page.source.entries))
        elif page.is_list:
            yield from self.crawl(page, kind)
        elif self._known.is_fresh(page.url):
            for block in page.links.blocks:
                urls = order.without_old_tail(block.urls, self._known)
                self.samples.add(block.position, filter(self._known.is_wanted, urls))

    def crawl(self, page: RecordedPage, kind: ListKind) -> Steps[None]:
        """Follow the links of the list in `page` that are new, and its later pages while they are too."""
        now, failures = self._known.now, self._fetcher.failures
        first = listing_of(page, self._known, self._home.links)
        record = self._store.lists.get(page.url) or ListRecord(url=page.url, kind=first.kind, read_at=now)
        before = None if record.links is None else record.shown()
        progress = _Progress(record, kind, before, in_full=self._schedule.is_full_read_due(record))
        self._menus.note_depth(record, first)
        yield from self._follow_pages(first, progress)

        self._known.read_again(dropped(record.main_list(), first.main, self._known))
        progress.has_overflowed = before is None or any(url in self._fetcher.found for url in first.main[-1:])
        record.kind, record.is_static = first.kind, page.has_own_text
        record.is_covered |= any(map(self._is_shown_elsewhere, first.main))
        record.regular = self._menus.is_regular(record, page, first)
        record.etag = record.last_modified = None
        if self._fetcher.failures == failures:  # Otherwise the next run takes the same links for new.
            record.read_at = record.parsed_at = now
            record.set_links(self._with_targets(first.main), self._with_targets(first.in_order))
            record.etag, record.last_modified = page.header("etag"), page.header("last-modified")
            record.completed_at = self._schedule.completed_at(
                record, in_full=progress.in_full, is_cut=progress.is_cut
            )
        self._crawled.append(progress)

    def as_read(self, url: str) -> ListRecord | None:
        """The list as this run has found it, unless more stories may have come than it has room for."""
        url = self._known.registry.resolve_redirects(url).url
        progress = next((crawled for crawled in self._crawled if crawled.record.url == url), None)
        if progress is None:
            return self._store.lists.get(url)
        return None if progress.has_overflowed else progress.record

    def has_feed_shown_all(self) -> bool:
        """Whether a feed was read back to its old stories, and no other list has added one."""
        found = self._fetcher.found
        feeds = (progress.seen for progress in self._crawled if progress.record.kind == "feed")
        return len(found) >= PROOF and any(
            urls.issuperset(found) and any(map(self._known.is_old, urls)) for urls in feeds
        )

    def save(self) -> None:
        """Store the lists. A tag page has found a story only if no regular list shows it."""
        regular = [progress for progress in self._crawled if progress.record.regular]
        shown = {url for progress in regular if progress.record.kind != "sitemap" for url in progress.seen}
        for progress in self._crawled:
            if progress.found if progress.record.regular else progress.found - shown:
                progress.record.found_news_at = self._known.now
        self._store.lists.save(progress.record for progress in self._crawled)
        self._store.meta[BLOCK_MISSES] = self._stats.to_json()

    def _follow_pages(self, listing: ListingPage, progress: _Progress) -> Steps[None]:
        is_beyond = False
        while True:
            for block in listing.blocks:
                yield from self._follow_block(block, listing, progress, is_beyond=is_beyond)
            onward = self._page_after(listing, progress)
            progress.seen |= listing.urls
            if onward is None:
                return
            # Old stories at the end may be pinned there, so the next page is still sampled.
            is_beyond = order.ends_old(listing, self._known)
            progress.is_sorted = any(order.runs_new_to_old(each.urls, self._known) for each in listing.own)
            page = yield from self._fetcher.fetch_one(replace(request_for(onward), revalidate=True))
            listing = listing_of(page, self._known, self._home.links)
            progress.is_cut = not (is_beyond or progress.blanks or listing.has_teasers)
            if not (listing.blocks or listing.next_page) or self._known.is_story(page.url):
                return

    def _page_after(self, listing: ListingPage, progress: _Progress) -> str | None:
        """The next page, if it is worth reading now."""
        onward, known = listing.next_page, self._known
        if onward is None or onward in known.requested:
            return None
        if progress.record.url == self._home.url and self.has_feed_shown_all():
            return None  # The section pages have borne out the feed.
        # A tag page mostly repeats what is known, so its second page is read only after a story.
        is_trusted = progress.kind > ListKind.TAG or bool(progress.found)
        if is_trusted and order.news_continues(
            listing, known, progress.seen, partial(self._was_known, progress)
        ):
            return onward
        if progress.before is not None or listing.kind != "page":
            return None
        progress.blanks = progress.blanks + 1 if order.is_blank(listing, known) else 0
        if progress.blanks >= BLANK_PAGES:
            self.traps.add(series(onward))
            known.registry.set_reason(
                known.registry.record_seen(onward), Reason.TRAP, "its series has no stories"
            )
        elif progress.blanks and is_trusted:
            return onward
        elif not order.ends_old(listing, known):
            self.samples.add("later pages", [onward])
        return None

    def _was_known(self, progress: _Progress, url: str) -> bool:
        """Whether the last reading of the list could have seen `url`. A full one ignores that."""
        if progress.in_full or progress.before is None:
            return False
        # Only the links of the first page are kept. For later pages, the age of the record has to do.
        return progress.had(url) or (
            bool(progress.seen)
            and self._known.registry.record_seen(url).first_seen <= progress.record.read_at
        )

    def _follow_block(
        self, block: LinkBlock, listing: ListingPage, progress: _Progress, *, is_beyond: bool
    ) -> Steps[None]:
        urls: Sequence[str] = [url for url in block.urls if url not in listing.dated_old]
        # A new link is read whatever its URL says, which may be the day of a draft.
        shows_arrivals = not progress.seen and progress.before is not None
        if not shows_arrivals:
            urls = order.without_old_tail(
                urls, self._known, spare=order.OLD_TAIL * (listing.url == self._home.url)
            )
        self.samples.add(block.position, filter(progress.had, urls))
        new = deque(url for url in urls if not progress.had(url))
        if shows_arrivals and block.teasers:
            for url in new:
                self._known.mark_expected(url)

        limit = allowed_misses(block, listing, progress.kind, is_known=progress.before is not None)
        if any(map(self._known.is_fresh, urls)):
            self._stats.hit(block)
        is_reshuffled = listing.kind == "page" and len(new) * 2 > len(urls)
        if is_reshuffled and self._stats.is_unproductive(block, progress.record.url):
            limit = 0
        budget = MissBudget(
            min(limit, 1) if is_beyond else limit,
            self._known.now,
            may_be_sorted=listing.url != self._home.url,  # Its top may be sorted, and the rest by hand.
            in_order=order.SORTED * progress.is_sorted,
        )
        yield from self._follow(new, block, progress, budget)
        if listing.kind == "page" and block.teasers and budget.may_hide_news:
            new.reverse()
            budget.start_from_end()
            yield from self._follow(new, block, progress, budget)
        self.samples.add(block.position, new)
        if order.runs_old_to_new(block, self._known):
            self.samples.add(f"pages of {series(progress.record.url)}", listing.pagers)

    def _follow(
        self, queue: deque[str], block: LinkBlock, progress: _Progress, budget: MissBudget
    ) -> Steps[None]:
        is_beside_news = bool(progress.found) and progress.found.isdisjoint(block.urls)
        while queue and budget.left > 0:
            batch: list[str] = []
            while queue and len(batch) < min(budget.left, _AT_ONCE if block.teasers else SAMPLE_MISSES):
                if self._known.is_wanted(url := queue.popleft()) or self._known.may_become_story(url):
                    batch.append(url)
                elif self._known.is_fresh(url):
                    budget.hit(self._known.time_of(url), was_known=True)
            pages = yield from self._fetcher.fetch(batch)
            yield from self._imports.check_if_due()
            for page in pages:
                if (yield from self._leads_to_news(page, block, progress)):
                    budget.hit(self._known.time_of(page.url))
                    self._stats.hit(block)
                elif self._is_section(page, block, progress):
                    budget.hit(None, was_known=True)
                else:
                    budget.miss(self._known.time_of(page.url), is_list=page.is_list)
                    # A quiet list is no sign. Old stories beside the news, or as arrivals, are.
                    is_telling = is_beside_news or (progress.before is not None and not progress.seen)
                    self._stats.miss(block, progress.record.url, counts_for_long=is_telling)

    def _with_targets(self, urls: Iterable[str]) -> Iterator[str]:
        return (each for url in urls for each in (url, self._known.registry.resolve_redirects(url).url))

    def _is_shown_elsewhere(self, url: str) -> bool:
        """Whether a feed has shown the story, or the home page does."""
        record = self._known.registry.resolve_redirects(url)
        is_in_feed = bool(stored_mentions(record.mentions).feed_titles)
        return self._known.is_fresh(url) and (is_in_feed or url in self._on_home)

    def _is_section(self, page: RecordedPage, block: LinkBlock, progress: _Progress) -> bool:
        """A menu is followed to its end while it leads to lists of stories, even if they are all known."""
        is_menu = progress.kind is ListKind.MAIN and not block.teasers and not block.indexes
        return is_menu and page.is_list and listing_of(page, self._known, self._home.links).has_teasers

    def _leads_to_news(self, page: RecordedPage, block: LinkBlock, progress: _Progress) -> Steps[bool]:
        if page.is_new:
            progress.found.add(page.url)
        before = self._fetcher.new_stories
        among_stories = progress.record.kind == "sitemap" or any(map(self._known.is_story, block.urls))
        kind = kind_of_linked(progress.kind, block, among_stories=among_stories)
        yield from self.enter(page, max(kind, ListKind.TAG) if self._menus.lead_to(page.url) else kind)
        return self._known.is_fresh(page.url) or self._fetcher.new_stories > before
