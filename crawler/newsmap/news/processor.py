"""From a parsed response to the records: that of its own URL, and those of the URLs that it names."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

from newsmap.discovery.responses import PageResult
from newsmap.discovery.sessions import SessionParams
from newsmap.evidence.mentions import stored_mentions
from newsmap.extract import Evidence
from newsmap.news import schedule
from newsmap.news.known_pages import LISTS, KnownPages
from newsmap.news.mass_changes import Change, change_of, new_heading, shift_of
from newsmap.news.readings import is_of_earlier_version
from newsmap.news.reported_changes import has_new_title, modified
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.reasons import UNCLEAR, UNREADABLE, Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import url_key

logger = logging.getLogger(__name__)

GONE = frozenset({Reason.NOT_FOUND, Reason.SOFT_404, Reason.REDIRECT})
_TEMPORARY = UNCLEAR | {Reason.ROBOTS}
_MAY_PASS = UNREADABLE | {Reason.NOT_FOUND, Reason.SOFT_404, Reason.NOINDEX, Reason.PASSWORD}
_SETTLED = LISTS | {Reason.REDIRECT, Reason.NOT_HTML, Reason.TOO_LARGE}
_NO_PAGE = frozenset({Reason.EMPTY, Reason.NOT_HTML, Reason.TOO_LARGE})
_NOINDEX_HEADER = re.compile(r"noindex|unavailable_after|(?:^|[\n,:]\s*)none", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedPage(PageResult):
    """Its `reason` is READY for a story that could be listed, and None if the page is unchanged."""

    is_list: bool = False
    is_new: bool = False
    """Whether it is a fresh story that was not known before."""

    @property
    def failed(self) -> bool:
        return self.reason in UNCLEAR


class ResponseProcessor:
    def __init__(self, known: KnownPages, sessions: SessionParams) -> None:
        self._known, self._registry, self._sessions = known, known.registry, sessions
        self.results: dict[str, Reason | None] = {}
        """What each request of this run showed."""
        self.unconfirmed: dict[str, PageRecord] = {}
        """What listed stories seem to have become. They stay as they were until that is confirmed."""
        self.changes: dict[str, Change] = {}
        """What has happened to the stories of this run, where it may have happened to many."""
        self.shifts: dict[str, Change] = {}
        self.temporary_redirects: set[str] = set()
        self.oldest_list: RecordedPage | None = None
        """The one that a cache has held for the longest."""
        self._before: dict[str, PageRecord] = {}
        self.warning: str | None = None
        """The first about a story's markup."""
        self._stories: set[object] = set()

    def process(self, batch: Sequence[PageResult]) -> list[RecordedPage]:
        """If a batch adds much, the site model learns from it before its pages are judged."""
        for page in batch:
            self._registry.record_seen(page.url)
            if (twin := self._registry.get(url_key(page.url))) and twin.url != page.url:
                self._registry.add_mentions(page.url, stored_mentions(twin.mentions))
            self._record_links(page)
        self._known.learn_from([page.evidence for page in batch if page.evidence])
        recorded = list(map(self._process, batch))
        self._registry.commit()
        return recorded

    def _process(self, page: PageResult) -> RecordedPage:
        old = self._registry.record_seen(page.url)
        new = replace(
            old, fetched_at=page.at, read_with=self._known.settings_digest, failures=0, last_error=""
        )
        if page.status == 304:
            reason, detail, is_new = None, "", False
            self._record_unchanged(new, page)
        else:
            self._read(page, new, old)
            reason, detail = new.reason, new.detail
            self._note_change(old, new, page.evidence)
            is_new = self._record(old, new, page) and self._is_new_story(old, new)
        # A page with a text and no date may be a section page in very plain markup, or show whole posts.
        may_be_list = reason is Reason.NO_DATE and not self._known.story_urls.match(page.url, strictly=True)
        self.results[page.url] = reason
        if page.is_temporary_redirect:
            self.temporary_redirects.add(page.url)
        logger.info("%s: %s %s", page.url, reason or "unchanged", detail)
        values = {each.name: getattr(page, each.name) for each in fields(page)}
        values |= {"reason": reason, "detail": detail, "evidence": None, "mentions": {}}
        recorded = RecordedPage(**values, is_list=reason in LISTS or may_be_list, is_new=is_new)
        stored = self._known.store.lists.get(page.url) if page.age else None
        if stored and stored.regular and not (self.oldest_list and self.oldest_list.age > page.age):
            self.oldest_list = recorded
        return recorded

    def confirm(self, url: str) -> None:
        record = self.unconfirmed.pop(url)
        record.reason = Reason.LISTED if record.reason is Reason.READY else record.reason
        self._registry.save(record)

    def take_back(self, url: str, why: str) -> None:
        """Treat this run's response as a failure, and read the page again in the next run."""
        record = self._before.pop(url, None) or self._registry[url]
        if url not in self.unconfirmed:
            record.failures += 1
            record.reason, record.detail = (
                (record.reason, record.detail) if record.evidence else (Reason.BLOCKED, why)
            )
        record.last_error, record.due_at = f"{Reason.BLOCKED}: {why}", self._known.now
        self._registry.save(record)

    def new_stories_with(self, change: Change) -> list[str]:
        """Those that show the same heading. Without a template to go by, nothing else was odd about them."""
        others = (url for url in self._before if url not in self.changes)
        return [url for url in others if new_heading(self._registry[url].headline) == change]

    def _note_change(self, old: PageRecord, new: PageRecord, page: Evidence | None) -> None:
        if old.reason is Reason.LISTED:
            before, heading = map(self._known.readings.heading_of, (old, new))
            was_claimed, claimed = map(self._known.readings.claimed_date, (old, new))
            change = change_of(old, new, page, None if heading == before else heading, claimed)
            is_comparable = was_claimed == old.published and not is_of_earlier_version(old)
            if is_comparable and new.evidence and not change and (shift := shift_of(old.published, claimed)):
                self.shifts[new.url] = shift
        else:
            heading = self._known.readings.foreign_heading(new) if new.reason is Reason.READY else None
            change = new_heading(heading) if heading else None
            if new.reason is Reason.READY:
                self._before.setdefault(new.url, replace(old))
        if change:
            self.changes[new.url] = change

    def _record_links(self, page: PageResult) -> None:
        for url in (*page.links.urls, *page.links.feeds):
            self._registry.record_seen(url, page.url)
        for entry in page.source.entries if page.source else ():
            record = self._registry.record_seen(entry.url, page.url)
            if entry.published and entry.published > self._known.now - WINDOW:
                self._reconsider(record, entry.published)
            if entry.changed and self._known.story_urls.is_long_ago(entry.changed):
                self._known.mark_old(entry.url, f"a {page.reason} dates it {entry.changed.date()}")
        self._known.read_again(modified(page.source.entries if page.source else (), self._known))
        for url, mentions in page.mentions.items():
            if has_new_title(record := self._registry.record_seen(url), mentions):
                self._known.read_again([record])
            self._registry.add_mentions(url, mentions)

    def _reconsider(self, record: PageRecord, announced: datetime) -> None:
        """A feed calls the story fresh. If it was taken for old, it may have had its draft's date."""
        mentions = stored_mentions(record.mentions)
        first = mentions.feed_time if record.reason is Reason.LOOKS_OLD else record.published
        if record.reason not in (Reason.TOO_OLD, Reason.LOOKS_OLD) or announced == mentions.feed_time:
            return
        if first is None or self._known.readings.was_draft(record, first, announced):
            record.mentions = mentions.model_copy(update={"feed_time": None}).to_json()
            record.expected, record.due_at = True, self._known.now
            self._registry.save(record)

    def _record_unchanged(self, record: PageRecord, page: PageResult) -> None:
        record.due_at = self._next_check(record, page)
        if _NOINDEX_HEADER.search(page.headers.get("x-robots-tag", "")):  # Validators cover the body alone.
            record.etag, record.last_modified, record.due_at = None, None, page.at
        self._registry.save(record)

    def _read(self, page: PageResult, new: PageRecord, old: PageRecord) -> None:
        new.etag, new.last_modified = page.header("etag"), page.header("last-modified")
        new.evidence = page.evidence.to_json() if page.evidence else None
        new.reason, new.detail = page.reason or Reason.READY, page.detail
        if new.evidence:
            reading = self._known.readings.update(new, earlier=old)
            if reading.reason:
                new.reason, new.detail = reading.reason, reading.detail
            if reading.article:
                self._sessions.observe(reading)
                self.warning = self.warning or next((f"{new.url}: {each}" for each in reading.warnings), None)

    def _record(self, old: PageRecord, new: PageRecord, page: PageResult) -> bool:
        """Whether `new` has taken the place of `old`. One bad response does not remove a listed story."""
        new.due_at = self._next_check(new, page)
        is_listed = old.reason is Reason.LISTED
        if new.url in self._known.reported and page.age and new.headline == old.headline:
            new.due_at = page.at  # A cache may not have the change yet.
        if is_listed and old.headline and new.headline not in (None, old.headline):
            new.mentions = stored_mentions(new.mentions).without_title(old.headline).to_json()
        # Some systems give 403 for a story that was unpublished. A firewall's 403 seldom comes twice.
        is_withdrawn = (
            page.status == 403 and is_listed and old.failures and old.last_error.endswith(new.detail)
        )
        if is_withdrawn or (is_listed and (new.reason in GONE | UNREADABLE or new.url in self.changes)):
            self.unconfirmed[new.url] = new
        elif new.reason not in _TEMPORARY and not (is_listed and new.reason in _NO_PAGE):
            if is_listed and new.reason is Reason.READY:
                new.reason = Reason.LISTED
            self._registry.save(new)
            self._known.story_urls.learn(new)
            return True
        kept = replace(old, failures=old.failures + 1, last_error=f"{new.reason}: {new.detail}")
        kept.due_at = schedule.retry_at(self._known.now, 1 if is_listed else kept.failures)
        if old.evidence is None and not is_listed:
            kept.reason, kept.detail = new.reason, new.detail
        self._registry.save(kept)
        return False

    def _is_new_story(self, old: PageRecord, new: PageRecord) -> bool:
        if not new.evidence or not self._known.is_fresh(new.url):
            return False
        story = (new.headline, new.counts_from, new.fingerprint)
        is_new = old.counts_from is None and story not in self._stories
        self._stories.add(story)
        return is_new

    def _next_check(self, record: PageRecord, page: PageResult) -> datetime | None:
        now, entry = page.at, self._known.store.entries.get(record.url)
        may_pass = record.reason in _MAY_PASS or page.is_temporary_redirect
        is_fresh = record.counts_from is not None and record.counts_from > now - WINDOW
        was_fresh = entry is not None and entry.counts_from > now - WINDOW
        if (is_fresh and may_pass) or (was_fresh and not is_fresh):
            return schedule.second_look_at(now, (entry.left_at or now) if entry else record.first_seen)
        if record.counts_from and record.counts_from < record.first_seen - WINDOW and record.expected:
            return schedule.watch_at(now, record.first_seen)  # It may have its draft's date.
        if record.counts_from:
            day_only = not isinstance(record.published, datetime)
            return schedule.recheck_at(now, record.counts_from, day_only=day_only)
        is_settled = record.reason in _SETTLED and not page.is_temporary_redirect
        return None if is_settled and not record.expected else schedule.watch_at(now, record.first_seen)
