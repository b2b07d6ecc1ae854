"""Choosing stories by their own section, category or tag."""

import json

import pytest

from newsmap.config.sources import load
from newsmap.extract import ReadingSettings, read_page
from tests.support.pages import NOW, ago, feed_link, numbered, prose, rss, site, story

LINK = '<a href="/category/paid-post/">Paid Post</a>'
CRUMBS = {"@type": "BreadcrumbList", "itemListElement": [{"name": "Home"}, {"item": {"name": "Paid Post"}}]}


def reason(page, **settings):
    return read_page(
        page.encode(), "https://news.example/a/1", fetched_at=NOW, settings=ReadingSettings(**settings)
    ).reason


OWN = {
    "articleSection": story(articleSection=["Town", "PAID POST"]),
    "keywords": story(keywords="mills, paid post"),
    "meta": story(head='<meta property="article:tag" content="Paid post">'),
    "class": story().replace("<article>", '<article class="post category-paid-post">'),
    "breadcrumb": story().replace(
        "<body>", f'<body><nav aria-label="Breadcrumb"><a href="/">Home</a>{LINK}</nav>'
    ),
    "BreadcrumbList": story(head=f'<script type="application/ld+json">{json.dumps(CRUMBS)}</script>'),
    "link": story(text=f"{prose(1)}<footer>Filed under {LINK}</footer>"),
    "rel": story(text=f'{prose(1)}<a rel="tag" href="/x">#paid post</a>'),
}
OTHERS = {
    "menu": story().replace(
        "<body>", f'<body class="menu-open"><nav><ul><li class="category-paid-post">{LINK}</nav>'
    ),
    "list of categories": story(text=f'{prose(1)}<ul><li class="cat-item">{LINK}</ul>'),
    "side box": story(extra=f"<aside>{LINK}</aside>"),
    "tag cloud": story(text=f'{prose(1)}<div class="tag-cloud"><a rel="tag" href="/x">Paid Post</a></div>'),
    "related story": story(
        text=f'{prose(1)}<div class="related"><a href="/a/2">Buy a new sofa this spring</a>{LINK}</div>'
    ),
    "sentence": story(
        text=f"<p>The paper has said that anything for which it gets money stands under {LINK}, and nowhere else.</p>{prose(1)}"
    ),
}


@pytest.mark.parametrize("kind", OWN)
def test_a_storys_own_section_counts(kind):
    assert reason(OWN[kind], exclude_sections=["Paid Post"]) == "excluded-section"
    assert reason(OWN[kind], include_sections=["paid post"]) is None


@pytest.mark.parametrize("kind", OTHERS)
def test_that_of_a_menu_or_another_story_does_not(kind):
    assert reason(OTHERS[kind], exclude_sections=["Paid Post"]) is None
    assert reason(OTHERS[kind], include_sections=["Paid Post"]) == "other-section"


def test_the_feeds_category_counts_and_is_no_alarm(serve, cron):
    server = serve(site(numbered(5), head=feed_link("/rss")))
    feed = rss(*((f"{server.origin}/a/{n}", ago(hours=3, seconds=n)) for n in range(5)))
    server.pages["/rss"] = feed.replace("</pubDate></item>", "</pubDate><category>Ads</category></item>", 4)
    assert cron.crawl(server).listed == 5
    assert cron.crawl(server, exclude_sections=["ads"]).problems == []
    assert cron.entries.keys() == {"/a/4"}
    assert cron.record(f"{server.origin}/a/0").detail == "it is in Ads"


def test_a_name_may_hold_a_comma():
    assert reason(story(articleSection="Arts, Books"), exclude_sections=["Arts, Books"]) == "excluded-section"


def test_an_advertisers_article_is_left_out_unless_it_is_named():
    page = story(**{"@type": "AdvertiserContentArticle"})
    assert (reason(page), reason(page, articles=["/a/"])) == ("sponsored", None)


def test_a_variable_gives_names_apart_by_commas(monkeypatch):
    monkeypatch.setenv("NEWSMAP_EXCLUDE_SECTIONS", "Paid Post, Jobs")
    assert load().exclude_sections == ("Paid Post", "Jobs")
