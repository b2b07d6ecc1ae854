"""Noticing a page cache that hides new stories, although newsmap asks it to revalidate."""

from datetime import timedelta

from w3lib.url import add_or_replace_parameter

from newsmap.fetch.frontier import Steps
from newsmap.fetch.redirects import fetch
from newsmap.fetch.requests import FetchRequest
from newsmap.news.fetcher import PageFetcher
from newsmap.news.processor import RecordedPage
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.wording import duration

STALE = timedelta(minutes=30)  # A story that is hidden for longer has missed its moment.


def stale_lists(fetcher: PageFetcher, home: RecordedPage) -> Steps[list[Message]]:
    """Some caches are emptied with each new story. So the oldest list is compared with an uncached copy."""
    oldest = max([home, *filter(None, [fetcher.processor.oldest_list])], key=lambda page: page.age)
    if oldest.age < STALE:
        return []
    url = add_or_replace_parameter(oldest.url, "newsmap", f"{fetcher.known.now:%H%M%S}")
    [uncached] = map(fetcher.parser.parse, (yield from fetch([FetchRequest(url, revalidate=True)])))
    urls = [each.url for each in uncached.source.entries] if uncached.source else uncached.links.urls
    known = fetcher.known
    has_news = any(known.story_urls.match(each) and not known.registry.get(each) for each in urls)
    if urls and uncached.age < STALE and not has_news:
        return []
    return [
        Message(
            Severity.ATTENTION if has_news else Severity.NOTE,
            f"A cache gave {oldest.url} as it was {duration(oldest.age)} ago (its Age header), so stories"
            " may be missing. Let the cache revalidate for newsmap, or let it keep lists and feeds for"
            " a few minutes only.",
        )
    ]
