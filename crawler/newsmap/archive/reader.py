"""Turning answers into stored outcomes, links and articles."""

import logging
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from newsmap.archive.copy_forms import CopyForms, Suspicion, repeats
from newsmap.archive.links import Link, Links
from newsmap.archive.scope import Scope
from newsmap.archive.settling import UNCLEAR, find_in
from newsmap.archive.traps import Traps, depth_of
from newsmap.config import Config
from newsmap.discovery.responses import examine
from newsmap.discovery.sources import Source, read_source
from newsmap.extract import Evidence, SiteProfile, Unreadable, settle
from newsmap.site_model.evidence import Candidate
from newsmap.fetch.requests import FetchResult
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.pages import Priority, Waiting
from newsmap_pipelines.store.archive.readings import Find
from newsmap_pipelines.store.archive.state import ArchiveStore

logger = logging.getLogger(__name__)

_MAY_BE_BROKEN = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.FAILED, Reason.REDIRECT)
_UNKNOWN_SITE = SiteProfile()
# Not to work in parallel: glibc gives each thread a heap of its own. In the main one, a tree's nodes are
# strewn over the gaps that Python has left, and building, walking and freeing it take half as long again.
_PARSING = ThreadPoolExecutor(max_workers=1)


class Result(NamedTuple):
    reason: Reason
    detail: str = ""
    fruitful: bool = False
    evidence: Evidence | None = None
    find: Find | None = None


class Reader:
    """Its readings are provisional: they steer the crawl, and are settled again once the site is known."""

    def __init__(self, store: ArchiveStore, scope: Scope, config: Config, *, explore: bool) -> None:
        """Without `explore`, only redirects, canonical addresses and the entries of sitemaps are followed."""
        self.links = Links(store.pages, scope)
        self.copy_forms = CopyForms(store)
        self.traps = Traps(store)
        self._store = store
        self._scope = scope
        self._config = config
        self._explore = explore
        self._sound = bytearray()
        """By page id, whether it has answered well. Links to such pages need no record."""

    def read(self, page: Waiting, answer: FetchResult, suspicion: Suspicion | None = None) -> Result:
        """Queue what `answer` names, and say what it is."""
        if answer.reason is Reason.REDIRECT:
            # A page may insist on https although the home page does not.
            target = own if (own := self._scope.own(answer.detail)) != page.url else answer.detail
            self.links.add(target, page.id, min(Priority(page.priority), Priority.NAMED))
            return Result(Reason.REDIRECT, target)
        if answer.reason:
            return Result(answer.reason, answer.detail)
        if source := read_source(answer.body, answer.url):
            return self._read_source(page, source)
        try:
            return self._read_page(page, answer, suspicion)
        except Unreadable as error:
            return Result(error.reason, error.detail)

    def keep(self, page: Waiting, result: Result, suspicion: Suspicion | None = None) -> None:
        reason, detail, fruitful, evidence, find = result
        logger.info("%s %s %s", reason, page.url, detail)
        self._store.pages.settle(page.id, reason, detail, 0 if fruitful else depth_of(page))
        if reason not in UNCLEAR:
            self._store.readings.replace(page.id, evidence.to_json() if evidence else None, find)
        if suspicion and find:
            self.copy_forms.learn_from_article(suspicion, find)
        elif suspicion:
            self.copy_forms.learn_from_other(suspicion, reason, detail, fruitful=fruitful)
        self.traps.learn(page, is_story=fruitful and find is not None, fruitful=fruitful)
        if reason not in _MAY_BE_BROKEN:
            self._sound.extend(bytes(max(0, page.id + 1 - len(self._sound))))
            self._sound[page.id] = True

    def _read_source(self, page: Waiting, source: Source) -> Result:
        urls = [self._scope.own(entry.url) for entry in source.entries]
        if source.next_page and not all(map(self._store.pages.find, urls)):
            self.links.add(self._scope.own(source.next_page), page.id, Priority.SOURCE)
        priority = Priority.SOURCE if source.kind == "index" else Priority.ENTRY
        self._keep_links(page, filter(None, (self.links.add(url, page.id, priority) for url in urls)))
        reason = Reason.FEED if source.kind == "feed" else Reason.SITEMAP
        return Result(reason, fruitful=bool(urls) and source.kind != "index")

    def _read_page(self, page: Waiting, answer: FetchResult, suspicion: Suspicion | None) -> Result:
        config = self._config
        parsed, evidence = _PARSING.submit(examine, replace(answer, url=page.url), config).result()
        reading = settle(evidence, config, _UNKNOWN_SITE)
        find = find_in(page.id, evidence, reading, self._scope, answer.at)
        if find and suspicion and repeats(find, suspicion.original):
            original = suspicion.original.article.url
            find = replace(find, canonical=original)
            evidence = evidence.model_copy(
                update={"canonical": Candidate("the article it repeats", original)}
            )
        if find and find.canonical:
            self.links.add(find.canonical, page.id, Priority.NAMED)
        links = self.links.on(parsed, page.id) if self._explore else set()
        if self._explore and page.found_on is None:  # Further down, feeds are those of tags and comments.
            self.links.add_feeds(parsed, page.id)
        self._keep_links(page, links)
        if find is None:
            fruitful = self.traps.leads_to_stories(links)
            return Result(reading.reason or Reason.NOT_ARTICLE, reading.detail, fruitful, evidence)
        fruitful = self._is_new_story(find, answer, sure=reading.article)
        if not fruitful and not reading.article:  # It may as well be a list with a long introduction.
            fruitful = self.traps.leads_to_stories(links)
        return Result(Reason.READY, "", fruitful, evidence, find)

    def _is_new_story(self, find: Find, answer: FetchResult, *, sure: bool) -> bool:
        """The pages of a calendar can pass for articles, but only with future dates or numbered headings."""
        if sure and find.article.day:
            return (find.article.day - answer.at.date()).days <= 1 and self._store.readings.is_first(find)
        heading = re.sub(r"\d+", "N", find.article.headline or "")
        self._store.tallies.add("undated heading", heading)
        return self._store.tallies.get("undated heading", heading) == 1

    def _keep_links(self, page: Waiting, links: Iterable[Link]) -> None:
        sound, size = self._sound, len(self._sound)
        doubtful = [target for target, _ in links if target >= size or not sound[target]]
        self._store.pages.keep_links(page.id, doubtful)
