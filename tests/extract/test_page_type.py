import json
from datetime import UTC, datetime

import pytest
from scrapy.http import Headers

from newsmap.fetch.requests import normalize_headers
from newsmap_pipelines.reasons import Reason
from tests.extract.pages import TEXT, TIME, html, meta, news_article, read, script, story, teasers

DATED = meta("og:type", "article") + meta("article:published_time", TIME)
BYLINE = f'<time datetime="{TIME}">10 March 2030</time>'
SEO_PLUGIN = DATED + script(json.dumps({"@graph": [{"@type": "WebPage", "datePublished": TIME}]}))
LOGIN = '<form><input name="user"><input type="password"></form>'


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/a/1", html(news_article(), "<p>It is open.</p>")),
        ("/a/1", html(news_article(), "")),
        ("/a/1", html(news_article(), "<h1>Mill reopens</h1><p>It is open.</p>" + teasers())),
        ("/mill", html(body=f"<h1>Mill reopens</h1>{BYLINE}<p>It is open.</p><p>Go and see.</p>")),
        ("/mill", html(DATED + meta("og:title", "Mill reopens"), "")),
        ("/?p=7", story(BYLINE)),
        ("/a/1", story(BYLINE, after=teasers(12))),
        ("/mill-reopens", story(BYLINE, after=teasers(12))),
        ("/category/local/mill-reopens-after-three-years", story(BYLINE)),
        ("/topics/mill-reopens-after-three-years", story(BYLINE, after=teasers(2))),
        ("/a/1", html(news_article(isAccessibleForFree=False), f"<h1>Mill reopens</h1>{LOGIN}")),
        ("/a/1", story(BYLINE, headline="Missing walker not found", text="<p>The search goes on.</p>")),
        ("/a/1", story(BYLINE, headline="Access denied")),
        ("/a/1", story(BYLINE, headline="404 homes planned")),
    ],
)
def test_an_article(path, page):
    reading = read(page, f"https://news.example{path}")
    assert (reading.article, reading.reason) == (True, None)


@pytest.mark.parametrize(
    ("path", "page", "reason"),
    [
        ("/", story(BYLINE), Reason.LISTING),
        ("/local", html(DATED, "<h1>Local</h1>" + teasers()), Reason.LISTING),
        ("/local?page=2", html(DATED, "<h1>News from the town</h1>" + teasers()), Reason.LISTING),
        (
            "/news/page/2/",
            html(
                body="<title>News</title><h1>News</h1>"
                + "".join(
                    f'<div><h2><a href="/a/{n}">A whole post is shown under this title</a></h2><p>9 March 2030</p>{TEXT * 2}</div>'
                    for n in range(3)
                )
            ),
            Reason.LISTING,
        ),
        ("/section.php?id=3", html(body="<h1>Local</h1>" + teasers(2)), Reason.LISTING),
        ("/local", html(body="<h1>Local</h1>" + teasers(1)), Reason.LISTING),
        (
            "/local",
            html(
                news_article(headline="Council votes on plan number 0", url="/a/10"),
                "<h1>Local</h1>" + teasers(),
            ),
            Reason.LISTING,
        ),
        (
            "/topic/rivers",
            html(script('{"@type":"ItemList"}'), "<h1>Rivers</h1>" + teasers()),
            Reason.LISTING,
        ),
        ("/author/ann-lee", html(DATED, f"<h1>Ann Lee</h1>{TEXT}{teasers(1)}"), Reason.LISTING),
        ("/c/7", html(script('{"@type":"CollectionPage"}'), story(BYLINE)), Reason.LISTING),
        ("/c/7", html(body=story(BYLINE), body_class="archive category"), Reason.LISTING),
        ("/about-us/", story(head=DATED), Reason.NOT_ARTICLE),
        ("/our-history/", story(head=SEO_PLUGIN, headline="Our history"), Reason.NOT_ARTICLE),
        ("/?page_id=7", html(DATED, story(BYLINE), body_class="page page-id-7"), Reason.NOT_ARTICLE),
        ("/p/7", html(script('{"@type":"Product"}'), story(BYLINE)), Reason.NOT_ARTICLE),
        ("/a/1", html(body='<div id="app"></div>'), Reason.NOT_ARTICLE),
        ("/a/1", story(BYLINE, headline="Sorry, that page can’t be found."), Reason.SOFT_404),
        ("/a/1", html("<title>404 - Seite nicht gefunden | Bote</title>" + DATED), Reason.SOFT_404),
        ("/a/1", html("<title>Larkfield Post - Page not found</title>"), Reason.SOFT_404),
        ("/a/1", html("<title>Just a moment...</title>", ""), Reason.BLOCKED),
        ("/a/1", html(body="<h1>Checking your browser before accessing news.example</h1>"), Reason.BLOCKED),
        (
            "/a/1",
            story(BYLINE, text='<form><input type="password" name="post_password"></form>'),
            Reason.PASSWORD,
        ),
    ],
)
def test_no_article(path, page, reason):
    reading = read(page, f"https://news.example{path}")
    assert (reading.article, reading.reason) == (False, reason)


