"""From the result of a request to what it holds: a page with its evidence and links, a feed or a sitemap."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime

from newsmap.discovery.calendars import dated_stories
from newsmap.discovery.links import LinkExtractor, PageLinks
from newsmap.discovery.sessions import SessionParams
from newsmap.discovery.sources import Source, read_source
from newsmap.evidence.mentions import Mentions, by_url, mentions_on
from newsmap.extract import Evidence, Page, Reading, ReadingSettings, Unreadable, gather, parse
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.secrets import without_placeholders

_END, _TAIL = re.compile(rb"</(?:body|html|rss|feed|rdf:RDF|urlset|sitemapindex)\s*>", re.I), 4096
_VALIDATORS = ("etag", "last-modified")
_KEPT = [part.name for part in fields(FetchResult) if part.name != "body"]
_ITEM_FIELDS = [part.name for part in fields(Article)]


@dataclass(frozen=True, slots=True, kw_only=True)
class PageResult(FetchResult):
    """A parsed result. `reason` is None for a page whose `evidence` is not judged yet, and for a 304."""

    evidence: Evidence | None = None
    links: PageLinks = field(default_factory=PageLinks)
    source: Source | None = None
    mentions: Mapping[str, Mentions] = field(default_factory=dict)
    """What it says of other pages, by their URL."""
    page: Page | None = None
    """Its tree, if the parser was told to keep it."""

    def for_web_search(self) -> "PageResult":
        """Without what the page says to Googlebot-News alone, which binds only a news sitemap."""
        if self.evidence is None or self.evidence.web_rules is None:
            return self
        return replace(self, evidence=self.evidence.model_copy(update=self.evidence.web_rules))


class ResponseParser:
    """Every command reads its responses here, and each response once."""

    def __init__(
        self,
        site: Site,
        settings: ReadingSettings,
        sessions: SessionParams,
        *,
        with_blocks: bool = False,
        keep_page: bool = False,
    ) -> None:
        self.sessions, self._secrets = sessions, site.secrets
        self._settings, self._keep_page = settings, keep_page
        self._links = LinkExtractor(site, sessions, with_blocks=with_blocks)

    def parse(self, result: FetchResult) -> PageResult:
        bare = PageResult(**{name: getattr(result, name) for name in _KEPT})
        if result.reason or result.status == 304:
            return bare
        if is_unfinished := result.may_be_cut and not _END.search(result.body[-_TAIL:]):
            headers = {name: value for name, value in result.headers.items() if name not in _VALIDATORS}
            bare = replace(bare, headers=headers)  # So that the next request gets the whole.
        try:
            if source := read_source(result.body, result.url, self._secrets):
                reason = Reason.FEED if source.kind == "feed" else Reason.SITEMAP
                source = self._canonicalized(source)
                return replace(bare, reason=reason, source=source, mentions=by_url(mentions_in(source)))
            body = self._secrets.hide_in(result.body, is_page=True)
            page, evidence = read_evidence(replace(result, body=body), self._settings)
        except Unreadable as error:
            return replace(bare, reason=error.reason, detail=error.detail)
        if is_unfinished and not evidence.fingerprint and not evidence.teaser_lines:
            return replace(bare, reason=Reason.FAILED, detail="the response ends before the page's text")
        links = self._links.extract(page)
        found = mentions_on(evidence)
        found += ((url, Mentions(has_own_headline=True)) for url in dated_stories(evidence))
        mentions = by_url((self._links.as_linked(url), said) for url, said in found)
        kept = page if self._keep_page else None
        return replace(bare, evidence=evidence, links=links, mentions=mentions, page=kept)

    def _canonicalized(self, source: Source) -> Source:
        """The source with its URLs as they are fetched. Only its own further files keep a token."""
        spelled, public = self._links.canonicalize, str if source.kind == "index" else without_placeholders
        entries = tuple(replace(entry, url=public(spelled(entry.url))) for entry in source.entries)
        return replace(source, entries=entries, next_page=source.next_page and spelled(source.next_page))


def mentions_in(source: Source) -> Iterator[tuple[str, Mentions]]:
    names = (source.title,) if source.title else ()
    for entry in source.entries:
        if source.kind != "feed" and entry.published:
            yield entry.url, Mentions(sitemap_time=entry.published, sitemap_title=entry.title)
        elif source.kind == "feed" and (entry.published or entry.title):
            mentions = Mentions(
                feed_time=entry.published,
                feed_updated=entry.updated,
                feed_titles=(entry.title,) if entry.title else (),
                feed_names=names,
                feed_sections=entry.sections,
            )
            yield entry.url, mentions


def passed_on(mentions: Mentions, own: Mentions) -> Mentions:
    """What a URL adds to the mentions of the page that it leads to. That page's `own` feed entry wins."""
    if own.feed_time or own.feed_titles:
        return Mentions(teasers=mentions.teasers)
    return mentions.model_copy(update={"is_of_other_url": True})


def read_evidence(result: FetchResult, settings: ReadingSettings) -> tuple[Page, Evidence]:
    """The page and its evidence. Raises `Unreadable` also if a rule fails: one page must not end a run."""
    try:
        page = parse(
            result.body, result.url, headers=result.headers, fetched_at=result.at, encoding=settings.encoding
        )
        return page, gather(page, settings)
    except (Unreadable, UsageError):
        raise
    except Exception as error:
        raise Unreadable(Reason.FAILED, f"reading it failed: {error!r}") from error


def article_of(reading: Reading, site: Site, now: datetime) -> Article:
    """The item for a page of `site`."""
    article = Article(**{name: getattr(reading, name) for name in _ITEM_FIELDS})
    canonical = reading.canonical and site.own(reading.canonical)
    article.canonical = canonical if canonical != reading.url else None
    image = article.image and without_placeholders(article.image)
    article.image = None if image and site.secrets.are_in(image) else image
    article.noindex = reading.noindex_at(now)
    return article
