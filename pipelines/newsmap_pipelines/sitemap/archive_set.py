"""An inventory as ordinary sitemaps: a shard for each month of publication, so that old ones stay put."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import groupby

from newsmap_pipelines.clock import CLOCK_SKEW, instant
from newsmap_pipelines.items import Article
from newsmap_pipelines.sitemap import rules
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.sitemap.write import Unwritable, gzipped, index, plain_url, plain_urlset
from newsmap_pipelines.store.archive.inventory import Inventory

INDEX = "sitemap.xml"
FAMILY = re.compile(r"sitemap\.xml|sitemap-(?:\d{4}-\d\d|undated|pages)(?:-\d+)?\.xml\.gz")

Versions = dict[str, list[str]]
"""For each shard's name, the digest of its content and the time when that last changed."""


def sitemap_files(
    inventory: Inventory, pages: Iterable[str], *, public_url: str, versions: Versions, now: datetime
) -> Iterator[SitemapFile]:
    """The shards, one at a time, and then their index. `versions` is brought up to date on the way.

    `pages` are the URLs of the static pages and sections.
    """
    before = versions.copy()
    versions.clear()
    for period, lines in _groups(inventory, pages, now):
        for number, content in enumerate(_urlsets(lines), 1):
            name = f"sitemap-{period}{f'-{number}' if number > 1 else ''}.xml.gz"
            digest = hashlib.sha256(content).hexdigest()
            unchanged = name in before and before[name][0] == digest
            versions[name] = before[name] if unchanged else [digest, now.isoformat()]
            yield SitemapFile(name, gzipped(content))
    folder = public_url.rstrip("/")
    shards = [(f"{folder}/{name}", datetime.fromisoformat(time)) for name, (_, time) in versions.items()]
    yield SitemapFile(INDEX, index(shards))


def _groups(
    inventory: Inventory, pages: Iterable[str], now: datetime
) -> Iterator[tuple[str, Iterable[bytes]]]:
    for period, articles in groupby(inventory, _period):
        lines = (
            plain_url(each.url, _lastmod(each, now), each.image, _mutual_versions(each, inventory))
            for each in articles
        )
        yield period, lines
    yield "pages", _page_lines(pages)


def _page_lines(pages: Iterable[str]) -> Iterator[bytes]:
    for url in pages:
        with suppress(Unwritable):
            yield plain_url(url, None, None, {})


def _period(article: Article) -> str:
    return article.published.isoformat()[:7] if article.published else "undated"


def _urlsets(lines: Iterable[bytes]) -> Iterator[bytes]:
    room = rules.MAX_BYTES - len(plain_urlset([]))
    batch: list[bytes] = []
    size = 0
    for line in lines:
        if len(batch) == rules.MAX_URLS or size + len(line) > room:
            content, batch, size = plain_urlset(batch), [], 0
            yield content
        batch.append(line)
        size += len(line)
    if batch:
        yield plain_urlset(batch)


def _lastmod(article: Article, now: datetime) -> datetime | date | None:
    """The last change that the page itself states. The time of a crawl says nothing about that."""
    stated = filter(None, (article.published, article.modified))
    return max((when for when in stated if instant(when) <= now + CLOCK_SKEW), key=instant, default=None)


def _mutual_versions(article: Article, inventory: Inventory) -> dict[str, str]:
    """The language versions that name `article` in turn, with the article itself. Google ignores others."""
    versions = {code: url for code, url in article.alternates.items() if url == article.url}
    for code, url in article.alternates.items():
        other = inventory.get(url) if url != article.url else None
        if other and (ours := {name: href for name, href in other.alternates.items() if href == article.url}):
            versions = ours | versions | {code: url}
    return versions if len(set(versions.values())) > 1 else {}
