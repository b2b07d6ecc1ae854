import gzip
import json
import random
from io import BytesIO

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from newsmap.fetch.warc import read_warc
from newsmap_pipelines.reasons import Reason
from tests.extract.pages import NOW, TEXT, TIME, html, meta, news_article, story
from tests.support.process import newsmap
from tests.support.server import redirect

PAGE = html(
    news_article(headline="Historic mill is back", image="/mill.jpg")
    + '<link rel="canonical" href="https://news.example/a/1">',
    f"<h1>Mill reopens at last</h1>{TEXT}",
)


def write_warc(path, *answers, compress=False):
    """`answers` are (url, status, headers, body)."""
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=compress)
        writer.write_record(writer.create_warcinfo_record(path.name, {}))
        for url, status, headers, body in answers:
            record = writer.create_warc_record(
                url,
                "response",
                BytesIO(body.encode() if isinstance(body, str) else body),
                warc_headers_dict={"WARC-Date": "2030-03-10T12:00:00Z"},
                http_headers=StatusAndHeaders(f"{status} X", headers, protocol="HTTP/1.1"),
            )
            writer.write_record(record)
    return path


def inspected(*arguments, cwd):
    result = newsmap("inspect", "--json", *arguments, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_url(serve, tmp_path):
    server = serve({"/old": redirect("/a/1"), "/a/1": PAGE})
    [page] = inspected(f"{server.url}old", cwd=tmp_path)
    assert {
        name: page[name] for name in ("url", "article", "headline", "published", "language", "image")
    } == {
        "url": "https://news.example/a/1",
        "article": True,
        "headline": "Mill reopens at last",
        "published": TIME,
        "language": "en",
        "image": f"{server.url}mill.jpg",
    }
    assert page["sources"]["published"] == "JSON-LD datePublished"
    assert not list(tmp_path.iterdir())


def test_a_url_that_gives_no_page_fails(serve, tmp_path):
    result = newsmap("inspect", f"{serve().url}gone", cwd=tmp_path)
    assert result.returncode == 1
    assert "HTTP 404" in result.stdout


@pytest.mark.parametrize(
    ("options", "image"),
    [((), "https://news.example/mill.jpg"), (("--url", "post.example/7"), "https://post.example/mill.jpg")],
)
def test_a_saved_page(tmp_path, options, image):
    (tmp_path / "page.html.gz").write_bytes(gzip.compress(PAGE.encode()))
    assert inspected("page.html.gz", *options, cwd=tmp_path)[0]["image"] == image


def test_a_person_sees_the_rules_and_the_losers_and_no_escape_codes(tmp_path):
    (tmp_path / "page.html").write_text(PAGE.replace("at last", "at \u202elast [/b]"))
    shown = newsmap("inspect", "page.html", cwd=tmp_path).stdout
    assert "Mill reopens at \\u202elast [/b]  (h1)" in shown
    assert "not Historic mill is back  (JSON-LD headline)" in shown


def test_a_warc_gives_a_line_for_each_page_and_learns_within_a_site(tmp_path):
    local = html(news_article(datePublished="2030-03-09 14:00"))
    answers = [
        ("https://news.example/a/2", 200, [], local),
        ("https://news.example/a/3", 200, [], ""),
        ("https://other.example/a/2", 200, [], local),
        ("https://news.example/a/4", 500, [], PAGE),
        ("https://news.example/a/5", 200, [], story("<p>2 hours ago</p>", head=meta("robots", "noindex"))),
        ("https://news.example/a/1", 200, [], PAGE),
    ]
    pages = inspected(write_warc(tmp_path / "site.warc.gz", *answers, compress=True), cwd=tmp_path)
    assert [(page["article"], page["published"], page["reason"]) for page in pages] == [
        (True, "2030-03-09T14:00:00+01:00", None),
        (False, None, "empty"),
        (True, "2030-03-09", None),
        (False, None, "failed"),
        (True, "2030-03-10T10:00:00+00:00", "noindex"),
        (True, TIME, None),
    ]


@pytest.mark.parametrize("content", [None, b"WARC/1.0\r\nnonsense\r\n\r\nmore\r\n", b"\x1f\x8b damaged"])
def test_a_bad_file_gets_one_line(tmp_path, content):
    if content:
        (tmp_path / "input").write_bytes(content)
    result = newsmap("inspect", "input", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(("pack", "status"), [(bytes, 0), (gzip.compress, 2)])
def test_a_warc_that_is_cut_short_gives_its_whole_pages(tmp_path, pack, status):
    noise = random.Random(0).randbytes(100_000).hex()
    answers = [
        ("https://news.example/a/1", 200, [], PAGE),
        ("https://news.example/a/2", 200, [], PAGE + noise),
    ]
    file = write_warc(tmp_path / "site.warc", *answers)
    file.write_bytes(pack(file.read_bytes())[:-1000])
    result = newsmap("inspect", "--json", file, cwd=tmp_path)
    reasons = [json.loads(line)["reason"] for line in result.stdout.splitlines()]
    assert (result.returncode, reasons) == (status, [None] if status else [None, "failed"])


def test_a_warcs_answers(tmp_path):
    packed = [("Content-Encoding", "gzip"), ("X-Robots-Tag", "noindex"), ("x-robots-tag", "nofollow")]
    file = write_warc(
        tmp_path / "site.warc",
        ("https://news.example/old", 301, [("Location", "/a/1?utm_source=x")], ""),
        ("https://news.example/a/1", 200, packed, gzip.compress(b"<p>Mill")),
        ("https://news.example/bomb", 200, packed, gzip.compress(bytes(11_000_000))),
    )
    moved, page, bomb = read_warc(file)
    assert (moved.reason, moved.detail, moved.at) == (Reason.REDIRECT, "https://news.example/a/1", NOW)
    assert (page.reason, page.body, page.headers["x-robots-tag"]) == (None, b"<p>Mill", "noindex\nnofollow")
    assert bomb.reason is Reason.TOO_LARGE
