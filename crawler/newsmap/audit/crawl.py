"""Finding the stories to audit: those that a news run finds, or else the site's latest."""

from collections.abc import Iterable
from datetime import date

from newsmap.decide.doubt import NO_DATE
from newsmap.diagnose.dry_run import Responses
from newsmap.diagnose.probe import teasers_on
from newsmap.discovery.pagination import next_page
from newsmap.evidence.times import meanings
from newsmap.extract import SiteProfile, settle
from newsmap.fetch.frontier import Steps
from newsmap.history.articles import Articles
from newsmap.history.known_pages import LISTS, KnownPages
from newsmap.history.readings import evidence_of
from newsmap.news.crawl import NewsCrawl
from newsmap_pipelines.clock import WINDOW, instant
from newsmap_pipelines.copies import has_headline_of, story_key
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import BY_SETTINGS, UNREAD, Reason
from newsmap_pipelines.urls import is_included, is_marked_copy

LATEST = 30
_REQUESTS_FOR_LATEST = 4 * LATEST


def stories_read(crawl: NewsCrawl) -> list[Article]:
    """Each story once, the newest first, with those that a fault keeps out of a sitemap."""
    known, stories = crawl.known, dict[str, Article]()
    known.registry.commit()
    known.readings.learn()
    articles = list(Articles(known).all(known.site.own_robots))
    articles.sort(key=lambda article: article.reason is not None)
    open_stories = (article for article in articles if not (article.reason or article.noindex))
    open_headlines = {f" {story.headline} " for story in open_stories}
    for article in articles:
        is_copy = article.copy_of and has_headline_of(known.registry[article.copy_of], article.headline)
        twins = (other for other in open_headlines if other in f" {article.headline} ")
        if article.noindex and (is_marked_copy(article.url) or any(twins)):
            continue  # A site is right to keep its print forms out of the index.
        if is_included(known.config.include, article.url) and not is_copy and _is_story(article, known):
            article.published = article.published or known.readings.of(known.registry[article.url]).published
            stories.setdefault(story_key(article), article)
    return sorted(stories.values(), key=lambda story: instant(story.published or date.min), reverse=True)


def _is_story(article: Article, known: KnownPages) -> bool:
    """A story that has lost the site's markup is unlike its group, so there the page alone decides."""
    record = known.registry[article.url]
    reading = known.readings.of(record)
    if reading.reason is Reason.NOT_ARTICLE and known.readings.case_of(record).is_among_stories:
        alone = settle(evidence_of(record), known.config, SiteProfile(), known.readings.mentions_of(record))
        return alone.article and alone.published is not None and not alone.doubt
    return (reading.article or reading.doubt == NO_DATE) and reading.reason not in BY_SETTINGS


def is_fresh(story: Article, known: KnownPages) -> bool:
    """Whether it has no date, or its own or that in its markup is not too old."""
    dates = evidence_of(known.registry[story.url]).dates
    declared = [meanings(found.value)[0] for found in dates if found.has("declared_published")]
    starts = [instant(when, known.readings.zone) for when in (story.published, *declared[:1]) if when]
    return max(starts, default=known.now) >= known.now - WINDOW


def read_latest(crawl: NewsCrawl, responses: Responses) -> Steps[None]:
    """Read down each list that the run has met, and on to its next page, until there are enough stories."""
    known, fetcher, limit = crawl.known, crawl.fetcher, crawl.known.site.requests + _REQUESTS_FOR_LATEST
    records = [known.registry[url] for url in fetcher.recorder.pages if url in responses]
    records.sort(key=lambda record: record.reason not in (Reason.FEED, Reason.SITEMAP))
    lists = [record.url for record in records if record.reason in LISTS]

    def unread(urls: Iterable[str | None]) -> list[str]:
        new = (url for url in dict.fromkeys(urls) if url and url not in known.requested)
        return [url for url in new if known.registry.record_seen(url).reason in UNREAD]

    yield from fetcher.fetch(unread(record.canonical for record in records if record.counts_from)[:LATEST])
    for url in lists:
        if (room := limit - known.site.requests) <= 0:
            return
        page = fetcher.parser.parse(responses[url])
        onward = page.source.next_page if page.source else next_page(url, page.links.anchors)
        pages = yield from fetcher.fetch(unread([*teasers_on(page)[:LATEST], onward])[:room])
        yield from fetcher.fetch(unread(known.registry[page.url].canonical for page in pages))
        lists += [page.url for page in pages if page.is_list and page.url in responses]
        stories = (record for record in known.registry.seen.values() if record.counts_from)
        if len({(story.headline, story.counts_from) for story in stories}) >= LATEST:
            return
