"""A small paper for archives to crawl, and ways to read what they wrote."""

import csv
import gzip
import json
import random
from datetime import UTC, datetime, timedelta
from html import escape

from lxml import etree

from tests.support.process import newsmap

_WORDS = ["council", "harbour", "bridge", "school", "ferry", "budget", "library", "market", "river", "mill"]


def text(seed):
    choose = random.Random(seed)
    sentences = (
        f"The {' and the '.join(choose.sample(_WORDS, 4))} were discussed at length." for _ in range(12)
    )
    return "".join(f"<p>{next(sentences)} {next(sentences)} {next(sentences)}</p>" for _ in range(4))


def story(headline, published=None, *, head="", links=(), seed=None, **more):
    data = {"@context": "https://schema.org", "@type": "NewsArticle", "headline": headline, **more}
    if published:
        data["datePublished"] = published
    return f"""<!doctype html><html lang="en"><head><title>{escape(headline)} | Larkfield Post</title>{head}
        <script type="application/ld+json">{json.dumps(data)}</script></head>
        <body><nav><a href="/">Home</a></nav>
        <article><h1>{escape(headline)}</h1>{text(seed or headline)}</article>
        <footer>{"".join(f'<a href="{escape(link)}">More</a>' for link in links)}</footer></body></html>"""


def front(*links, heading="Larkfield Post"):
    items = "".join(f'<li><a href="{escape(link)}">Read this story about the town</a></li>' for link in links)
    return f'<html lang="en"><title>{heading}</title><body><h1>{heading}</h1><ul>{items}</ul></body></html>'


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def path_of(number):
    return f"/news/town-report-number-{number}"


def time_of(number):
    return (datetime(2019, 1, 1, 9, tzinfo=UTC) + timedelta(days=number)).isoformat()


def numbered(number, **options):
    return story(f"Town report number {number}", time_of(number), **options)


def paper(count, per_page=10, links=lambda number: ()):
    """The pages of a paper whose stories are reached through a row of numbered lists."""
    pages = {path_of(number): numbered(number, links=links(number)) for number in range(count)}
    for page, first in enumerate(range(0, count, per_page)):
        onward = [f"/page/{page + 1}"] if first + per_page < count else []
        stories = map(path_of, range(first, min(first + per_page, count)))
        pages[f"/page/{page}" if page else "/"] = front(*stories, *onward)
    return pages


def archive(folder, *arguments, status=0, **options):
    result = newsmap("archive", *arguments, "--json", cwd=folder, **options)
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout) if result.stdout else result.stderr


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def outcomes(folder, origin):
    return {row["url"].removeprefix(origin): row["outcome"] for row in table(folder / ".newsmap/pages.csv")}


def shards(folder):
    index = etree.parse(folder / "sitemaps/sitemap.xml")
    names = [loc.text.rpartition("/")[2] for loc in index.iter("{*}loc")]
    return {
        name: etree.fromstring(gzip.decompress((folder / "sitemaps" / name).read_bytes())) for name in names
    }


def listed(folder, origin=""):
    """The articles in the sitemaps."""
    months = (shard for name, shard in shards(folder).items() if "pages" not in name)
    urls = (url.findtext("{*}loc") for shard in months for url in shard)
    return sorted(url.removeprefix(origin) for url in urls)
