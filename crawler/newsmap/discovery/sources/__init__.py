"""Reading feeds and sitemaps. They are recognised by their content, whatever the server calls them."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from io import BytesIO
from itertools import islice
from typing import Literal

from lxml import etree
from w3lib.url import add_or_replace_parameter, url_query_parameter

from newsmap.fetch.requests import PAGE_LIMIT, SITEMAP_LIMIT
from newsmap_pipelines.urls import normalize

MAX_ENTRIES = 100_000  # Twice what the protocol allows.
_ROOT = re.compile(rb"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_COMMENT = re.compile(rb"<!--.*?-->", re.S)


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    published: datetime | None = None
    """A feed's publication time, if it has a zone. This alone counts as evidence."""
    changed: datetime | None = None
    """About when the page was published or changed, at the latest."""


@dataclass(frozen=True, slots=True)
class Source:
    kind: Literal["feed", "sitemap", "index"]
    entries: tuple[Entry, ...]
    next_page: str | None = None


def read_source(body: bytes, url: str) -> Source | None:
    """The feed, sitemap or sitemap index in `body`, or None if it is none of these."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=BytesIO(body)).read(SITEMAP_LIMIT)
        except (OSError, EOFError, zlib.error):
            return None
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()  # Templates often print a line before the XML.
    if body.startswith((b"http://", b"https://")):
        lines = body.decode(errors="replace").split()[:MAX_ENTRIES]
        return Source("sitemap", tuple(Entry(each) for line in lines if (each := normalize(line))))
    root = _ROOT.search(_COMMENT.sub(b"", body[:4096]))
    match root and root[1].lower():
        case b"rss" | b"feed" | b"rdf":
            return _feed(body[:PAGE_LIMIT], url)
        case b"urlset":
            return Source("sitemap", tuple(islice(_sitemap_entries(body, url, "url"), MAX_ENTRIES)))
        case b"sitemapindex":
            return Source("index", tuple(islice(_sitemap_entries(body, url, "sitemap"), MAX_ENTRIES)))
    return None


def _sitemap_entries(body: bytes, url: str, tag: str) -> Iterator[Entry]:
    with suppress(etree.XMLSyntaxError):  # Whatever came before the fault still counts.
        for _, element in etree.iterparse(
            BytesIO(body), tag=f"{{*}}{tag}", recover=True, resolve_entities=False
        ):
            location = element.findtext("{*}loc")
            dated = element.findtext("{*}news/{*}publication_date") or element.findtext("{*}lastmod")
            if location and (address := normalize(location, url)):
                yield Entry(address, changed=_at_the_latest(_time(dated)))
            element.clear()


def _feed(body: bytes, url: str) -> Source:
    import feedparser

    feed = feedparser.parse(BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    entries = []
    for item in map(dict, feed.entries):  # A plain dict, or `updated` would fall back on `published`.
        link = item.get("feedburner_origlink") or item.get("link")
        if link and (address := normalize(link, url)):
            # feedparser's own dates drop the offset, and take a time without one for UTC.
            published = _time(item.get("published"))
            is_evidence = published and published.tzinfo and not re.search(r"#(?:div-)?comment", link)
            changed = _at_the_latest(published or _time(item.get("updated")))
            entries.append(Entry(address, published if is_evidence else None, changed))
    onward = next(
        (each.get("href") for each in feed.feed.get("links", ()) if each.get("rel") == "next"), None
    )
    if not onward and "wordpress" in feed.feed.get("generator", "").lower():  # It pages, but does not say so.
        page = url_query_parameter(url, "paged") or "1"
        onward = add_or_replace_parameter(url, "paged", str(int(page) + 1)) if page.isdecimal() else None
    return Source("feed", tuple(entries), normalize(onward, url) if onward else None)


def _time(text: str | None) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment: datetime = parse((text or "").strip())
            return moment if 1900 < moment.year < 3000 else None
    return None


def _at_the_latest(moment: datetime | None) -> datetime | None:
    """A date alone, or a time without a zone, may mean as much as a day later."""
    if moment is None or moment.tzinfo:
        return moment
    return moment.replace(tzinfo=UTC) + timedelta(days=1)
