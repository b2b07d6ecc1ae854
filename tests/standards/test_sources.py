"""Feeds, frames and metadata in the forms that sites use."""

import gzip
import json
from io import BytesIO

import brotli
import pytest
from urllib3.response import zstd
from warcio import StatusAndHeaders, WARCWriter

from newsmap.extract import read_page
from newsmap.fetch.warc import read_warc
from tests.support.pages import NOW, ago, front, links, numbered, prose, rss, site, story
from tests.support.server import Reply

WHEN = ago(hours=2)
UNDATED = f"<html lang=en><title>Mühle öffnet</title><h1>The old mill reopens</h1>{prose(1)}"


def encoded(encoding, declared):
    return lambda url: rss((url, WHEN)).replace("?>", f' encoding="{declared}"?>').encode(encoding)


FEEDS = {
    "JSON Feed": lambda url: json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "items": [7, {"url": url, "date_published": WHEN.isoformat()}],
        }
    ),
    "RDF": lambda url: (
        f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><item><link>{url}</link><dc:date>{WHEN.isoformat()}</dc:date></item></rdf:RDF>"""
    ),
    "-0000": lambda url: rss((url, WHEN)).replace("+0000", "-0000"),
    "UTF-16": encoded("utf-16", "UTF-16"),
    "UTF-16BE": encoded("utf-16-be", "UTF-16BE"),
    "UTF-32": encoded("utf-32", "UTF-32"),
    "KOI8-R": encoded("koi8-r", "KOI8-R"),
}


@pytest.mark.parametrize("kind", FEEDS)
def test_a_feed_gives_its_story_and_its_time(serve, cron, kind):
    media_type = "application/feed+json" if kind == "JSON Feed" else "application/rss+xml"
    head = f'<link rel="alternate" type="{media_type}" href="/feed.json">'
    server = serve(site(numbered(1), head=head) | {"/a/mill-reopens-7": UNDATED})
    server.pages["/feed.json"] = Reply(
        FEEDS[kind](f"{server.origin}/a/mill-reopens-7"), headers={"Content-Type": media_type}
    )
    assert cron.crawl(server).problems == []
    assert cron.entries["/a/mill-reopens-7"].published == WHEN.isoformat()


@pytest.mark.parametrize(
    "frame",
    [
        '<frameset><frame src="/outer"></frameset>',
        '<iframe src="/list"></iframe>',
        '<iframe src="about:blank" data-src="/list"></iframe>',
        '<object data="/list" type="text/html"></object>',
        '<embed src="/list" type="text/html">',
        "<iframe srcdoc='{links}'></iframe>",
    ],
)
def test_stories_are_found_in_every_kind_of_frame(serve, cron, frame):
    stories = numbered(3)
    home = f"<html lang=en><title>Post</title>{frame.format(links=links(*stories))}"
    cron.crawl(
        serve(
            stories
            | {"/": home, "/outer": '<frameset><frame src="list"></frameset>', "/list": front(*stories)}
        )
    )
    assert cron.entries.keys() == stories.keys()


def test_status_203_is_a_page(serve, cron):
    assert cron.crawl(serve({path: Reply(page, 203) for path, page in site(numbered(2)).items()})).listed == 2


def flight(text, size):
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(piece)}])</script>" for piece in pieces)


PAYLOADS = {
    "property": lambda ld: flight(
        "5:" + json.dumps(["$", "script", None, {"dangerouslySetInnerHTML": {"__html": ld}}]), 999
    ),
    "text row in pieces": lambda ld: flight(f"1a:T{len(ld):x},{ld}6:[]", 70),
    "after an odd quote": lambda ld: (
        "<script>s.replace(/\"/g, '')</script>" + flight(f'1:T5,a "b 2:{json.dumps([ld])}', 999)
    ),
    "page data": lambda ld: (
        f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"seo": ld})}</script>'
    ),
}


@pytest.mark.parametrize("kind", PAYLOADS)
@pytest.mark.parametrize(("headline", "is_own"), [("The old mill reopens", True), ("Another story", False)])
def test_json_ld_in_a_payload_is_read_if_it_is_the_pages_own(kind, headline, is_own):
    ld = {
        "@context": "https://schema.org",
        "@type": "NewsArticle",
        "headline": headline,
        "datePublished": WHEN.isoformat(),
    }
    page = f"<title>The old mill reopens</title><h1>The old mill reopens</h1>{prose(1)}{PAYLOADS[kind](json.dumps(ld))}"
    reading = read_page(page.encode(), "https://news.example/a/1", fetched_at=NOW)
    assert (reading.sources.get("published") == "JSON-LD datePublished") is is_own


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("br", brotli.compress),
        ("zstd", zstd.compress),
        ("gzip", gzip.compress),
        ("br", bytes),
        ("dcb", gzip.compress),
    ],
)
def test_a_warc_body_is_unpacked_or_refused_by_name(tmp_path, coding, pack):
    with (path := tmp_path / "site.warc").open("wb") as file:
        writer, headers = (
            WARCWriter(file, gzip=False),
            StatusAndHeaders("200 OK", [("Content-Encoding", coding)], "HTTP/1.1"),
        )
        payload = BytesIO(pack(story().encode()))
        writer.write_record(
            writer.create_warc_record("https://news.example/a/1", "response", payload, http_headers=headers)
        )
    [result] = read_warc(path)
    assert (result.body, "dcb" in result.detail) == (
        (b"", True) if coding == "dcb" else (story().encode(), False)
    )
