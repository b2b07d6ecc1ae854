"""Reading the pages that a sitemap lists, and judging them by the rules of a crawl."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from newsmap.check.comparison import differences, not_checked
from newsmap.config import Config
from newsmap.discovery.home import open_home
from newsmap.discovery.links import PageLinks
from newsmap.discovery.responses import PageResult, ResponseParser
from newsmap.discovery.sessions import SessionParams
from newsmap.discovery.sources import USUAL_FEEDS
from newsmap.evidence.mentions import NO_MENTIONS, Mentions
from newsmap.extract import Reading, learn, settle
from newsmap.fetch.frontier import Steps
from newsmap.fetch.redirects import follow_redirects
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.fetch.site import Site
from newsmap_pipelines.copies import Originals, PageSummary
from newsmap_pipelines.eligibility import site_exclusions
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import Reason, Verdict
from newsmap_pipelines.sitemap.check import CheckedEntry
from newsmap_pipelines.sitemap.findings import error, warning
from newsmap_pipelines.urls import normalize, url_key

_UNLIST = "Take it out of the sitemap."


class PageCheck:
    def __init__(self, config: Config, site: Site) -> None:
        self._config, self._site = config, site
        self._parser = ResponseParser(site, config, SessionParams(site.origin))
        self._entries: list[CheckedEntry] = []
        self._pages: dict[str, PageResult] = {}
        self._mentions: dict[str, Mentions] = {}

    def receive(self, entry: CheckedEntry, result: FetchResult) -> None:
        self._entries.append(entry)
        page = self._parser.parse(result)
        self._keep(page if entry.is_story else page.for_web_search())

    def read_context(self, now: datetime) -> Steps[None]:
        """Fetch what a crawl would know: canonical pages and, on any doubt, the home page and its feeds."""
        readings = self._readings()
        canonicals = {each.canonical for each in readings.values() if each.canonical}
        yield from self._fetch(sorted(canonicals - self._pages.keys()))
        if self._room() and any(
            entry.is_story and each.rule != "canonical" for entry, each in self.findings(now)
        ):
            *_, home = yield from open_home(self._site, f"{self._site.origin}/", self._parser)
            self._keep(home)
            yield from self._fetch(home.links.feeds or [self._site.origin + path for path in USUAL_FEEDS])

    def findings(self, now: datetime) -> Iterator[tuple[CheckedEntry, Message]]:
        readings = self._readings()

        def lookup(url: str) -> PageSummary | None:
            if reading := readings.get(url):
                return PageSummary(reading.reason or Reason.READY, "", reading.headline, reading.canonical)
            if page := self._pages.get(url):
                return PageSummary(page.reason or Reason.EMPTY, page.detail)
            return PageSummary(Reason.UNVISITED)

        canonicals = (
            (each.canonical, each.headline or "", each.url) for each in readings.values() if each.canonical
        )
        originals = Originals(lookup, sorted(canonicals))
        for entry in self._entries:
            page = self._pages[entry.url]
            reading = readings.get(entry.url) or Reading(url=page.url, reason=page.reason, detail=page.detail)
            named = (
                reading.canonical
                if url_key(reading.canonical or "") != url_key(normalize(entry.url) or "")
                else None
            )
            article = replace(reading, canonical=named, noindex=reading.noindex_at(now))
            article.blocked_for_google = self._site.blocked_for_google(entry.url, is_news=entry.is_story)
            if named:
                originals.mark(article)
            found = [
                *(_exclusion(entry, verdict, page.status) for verdict in site_exclusions(article)),
                _canonical(named, article),
                *(differences(entry, reading, page.evidence) if page.evidence else ()),
            ]
            yield from ((entry, each) for each in found if each)

    def _fetch(self, urls: Iterable[str]) -> Steps[None]:
        for url in filter(self._site.may_fetch, urls):
            if self._room():
                [chain] = yield from follow_redirects([FetchRequest(url)])
                for result in chain:
                    self._keep(self._parser.parse(result))

    def _room(self) -> bool:
        return self._site.requests < self._config.max_requests

    def _keep(self, page: PageResult) -> None:
        self._pages.setdefault(
            page.url, replace(page, links=PageLinks(), source=None, headers={}, mentions={})
        )
        for url, mentions in page.mentions.items():
            self._mentions[url] = self._mentions.get(url, NO_MENTIONS) | mentions

    def _readings(self) -> dict[str, Reading]:
        evidence = {url: page.evidence for url, page in self._pages.items() if page.evidence}
        profile = learn(evidence.values(), self._mentions)
        return {url: settle(each, self._config, profile) for url, each in evidence.items()}


def _exclusion(entry: CheckedEntry, verdict: Verdict, status: int | None) -> Message | None:
    """The finding for a reason for which a crawl would leave the page out."""
    reason, detail = verdict
    match reason:
        case Reason.NOINDEX:
            return error("noindex", f"The page forbids indexing: {detail}", "Remove that rule, or the entry.")
        case Reason.CLOSED_TO_GOOGLE:
            return error("closed-to-google", detail, "Allow it there, or remove the entry.")
        case Reason.REDIRECT:
            return error("redirect", f"The page redirects to {detail}", "List the final URL.")
        case Reason.NOT_FOUND:
            return error("page", f"The page does not exist: {detail}", _UNLIST)
        case Reason.FAILED | Reason.BLOCKED if status != 200:
            fix = "Make it give 200, or remove the entry."
            return error("page", f"The page cannot be fetched: {detail}", fix)
        case Reason.FAILED | Reason.BLOCKED | Reason.ROBOTS | Reason.TOO_LARGE:
            return not_checked(detail)
        case Reason.SOFT_404 | Reason.PASSWORD | Reason.EMPTY:
            return error("page", f"There is nothing to read: {detail}", _UNLIST)
        case Reason.NOT_HTML | Reason.FEED | Reason.SITEMAP if entry.is_story:  # Others may list a PDF.
            return error("page", f"There is no page: {detail or f'it is a {reason}'}", _UNLIST)
        case Reason.LISTING | Reason.NOT_ARTICLE if entry.is_story:
            text = f"The page does not look like a news story: {detail}"
            return warning("not-article", text, "Give news tags to single articles only.")
    return None


def _canonical(named: str | None, article: Reading) -> Message | None:
    text = f"The page names {named} as its canonical URL"
    if article.copy_of:
        return error("canonical", text, "List that one instead.")
    if named:
        fix = "Correct the canonical link in the page's template. The entry is right."
        return Message(Severity.NOTE, f"{text}, which is not the same story", fix, rule="canonical")
    return None
