"""Changes that are meant reach the sitemap, and their incidents end."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmap.history.changes import (
    LASTING,
    MANY,
    OF_AN_OUTAGE,
    Change,
    ChangeKind,
    Decision,
    Situation,
    decide,
)
from newsmap.status.record import read_record
from newsmap_pipelines.problems import Code
from tests.publishers.test_render import NO_BROWSER
from tests.support.crawling import codes
from tests.support.pages import (
    NAME,
    NOW,
    ago,
    feed_link,
    front,
    links,
    numbered,
    prose,
    rss,
    site,
    sitemap,
    story,
)
from tests.support.server import Reply, redirect

pytestmark = pytest.mark.system

STEP = timedelta(minutes=5)
NOINDEX = '<meta name="robots" content="noindex">'
situations = st.builds(
    Situation,
    st.integers(1, 50),
    st.integers(0, 50),
    st.booleans(),
    st.timedeltas(timedelta(), 9 * LASTING),
    st.booleans(),
)


@given(st.sampled_from(ChangeKind), situations)
def test_an_outage_removes_nothing_and_any_other_change_wins_if_it_lasts(kind, situation):
    decision = decide(Change(kind), situation._replace(lasted=situation.lasted + LASTING))
    is_import = kind is ChangeKind.STAMP and situation.sharing >= MANY
    is_fault = kind is ChangeKind.FAILED or (not situation.is_sound and (kind in OF_AN_OUTAGE or is_import))
    assert (decision is Decision.ACCEPT) is not is_fault
    assert decide(Change(kind), situation) in (decision, Decision.HOLD)


@pytest.mark.parametrize("how", ["crawl", "refresh"])
def test_stories_that_are_merged_into_a_listed_one_leave(serve, cron, how):
    cron.crawl(server := serve(site(numbered(8))))
    merged = ["/a/1", "/a/2", "/a/3"]
    server.pages |= dict.fromkeys(merged, redirect("/a/0", 302))
    way = {"recheck": True} if how == "crawl" else {"refresh": [server.origin + path for path in merged]}
    assert cron.crawl(server, NOW + STEP, **way).problems == []
    assert cron.entries.keys() == numbered(8).keys() - merged


def test_stories_that_go_on_redirecting_to_an_offer_leave_and_the_incident_ends(serve, cron):
    cron.crawl(server := serve(site(numbered(9, hours=0.5)) | {"/offer": "<h1>Subscribe today</h1>"}))
    server.pages |= {f"/a/{n}": redirect("/offer", 302) for n in range(3, 6)}
    assert [cron.crawl(server, NOW + run * STEP).exit_status for run in range(2, 7)] == [3, 3, 3, 0, 0]
    assert len(cron.entries) == 6


def test_a_takedown_of_most_stories_is_one_incident_that_ends(serve, cron):
    stories = {f"/a/{n}": story(f"Council vote number {n}", ago(minutes=50 * n + 1)) for n in range(24)}
    cron.crawl(server := serve(site(stories)))
    left = {path: stories[path] for path in list(stories)[::2][:10]}
    server.pages = dict.fromkeys(stories, Reply(status=410)) | site(left)
    statuses = [cron.crawl(server, NOW + 3 * run * STEP).exit_status for run in range(1, 20)]
    [incident] = read_record(cron.state).incidents
    assert (incident.code, statuses[-3:], cron.entries.keys()) == (Code.REMOVED, [0] * 3, left.keys())
    assert incident.ended - incident.began <= timedelta(hours=1)


@pytest.mark.parametrize("minutes", [5, 15, 30])
@pytest.mark.parametrize(
    "place", ["sitemap", "fifth sitemap", "empty section", "second feed", "feed that says 304"]
)
def test_beside_a_trusted_feed_a_story_on_any_list_is_listed_within_an_hour(serve, cron, place, minutes):
    def feed(hit):
        return Reply(status=304) if hit.headers["If-None-Match"] else rss(*items)

    stories, server = numbered(12), serve(etags=True)
    items = [(server.origin + path, ago(hours=3)) for path in stories]
    head, menu = feed_link("/rss") + feed_link("/rss2"), '<nav><a href="/courts/">Courts</a></nav>'
    server.pages = site(stories, head=head, extra=menu) | {"/rss": feed, "/rss2": rss(), "/a/99": story()}
    server.pages |= {f"/map{n}.xml": sitemap() for n in range(5)} | {
        "/courts/": "<h1>Courts</h1><p>Nothing yet."
    }
    server.pages["/robots.txt"] = "".join(f"Sitemap: {server.origin}/map{n}.xml\n" for n in range(5))
    cron.crawl(server)
    url = f"{server.origin}/a/99"
    items[:0] = [(url, ago(hours=3))] * (place == "feed that says 304")
    server.pages |= {
        "sitemap": {"/map0.xml": sitemap(url)},
        "fifth sitemap": {"/map4.xml": sitemap(url)},
        "empty section": {"/courts/": f"<h1>Courts</h1>{links('/a/99')}"},
        "second feed": {"/rss2": rss((url, ago(hours=3)))},
    }.get(place, {})
    for waited in range(minutes, 60, minutes):
        cron.crawl(server, NOW + timedelta(minutes=waited))
        if "/a/99" in cron.entries:
            break
    assert "/a/99" in cron.entries


def scripted_site(script):
    old = {f"/a/9{n}": story(f"Old vote {n}", ago(days=5 + n)) for n in range(4)}
    return (
        site(old, extra=script)
        | numbered(3)
        | {
            "/latest": links(*numbered(3)),
            "/js/top.js": Reply(LOAD, headers={"Content-Type": "text/javascript"}),
        }
    )


LOAD = (
    "fetch('/latest').then(r => r.text()).then(html => document.body.insertAdjacentHTML('afterbegin', html))"
)


def test_teasers_that_a_script_adds_are_reported_without_a_browser(serve, real_cron):
    server = serve(scripted_site(f"<script>{LOAD}</script>"))
    for run in range(2):
        assert codes(real_cron.crawl(server, NOW + run * STEP, env=NO_BROWSER)) == {Code.BROWSER}


@pytest.mark.parametrize(
    "script", [f"<script>{LOAD}</script>", '<script src="/js/top.js"></script>'], ids=["inline", "in a file"]
)
def test_teasers_that_a_script_adds_are_read_in_a_browser(serve, real_cron, script):
    server = serve(scripted_site(script))
    assert (real_cron.crawl(server).problems, real_cron.entries.keys()) == ([], numbered(3).keys())
    server.pages |= numbered(4) | {"/latest": links(*numbered(4))}
    assert (real_cron.crawl(server, NOW + STEP).problems, real_cron.entries.keys()) == (
        [],
        numbered(4).keys(),
    )


@pytest.mark.parametrize("name", ["Valley Herald", f"{NAME} and Herald"])
@pytest.mark.parametrize("home_tag", ["og:site_name", "og:other"], ids=["declared", "only in the title"])
def test_a_renamed_paper_has_its_name_in_the_next_run(serve, cron, name, home_tag):
    pages = site(numbered(20, hours=20))
    cron.crawl(server := serve(pages | {"/": pages["/"].replace("og:site_name", home_tag)}, etags=True))
    server.pages = {path: page.replace(NAME, name) for path, page in server.pages.items()}
    for run in (1, 2):
        assert cron.crawl(server, NOW + run * STEP).problems == []
        assert {entry.name for entry in cron.entries.values()} == {name}


def test_pictures_follow_a_move_to_https(serve, cron):
    server = serve(
        {"/": front("/a/1"), "/a/1": story(published=ago(hours=20), image="/media/mill.jpg")}, etags=True
    )
    for run, scheme in enumerate(("http", "https")):
        server.origin, server.url = (
            f"{scheme}://paper.example",
            f"{scheme}://paper.example/",
        )  # No socket is opened.
        cron.crawl(server, NOW + run * STEP)
    assert cron.entries["/a/1"].image == "https://paper.example/media/mill.jpg"


def test_a_wall_on_all_fresh_stories_stays_a_problem_after_it_has_won(serve, cron):
    fresh, old = numbered(6), {"/a/90": story("Long ago", ago(days=9))}
    cron.crawl(server := serve(site(fresh | old) | {"/consent": "<h1>Your privacy</h1>"}))
    server.pages |= dict.fromkeys(fresh, redirect("/consent", 302))
    assert all(cron.crawl(server, NOW + run * STEP, recheck=True).exit_status for run in (1, 5, 30))


def test_the_time_of_an_outage_does_not_count_for_the_next_change(serve, cron):
    cron.crawl(server := serve(site(stories := numbered(6, hours=0.5))))
    server.pages |= dict.fromkeys(stories)
    cron.crawl(server, NOW + 2 * STEP)
    server.pages |= {path: page.replace("</head>", f"{NOINDEX}</head>") for path, page in stories.items()}
    assert (codes(cron.crawl(server, NOW + 6 * STEP)), len(cron.entries)) == ({Code.HELD}, 6)


def test_one_story_that_has_lost_its_date_is_an_incident_that_ends(serve, cron):
    cron.crawl(server := serve(site(numbered(6, hours=0.5))))
    server.pages["/a/1"] = f"<title>Council vote number 1</title><h1>Council vote number 1</h1>{prose(1)}"
    assert [cron.crawl(server, NOW + run * STEP).exit_status for run in (2, 5, 6)] == [3, 0, 0]


@pytest.mark.parametrize("afterwards", ["gone", "redirects back"])
def test_new_urls_that_are_taken_back_lose_no_story(serve, cron, afterwards):
    old = numbered(6, hours=0.5)
    new = {path.replace("/a/", "/b/"): page for path, page in old.items()}
    cron.crawl(server := serve(site(old)))
    server.pages = site(new) | dict(zip(old, map(redirect, new), strict=True))
    cron.crawl(server, NOW + 2 * STEP)
    server.pages = site(old) | (
        dict(zip(new, map(redirect, old), strict=True)) if afterwards != "gone" else {}
    )
    assert (cron.crawl(server, NOW + 4 * STEP).problems, cron.entries.keys()) == ([], old.keys())


def test_a_new_url_that_shows_another_story_for_a_while_is_read_again(serve, cron):
    cron.crawl(server := serve(site(stories := numbered(3))))
    server.pages = site({"/a/9": stories["/a/0"]} | stories)
    cron.crawl(server, NOW + STEP)
    server.pages["/a/9"] = story("Dam opens", NOW)
    cron.crawl(server, NOW + timedelta(hours=3))
    assert cron.entries["/a/9"].published == NOW.isoformat()


def test_a_new_story_with_noindex_has_the_known_ones_checked(serve, cron):
    cron.crawl(server := serve(site(stories := numbered(6, hours=9))))
    stories = {"/a/9": story(published=NOW)} | stories
    server.pages = site(
        {path: page.replace("</head>", f"{NOINDEX}</head>") for path, page in stories.items()}
    )
    assert codes(cron.crawl(server, NOW + STEP)) == {Code.HELD}


def test_a_setting_that_empties_the_sitemap_is_reported(serve, cron):
    cron.crawl(server := serve(site(numbered(4) | {"/old/1": story("Long ago", ago(days=9))})))
    assert codes(cron.crawl(server, NOW + STEP, exclude=["/a"])) == {Code.REMOVED}


def test_an_empty_box_on_a_quiet_day_needs_no_browser(serve, real_cron):
    box = '<div class="breaking-news"></div><script src="/menu.js"></script>'
    assert real_cron.crawl(serve(site(numbered(3, hours=50), extra=box)), env=NO_BROWSER).exit_status == 0


def test_headlines_that_all_differ_from_their_titles_are_no_wall(serve, cron):
    headlines = ("Mill reopens after the flood", "Dam opens at last", "Ferry returns to the island")
    template = (
        '<html lang="en"><title>Local news {}</title><article><h1>{}</h1><time datetime="{}">Today</time>{}'
    )
    pages = {
        f"/a/{n}": template.format(n, text, ago(hours=n + 1).isoformat(), prose(n))
        for n, text in enumerate(headlines)
    }
    server = serve(site(pages, head=feed_link("/rss")))
    server.pages["/rss"] = rss(*((f"{server.origin}/a/{n}", ago(hours=n + 1)) for n in range(3)))
    assert (codes(cron.crawl(server)), {entry.title for entry in cron.entries.values()}) == (
        set(),
        set(headlines),
    )
