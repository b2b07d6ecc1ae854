"""From a parsed response to the archive's records: the page's outcome, its article and its links."""

import logging
import re
from collections.abc import Iterable
from typing import NamedTuple

from newsmap.archive.aliases import aliases_of
from newsmap.archive.articles import article_in, learn_from_sample
from newsmap.archive.copy_patterns import CopyPatterns, PossibleCopy, repeats
from newsmap.archive.queue import Queue, QueuedUrl
from newsmap.archive.traps import Traps, depth_of
from newsmap.config import Config
from newsmap.discovery.links import CACHED_LINKS
from newsmap.discovery.responses import PageResult, ResponseParser, passed_on
from newsmap.discovery.sessions import SessionParams
from newsmap.discovery.sources import Source
from newsmap.discovery.url_filter import UrlFilter
from newsmap.evidence.mentions import Mentions, stored_mentions
from newsmap.evidence.page import Candidate
from newsmap.extract import Evidence, SiteProfile, settle
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import UNCLEAR, Reason
from newsmap_pipelines.store.archive import ArchiveStore
from newsmap_pipelines.store.archive.pages import Priority, QueuedPage

logger = logging.getLogger(__name__)

_MAY_BE_BROKEN = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.FAILED, Reason.REDIRECT)
_LEARN_AT = (8, 16, 32, 64, 128, 512)  # Pages of a run, after which it learns the site anew.


class Outcome(NamedTuple):
    reason: Reason
    detail: str = ""
    productive: bool = False
    """Whether the page is a new story or links to one."""
    evidence: Evidence | None = None
    article: Article | None = None


