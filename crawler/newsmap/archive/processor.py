"""From a parsed response to the archive's records: the page's outcome, its article and its links."""

import logging
from datetime import datetime

from newsmap.archive.articles import Archive, PageOutcome
from newsmap.archive.catalog import aliases_of
from newsmap.archive.copy_patterns import repeats
from newsmap.archive.planner import SOURCES, Planner
from newsmap.archive.traps import depth_of
from newsmap.discovery.links import CACHED_LINKS
from newsmap.discovery.responses import PageResult, ResponseParser, passed_on
from newsmap.discovery.sessions import SessionParams
from newsmap.discovery.sources import Source
from newsmap.evidence.mentions import Mentions
from newsmap.evidence.page import Candidate
from newsmap.extract import Evidence, Reading
from newsmap.fetch.requests import FetchResult
from newsmap_pipelines.copies import MAX_REDIRECTS
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import UNCLEAR, Reason
from newsmap_pipelines.store.archive.pages import Priority, QueuedPage

logger = logging.getLogger(__name__)

_NO_VALIDATORS = (None, None)
_LEARN_AT = (8, 16, 32, 64, 128, 512)  # Pages of a run, after which it learns the site anew.


class ArchiveProcessor:
    """Its readings are provisional: they steer the crawl, and are made again once the whole site is known."""

    def __init__(self, archive: Archive, now: datetime, *, is_whole: bool, explore: bool = True) -> None:
        """A crawl that `is_whole` learns the site as it goes. Any other is one of many short ones.

        Without `explore`, only redirects, canonical URLs and the entries of sitemaps are followed.
        """
        self._archive, self._store, self._site = archive, archive.store, archive.site
        sessions = SessionParams(archive.config.site, archive.store.meta)
        self.parser = ResponseParser(archive.site, archive.config, sessions, keep_page=True)
        self.planner = Planner(archive, now)
        self._is_whole, self._explore, self._pages_read = is_whole, explore, 0
        self._mentioned: set[tuple[str, Mentions]] = set()
        """Menus and sidebars say the same on every page."""

    def parse(self, result: FetchResult) -> PageResult:
        return self.parser.parse(result).for_web_search()

    def read(self, page: QueuedPage, result: PageResult) -> PageOutcome:
        """Queue what `result` names, and say what it is."""
        if result.status == 304:
            return self._read_unchanged(page, result)._replace(at=result.at)
        if result.source:
            outcome = self._read_source(page, result.source)
        elif result.evidence:
            outcome = self._read_page(page, result, result.evidence)
        elif result.reason is Reason.REDIRECT:
            # A page may insist on https although the home page does not.
            target = own if (own := self._site.own(result.detail)) != page.url else result.detail
            self.planner.queue(target, page.id, min(Priority(page.priority), Priority.NAMED))
            self._pass_on(target, self._archive.mentions_of(page.id))
            outcome = PageOutcome(Reason.REDIRECT, target)
        else:
            outcome = PageOutcome(result.reason or Reason.EMPTY, result.detail)
        for url, mentions in result.mentions.items():
            self._add_mentions(url, mentions)
        # A header's noindex may go while the page stays the same. Without `explore`, its links are unknown.
        is_noindex = result.evidence is not None and result.evidence.noindex
        may_stay = self._explore and not (self._archive.config.warc or is_noindex)
        validators = result.validators if may_stay else _NO_VALIDATORS
        return outcome._replace(at=result.at, validators=None if outcome.reason in UNCLEAR else validators)

    def adopt(self, page: QueuedPage, evidence: Evidence, article: Article) -> None:
        """Record a story that a news run has read and judged."""
        modified, has_changed = self._archive.true_change(page.id, evidence, article)
        evidence = evidence.model_copy(update={"modified": modified})
        article.modified = self._archive.read(page.id, evidence).modified
        outcome = PageOutcome(Reason.READY, "", evidence, article, productive=True, has_changed=has_changed)
        self.record(page, outcome._replace(at=evidence.fetched_at, validators=_NO_VALIDATORS))

    def record(self, page: QueuedPage, outcome: PageOutcome) -> None:
        reason, detail, evidence, article, productive, *_ = outcome
        logger.info("%s %s %s", reason, page.url, detail)
        self._store.pages.set_reason(page.id, reason, detail, 0 if productive else depth_of(page))
        if reason not in UNCLEAR:
            self._store.readings.replace(page.id, evidence.to_json() if evidence else None, article)
            if not (evidence or reason in SOURCES):
                self._store.pages.keep("links", page.id, [])
        self.planner.learn(page, outcome, spread=self._is_whole)

    def _read_unchanged(self, page: QueuedPage, result: PageResult) -> PageOutcome:
        """Read a page from its stored evidence. Its links are known, and are in the queue or were read."""
        productive = self._store.pages.was_productive(page.id)
        if source := self._store.visits.get(page.id).source:
            return PageOutcome(Reason(source), productive=productive)
        if (evidence := self._archive.evidence_of(page.id)) is None:
            return PageOutcome(Reason.FAILED, "HTTP 304 for a request without a condition")
        evidence, validators = evidence.model_copy(update={"fetched_at": result.at}), None
        if noindex := self._noindex_in_headers(result):
            evidence, validators = evidence.model_copy(update={"noindex": noindex}), _NO_VALIDATORS
        outcome = self._archive.judge(evidence, self._reading(page, evidence), result.at)
        return outcome._replace(productive=productive, validators=validators)

    def _noindex_in_headers(self, result: PageResult) -> str:
        """What X-Robots-Tag says of an empty page. A server may add it to a file that has not changed."""
        if "x-robots-tag" not in result.headers:
            return ""
        empty = FetchResult(url=result.url, at=result.at, headers=result.headers, body=b"<html><p>.")
        return evidence.noindex if (evidence := self.parse(empty).evidence) else ""

    def _reading(self, page: QueuedPage, evidence: Evidence) -> Reading:
        self._pages_read += 1
        if self._is_whole and self._pages_read in _LEARN_AT:
            self._archive.learn()
        return self._archive.read(page.id, evidence)

    def _add_mentions(self, url: str, mentions: Mentions, hops: int = 0) -> None:
        if len(self._mentioned) > CACHED_LINKS:
            self._mentioned.clear()
        if (url, mentions) not in self._mentioned and (row := self._store.pages.find(url)):
            self._mentioned.add((url, mentions))
            if (before := self._archive.mentions_of(row["id"])) != (merged := before | mentions):
                self._store.readings.keep_mentions(row["id"], merged.to_json())
                if row["reason"] == Reason.REDIRECT:  # It was fetched before this link was seen.
                    self._pass_on(row["detail"], mentions, hops)

    def _pass_on(self, target: str, mentions: Mentions, hops: int = 0) -> None:
        """Give the target of a redirect what was said of the URL that leads there."""
        if hops < MAX_REDIRECTS and (row := self._store.pages.find(target)):
            self._add_mentions(target, passed_on(mentions, self._archive.mentions_of(row["id"])), hops + 1)

    def _read_source(self, page: QueuedPage, source: Source) -> PageOutcome:
        pages, queue = self._store.pages, self.planner.queue
        if source.next_page and not all(pages.find(entry.url) for entry in source.entries):
            queue(source.next_page, page.id, Priority.SOURCE)
        priority = Priority.SOURCE if source.kind == "index" else Priority.ENTRY
        entries = list(filter(None, (queue(entry.url, page.id, priority) for entry in source.entries)))
        pages.keep("links", page.id, entries)
        if source.kind == "feed":
            pages.keep("members", page.id, entries)
        reason = Reason.FEED if source.kind == "feed" else Reason.SITEMAP
        return PageOutcome(reason, productive=bool(source.entries) and source.kind != "index")

    def _read_page(self, page: QueuedPage, result: PageResult, evidence: Evidence) -> PageOutcome:
        archive, planner, has_changed = self._archive, self.planner, False
        if (reading := self._reading(page, evidence)).article:
            modified, has_changed = archive.true_change(page.id, evidence, reading)
            if modified != evidence.modified:
                evidence = evidence.model_copy(update={"modified": modified})
                reading = archive.read(page.id, evidence)
        outcome = archive.judge(evidence, reading, result.at)
        if article := outcome.article:
            self.parser.sessions.observe(reading)
            if page.original and repeats(article, page.original):
                article.canonical = page.original.url
                named = Candidate("the article it repeats", article.canonical)
                evidence = evidence.model_copy(update={"canonical": named})
            if article.canonical:
                planner.queue(article.canonical, page.id, Priority.NAMED)
        links = planner.queue_links(result.links.urls if self._explore else (), page.id)
        # Further down, feeds are those of tags and comments.
        for feed in result.links.feeds if self._explore and page.found_on is None else ():
            planner.queue(feed, page.id, Priority.SOURCE)
        self._store.pages.keep("links", page.id, links)
        self._store.pages.keep_aliases(page.id, aliases_of(result, article, self._site))
        if self._explore and not article:
            self._store.pages.keep("members", page.id, links)
        productive = article is not None and planner.traps.is_new_story(page, article, result.at)
        if not productive and not (article and article.day):  # An undated text may as well open a list.
            productive = planner.traps.leads_to_stories(links)
        return outcome._replace(evidence=evidence, productive=productive, has_changed=has_changed)
