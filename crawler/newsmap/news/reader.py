"""Fetching pages within the run's budget, each through to the page that it stands for."""

import re
from collections.abc import Sequence
from datetime import timedelta

from newsmap.config import Config
from newsmap.fetch.frontier import Steps
from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.requests import PAGE_LIMIT, SITEMAP_LIMIT, FetchRequest
from newsmap.fetch.site import Site
from newsmap.news.intake import Intake, Look
from newsmap.news.knowledge import Knowledge
from newsmap.news.ledger import Ledger
from newsmap_pipelines.clock import Clock
from newsmap_pipelines.copies import copy_of
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.records import PageRecord
from newsmap_pipelines.urls import is_marked_copy, original_of

_MOST_AT_ONCE = 32
_MAY_BE_SITEMAP = re.compile(r"sitemap|\.xml|\.gz", re.I)


class OverBudget(Exception):
    """Its text names the setting that ended the run."""


class Reader:
    def __init__(
        self, intake: Intake, ledger: Ledger, knowledge: Knowledge, site: Site, config: Config, clock: Clock
    ) -> None:
        self._intake, self._ledger, self._knowledge = intake, ledger, knowledge
        self._site, self._config, self._clock = site, config, clock
        self._next_lesson = 16
        self.new_stories = 0
        self.failures = 0

    @property
    def requests(self) -> int:
        return len(self._ledger.requested)

    def read_one(self, visit: FetchRequest | str) -> Steps[Look]:
        return (yield from self.read([visit]))[0]

    def read(self, visits: Sequence[FetchRequest | str], hops: int = 0) -> Steps[list[Look]]:
        """One look for each visit, of the page where its redirects and its canonical link end."""
        batch = [visit_to(each) if isinstance(each, str) else each for each in visits]
        looks: list[Look] = []
        while len(looks) < len(batch):
            affordable = batch[len(looks) :][: self._allowance()]
            self._ledger.requested.update(visit.url for visit in affordable)
            looks += [self._intake.take(answer) for answer in (yield affordable)]
            self._ledger.commit()
        self.failures += sum(look.failed for look in looks)
        if self.requests >= self._next_lesson:  # A site's date order or zone may take a few pages to show.
            self._next_lesson *= 2
            self._knowledge.learn()
        for index, look in enumerate(looks):
            if look.reason is Reason.REDIRECT and hops < MAX_REDIRECTS:
                looks[index] = yield from self._follow_redirect(look, hops + 1)
            elif look.reason is Reason.READY and hops < MAX_REDIRECTS:
                looks[index] = yield from self._read_original(look, hops + 1)
        self.new_stories += 0 if hops else sum(look.is_new for look in looks)
        return looks

    def _allowance(self) -> int:
        """How many requests may go out before the budgets are checked again."""
        if self._site.requests >= self._config.max_requests:
            raise OverBudget(f"max_requests ({self._config.max_requests})")
        if self._clock() - self._ledger.now > timedelta(minutes=self._config.max_minutes):
            raise OverBudget(f"max_minutes ({self._config.max_minutes:g})")
        is_paced = (
            max(self._site.crawl_delay, self._config.delay) >= 1
        )  # Then the clock is checked each time.
        return 1 if is_paced else min(self._config.max_requests - self._site.requests, _MOST_AT_ONCE)

    def _read_original(self, look: Look, hops: int) -> Steps[Look]:
        """Read the page that a fresh story may be a copy of. The copy is news only if that page is."""
        record = self._ledger.meet(look.url)
        original = record.canonical or original_of(look.url)
        if original is None or not self._ledger.is_fresh(look.url):
            return look
        if record.canonical or is_marked_copy(look.url):
            self._hand_over(look.url, original)
            if self._ledger.is_wanted(original):
                [other] = yield from self.read([original], hops)
                return other if other.is_new else look
        if copy_of(look.url, record.headline or "", record.canonical, self._ledger.get):
            look.is_new = False
        return look

    def _follow_redirect(self, look: Look, hops: int) -> Steps[Look]:
        target = self._site.adopt(look.detail) or look.detail
        record = self._hand_over(look.url, target)
        # A circle may be a site's way of setting a cookie, so it gets one more round.
        is_circle = self._intake.looks.get(target) is Reason.REDIRECT and hops <= 3
        is_known = target in self._ledger.requested or (
            record.counts_from and not self._ledger.is_wanted(target)
        )
        if self._ledger.objection(target) or (is_known and not is_circle):
            return Look(target, None)
        return (yield from self.read([target], hops))[0]

    def _hand_over(self, url: str, target: str) -> PageRecord:
        """Meet the page that `url` stands for, and pass on the time that a feed gave for `url`."""
        record, feed_time = self._ledger.meet(target, url), self._ledger.meet(url).feed_time
        if feed_time and record.feed_time is None:
            record.feed_time = feed_time
            self._ledger.save(record)
        return record


def visit_to(url: str, etag: str | None = None, last_modified: str | None = None) -> FetchRequest:
    return FetchRequest(
        url, etag, last_modified, SITEMAP_LIMIT if _MAY_BE_SITEMAP.search(url) else PAGE_LIMIT
    )