class ArchiveProcessor:
    """Its readings are provisional: they steer the crawl, and are made again once the whole site is known."""

    def __init__(self, store: ArchiveStore, site: Site, config: Config, *, explore: bool) -> None:
        """Without `explore`, only redirects, canonical URLs and the entries of sitemaps are followed."""
        self.parser = ResponseParser(site, config, SessionParams(config.site, store.meta), keep_page=True)
        self.queue = Queue(store.pages, UrlFilter(site, config))
        self.copies = CopyPatterns(store)
        self.traps = Traps(store)
        self._store, self._site, self._config, self._explore = store, site, config, explore
        self._mentioned: set[tuple[str, Mentions]] = set()
        """Menus and sidebars say the same on every page."""
        self._profile, self._pages_read = SiteProfile(), 0
        self._sound = bytearray()
        """By page id, whether it has responded well. Links to such pages need no record."""

    def parse(self, result: FetchResult) -> PageResult:
        return self.parser.parse(result).for_web_search()

    def read(self, page: QueuedPage, result: PageResult, copy: PossibleCopy | None = None) -> Outcome:
        """Queue what `result` names, and say what it is."""
        if result.source:
            outcome = self._read_source(page, result.source)
        elif result.evidence:
            outcome = self._read_page(page, result, result.evidence, copy)
        elif result.reason is Reason.REDIRECT:
            # A page may insist on https although the home page does not.
            target = own if (own := self._site.own(result.detail)) != page.url else result.detail
            if queued := self.queue.add(target, page.id, min(Priority(page.priority), Priority.NAMED)):
                self._add_mentions(target, passed_on(self._mentions(page.id), self._mentions(queued.id)))
            outcome = Outcome(Reason.REDIRECT, target)
        else:
            outcome = Outcome(result.reason or Reason.EMPTY, result.detail)
        for url, mentions in result.mentions.items():
            self._add_mentions(url, mentions)
        return outcome

    def record(self, page: QueuedPage, outcome: Outcome, copy: PossibleCopy | None = None) -> None:
        reason, detail, productive, evidence, article = outcome
        logger.info("%s %s %s", reason, page.url, detail)
        self._store.pages.set_reason(page.id, reason, detail, 0 if productive else depth_of(page))
        if reason not in UNCLEAR:
            self._store.readings.replace(page.id, evidence.to_json() if evidence else None, article)
        if copy and article:
            self.copies.learn_from_article(copy, article)
        elif copy:
            self.copies.learn_from_other(copy, reason, detail, productive=productive)
        self.traps.learn(page, is_story=productive and article is not None, productive=productive)
        if reason not in _MAY_BE_BROKEN:
            self._sound.extend(bytes(max(0, page.id + 1 - len(self._sound))))
            self._sound[page.id] = True

    def _mentions(self, page: int) -> Mentions:
        return stored_mentions(self._store.readings.mentions(page))

    def _add_mentions(self, url: str, mentions: Mentions) -> None:
        if len(self._mentioned) > CACHED_LINKS:
            self._mentioned.clear()
        if (url, mentions) not in self._mentioned and (row := self._store.pages.find(url)):
            self._mentioned.add((url, mentions))
            if (before := self._mentions(row["id"])) != (merged := before | mentions):
                self._store.readings.keep_mentions(row["id"], merged.to_json())

    def _read_source(self, page: QueuedPage, source: Source) -> Outcome:
        if source.next_page and not all(self._store.pages.find(each.url) for each in source.entries):
            self.queue.add(source.next_page, page.id, Priority.SOURCE)
        priority = Priority.SOURCE if source.kind == "index" else Priority.ENTRY
        entries = list(filter(None, (self.queue.add(each.url, page.id, priority) for each in source.entries)))
        self._keep_links(page, entries)
        if source.kind == "feed":
            self._store.relations.keep_members(page.id, [each.id for each in entries])
        reason = Reason.FEED if source.kind == "feed" else Reason.SITEMAP
        return Outcome(reason, productive=bool(source.entries) and source.kind != "index")

    def _read_page(
        self, page: QueuedPage, result: PageResult, evidence: Evidence, copy: PossibleCopy | None
    ) -> Outcome:
        self._pages_read += 1
        if self._pages_read in _LEARN_AT:
            self._profile = learn_from_sample(self._store, self._site)
        reading = settle(evidence, self._config, self._profile, self._mentions(page.id))
        if article := article_in(reading, self._site, result.at):
            self.parser.sessions.observe(reading)
            if copy and repeats(article, copy.original):
                article.canonical = copy.original.url
                named = Candidate("the article it repeats", article.canonical)
                evidence = evidence.model_copy(update={"canonical": named})
            if article.canonical:
                self.queue.add(article.canonical, page.id, Priority.NAMED)
        links = self.queue.add_links(result.links.urls if self._explore else (), page.id)
        # Further down, feeds are those of tags and comments.
        for feed in result.links.feeds if self._explore and page.found_on is None else ():
            self.queue.add(feed, page.id, Priority.SOURCE)
        self._keep_links(page, links)
        self._store.relations.keep_aliases(page.id, aliases_of(result, article, self._site))
        if self._explore and not reading.article:
            self._store.relations.keep_members(page.id, [each.id for each in links])
        productive = article is not None and self._is_new_story(page, article, result)
        if not productive and not (article and article.day):  # An undated text may as well open a list.
            productive = self.traps.leads_to_stories(links)
        if article is None:
            return Outcome(reading.reason or Reason.NOT_ARTICLE, reading.detail, productive, evidence)
        return Outcome(Reason.READY, "", productive, evidence, article)

    def _is_new_story(self, page: QueuedPage, article: Article, result: PageResult) -> bool:
        """The pages of a calendar can pass for articles, but only with future dates or numbered headings."""
        if article.day:
            return (article.day - result.at.date()).days <= 1 and self._store.readings.is_first(
                page.id, article
            )
        heading = re.sub(r"\d+", "N", article.headline or "")
        self._store.tallies.add("undated heading", heading)
        return self._store.tallies.get("undated heading", heading) == 1

    def _keep_links(self, page: QueuedPage, links: Iterable[QueuedUrl]) -> None:
        sound, size = self._sound, len(self._sound)
        doubtful = [target for target, _ in links if target >= size or not sound[target]]
        self._store.pages.keep_links(page.id, doubtful)