def test_an_undated_article_is_still_one():
    reading = read(html(news_article(datePublished=None)))
    assert (reading.article, reading.reason) == (True, Reason.NO_DATE)


@pytest.mark.parametrize(
    ("markup", "header", "is_noindex"),
    [
        (meta("robots", "noindex"), "", True),
        (meta("Googlebot-News", "NoIndex, follow"), "", True),
        (meta("robots", "index") + "</head><body>" + meta("googlebot", "none"), "", True),
        ("", "noindex", True),
        ("", "bingbot: nofollow\ngooglebot-news: noarchive, noindex", True),
        ("", "max-snippet: 20, noindex", True),
        ("", "unavailable_after: Sunday, 17-Mar-30 15:00:00 GMT, noindex", True),
        (meta("robots", "max-image-preview: none"), "", False),
        (meta("bingbot", "noindex"), "otherbot: noindex, nofollow", False),
    ],
)
def test_noindex(markup, header, is_noindex):
    reading = read(html(news_article() + markup), headers={"X-Robots-Tag": header})
    assert (reading.article, reading.reason) == (True, Reason.NOINDEX if is_noindex else None)


@pytest.mark.parametrize(
    "written", ["2030-03-11T15:00:00Z", "Mon, 11 Mar 2030 15:00:00 GMT", "Monday, 11-Mar-30 07:00:00 PST"]
)
def test_unavailable_after(written):
    reading = read(html(news_article() + meta("robots", f"unavailable_after: {written}, nofollow")))
    assert reading.unavailable_after == datetime(2030, 3, 11, 15, tzinfo=UTC)
    assert (reading.noindex, reading.reason) == ("", None)
    assert (
        reading.noindex_at(reading.unavailable_after)
        == "unavailable_after " + reading.unavailable_after.isoformat()
    )


def test_an_unavailable_after_that_has_passed_is_a_noindex():
    reading = read(html(news_article()), headers={"X-Robots-Tag": "unavailable_after: 2030-03-10T11:00:00Z"})
    assert (reading.noindex, reading.reason) == (
        "unavailable_after 2030-03-10T11:00:00+00:00",
        Reason.NOINDEX,
    )


@pytest.mark.parametrize(
    "headers",
    [
        Headers({"X-Robots-Tag": ["bingbot: nofollow", "noindex"]}),
        {b"X-Robots-Tag": [b"bingbot: nofollow", b"noindex"], "Unset": None},
        {"X-ROBOTS-TAG": "bingbot: nofollow\nnoindex"},
        [("X-Robots-Tag", "bingbot: nofollow"), (b"x-robots-tag", b"noindex")],
    ],
)
def test_headers_count_in_any_form(headers):
    assert normalize_headers(headers) == {"x-robots-tag": "bingbot: nofollow\nnoindex"}
    assert read(html(news_article()), headers=headers).reason is Reason.NOINDEX


@pytest.mark.parametrize(
    ("head", "header", "canonical"),
    [
        (
            '<link rel="Canonical" href="/a/7?utm_source=x#top">' + meta("og:url", "/a/8"),
            "",
            "https://news.example/a/7",
        ),
        (
            meta("og:url", "/a/8"),
            '</x.css>; rel=preload, </a/7>; rel="canonical"',
            "https://news.example/a/7",
        ),
        (meta("og:url", "https://news.example/9"), "", "https://news.example/9"),
        (meta("og:url", "https://agency.example/9"), "", None),
        (meta("og:url", "https://news.example/") + '<link rel="canonical" href="">', "", None),
    ],
)
def test_canonical(head, header, canonical):
    assert read(html(head), headers={"Link": header}).canonical == canonical


def test_optional_tags_and_translations():
    picture = {
        "url": "/mill.jpg",
        "caption": "The mill",
        "name": "Mill",
        "license": "https://news.example/terms",
    }
    head = news_article(isAccessibleForFree="False", genre="op-ed", keywords=["mill", "river"], image=picture)
    head += meta("stock_tickers", "NYSE: MIL, junk") + '<link rel="alternate" hreflang="de-AT" href="/de/1">'
    reading = read(html(head))
    assert reading.alternates == {"de-AT": "https://news.example/de/1"}
    assert reading.tags == {
        "access": "Subscription",
        "genres": "OpEd",
        "keywords": "mill, river",
        "stock_tickers": "NYSE:MIL",
        "caption": "The mill",
        "title": "Mill",
        "license": "https://news.example/terms",
    }


def test_a_fingerprint_is_of_the_story_alone():
    def fingerprint(**parts):
        return read(story(BYLINE, **parts)).fingerprint

    assert fingerprint() == fingerprint(before="<nav>Menu</nav>", after=teasers(9))
    assert (
        len(
            {
                fingerprint(),
                fingerprint(text=TEXT.replace("mill", "inn")),
                fingerprint(headline="Inn to close"),
            }
        )
        == 3
    )
