"""Sets of sitemap files, and the reader's view of them."""

import sqlite3
from datetime import UTC, datetime, timedelta
from functools import cache

from lxml import etree

from newsmap_pipelines.items import Article
from newsmap_pipelines.sitemap.news_set import NEWS_SITEMAP, news_set
from newsmap_pipelines.store.meta import StateMeta

NOW = datetime(2030, 3, 10, 12, tzinfo=UTC)
SITE = "https://news.example/"


@cache
def stories(count, *, site=SITE, wording="Story"):
    """The files that list `count` stories. A larger count adds newer ones."""
    articles = []
    for number in range(count):
        when = NOW - timedelta(hours=40) + timedelta(seconds=number)
        url, headline = f"{site}a/{number}", f"{wording} {number}"
        articles.append(Article(url=url, headline=headline, published=when, counts_from=when, language="en"))
    return news_set(articles, name="Post", home=site, public_url=site, layout={}, now=NOW).files


def empty_meta(database=None):
    database = database or sqlite3.connect(":memory:", check_same_thread=False)
    database.execute("CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT)")
    return StateMeta(database)


def locations(content):
    return etree.fromstring(content).xpath("/*/*/*[local-name() = 'loc']/text()")


def listed(read):
    """Every URL in the set, given a function from a name to its bytes. Fails on a broken set."""
    entry = read(NEWS_SITEMAP)
    if b"<sitemapindex" not in entry:
        return locations(entry)
    return [url for shard in locations(entry) for url in locations(read(shard.rpartition("/")[2]))]
