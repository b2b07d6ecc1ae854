"""Finding every fresh story, and then stopping."""

import gzip
from datetime import timedelta

import pytest

from newsmap_pipelines.reasons import Reason
from tests.support.crawling import said
from tests.support.pages import (
    NOW,
    ago,
    feed_link,
    front,
    links,
    news_tags,
    numbered,
    prose,
    rss,
    site,
    sitemap,
    story,
)
from tests.support.paper import Paper, listed
from tests.support.server import Reply, redirect

LATER = NOW + timedelta(minutes=5)
UNDATED = f'<html lang="en"><title>Ferry returns</title><article><h1>Ferry returns</h1>{prose(5)}</article>'


def old(count, prefix="/old"):
    return {f"{prefix}/{n}": story(f"Old story {prefix} {n}", ago(days=10 + n)) for n in range(count)}


@pytest.mark.system
@pytest.mark.parametrize(("modern", "page_size", "burst"), [(True, 4, 30), (False, 4, 30), (False, 2, 40)])
def test_a_burst_larger_than_any_front_or_feed_is_found_whole(cron, modern, page_size, burst):
    paper = Paper(500, 6, modern=modern, page_size=page_size)
    with paper.serve() as server:
        cron.crawl(server, paper.now)
        known_old = {
            path
            for path in server.paths
            if (record := cron.record(server.origin + path)) and record.reason is Reason.TOO_OLD
        }
        paper.now = LATER
        for _ in range(burst):
            paper.publish()
        cron.crawl(server, paper.now)
    assert listed(cron.entries) == paper.truth()
    assert known_old and not known_old.intersection(server.paths)


@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_story_whose_url_is_like_that_of_a_later_page_is_read(serve, cron, is_first_run):
    earlier = old(8, "/news")
    home = front(*list(earlier)[:4], extra='<nav><a href="/news/">News</a></nav>')
    server = serve({"/": home, "/news/": front(*earlier), **earlier})
    if not is_first_run:
        cron.crawl(server)
    section = front(*earlier).replace("<ul>", '<ul><li><a href="/news/90">Mill reopens</a></li>')
    server.pages |= {"/news/": section, "/news/90": story(published=NOW)}
    cron.crawl(server, LATER)
    assert cron.entries.keys() == {"/news/90"}


def test_a_link_with_a_fresh_date_is_read_although_it_looks_like_a_tag(serve, cron):
    def pages(stories):
        teasers = "".join(
            f'<li><a href="{path}">{title}</a> <time>{when:%d %B %Y}</time></li>'
            for path, (title, when) in stories.items()
        )
        return {"/": front(extra=f"<ul>{teasers}</ul>")} | {
            path: story(*own) for path, own in stories.items()
        }

    titles = [
        f"{name} win" + " the cup after a long night" * (n % 2)
        for n, name in enumerate("ABCDEFGHIJKLMNOPQRSTUVWX")
    ]
    stories = {f"/{title.replace(' ', '-')}": (title, ago(days=5 + n)) for n, title in enumerate(titles)}
    cron.crawl(server := serve(pages(stories)))
    server.pages = pages({"/mill-reopens": ("Mill reopens", NOW)} | stories)
    assert cron.crawl(server, LATER).exit_status == 0
    assert cron.entries.keys() == {"/mill-reopens"}
    server.pages = pages(
        {"/mill-copy": ("Mill reopens", NOW), "/mill-reopens": ("Mill reopens", NOW)} | stories
    )
    cron.crawl(server, LATER + timedelta(minutes=5))
    assert "/mill-copy" not in server.paths


def test_a_story_whose_url_was_linked_days_before_it_came_is_read(serve, cron):
    earlier = old(4, "/a")
    server = serve({})
    for days, is_linked in ((8, True), (7, False), (5, True), (4, False)):
        server.pages = site(earlier, extra=links("/a/90") * is_linked)
        cron.crawl(server, ago(days=days))
    assert cron.record(f"{server.origin}/a/90").reason is Reason.NOT_FOUND
    for minutes, is_linked in ((-30, True), (-25, False), (-20, True)):
        server.pages = site(earlier, extra=links("/a/90") * is_linked)
        cron.crawl(server, ago(hours=2) + timedelta(minutes=minutes))
        assert ("/a/90" in server.paths) == (minutes == -30)
    server.pages = site(earlier)
    cron.crawl(server, ago(hours=1))
    server.pages = site({"/a/90": story()} | earlier)
    assert cron.crawl(server).exit_status == 0
    assert cron.entries.keys() == {"/a/90"}


def test_a_feed_that_calls_every_old_story_fresh_is_not_read_to_its_end(serve, cron):
    stories = numbered(4) | old(200, "/a/old")
    server = serve(stories | {"/": front(*numbered(4), head=feed_link("/rss"))})
    requested = set()
    for run in range(5):
        server.pages["/rss"] = rss(*((path, NOW + timedelta(minutes=5 * run)) for path in stories))
        cron.crawl(server, NOW + timedelta(minutes=5 * run))
        requested.update(server.paths)
    assert len(requested) < len(stories) / 2


def test_a_story_that_the_feed_has_named_for_days_is_read_when_its_time_comes(serve, cron):
    earlier = old(4, "/a")
    server = serve(site(earlier, head=feed_link("/rss")) | {"/rss": rss(("/a/90", NOW))})
    for days in (8, 5, 0.2):
        cron.crawl(server, ago(days=days))
    server.pages["/a/90"] = story(published=NOW)
    cron.crawl(server, LATER)
    assert cron.entries.keys() == {"/a/90"}


def test_a_quiet_section_is_watched(serve, cron):
    menu = '<nav><a href="/sport/">Sport</a> <a href="/courts/">Courts</a></nav>'
    stories = numbered(3) | old(8)
    server = serve(
        {
            "/": front(*numbered(3), extra=menu),
            "/sport/": front(*numbered(3)),
            "/courts/": front(*old(8)),
            **stories,
        }
    )
    cron.crawl(server)
    server.pages |= {
        "/courts/": front(*list(old(8))[:5], "/a/9", *list(old(8))[5:]),
        "/a/9": story("Verdict is in"),
    }
    cron.crawl(server, LATER)
    assert "/a/9" in cron.entries


def test_a_story_is_found_among_old_ones_in_no_order(serve, cron):
    order = [f"/old/{n * 7 % 12}" for n in range(12)]
    section = front(*order, "/old/fresh-1")
    cron.crawl(
        serve(
            {
                "/": front(extra='<a href="/news/">News</a>'),
                "/news/": section,
                "/old/fresh-1": story(),
                **old(12),
            }
        )
    )
    assert set(cron.entries) == {"/old/fresh-1"}


def test_a_list_that_runs_from_old_to_new_is_read_from_its_end(serve, cron):
    section = front(*reversed(old(200)), "/old/200")
    server = serve(
        {"/": front(extra='<a href="/news/">News</a>'), "/news/": section, "/old/200": story(), **old(200)}
    )
    cron.crawl(server)
    assert set(cron.entries) == {"/old/200"}
    assert len(server.hits) < 70


def test_stories_that_only_other_stories_link_to_are_found(serve, cron):
    chain = {
        f"/a/{n}": story(f"Part {n}", extra=f'<a rel="prev" href="/a/{n + 1}">Before</a>') for n in range(40)
    }
    cron.crawl(serve({"/": front("/a/0"), **chain}))
    assert set(cron.entries) == set(chain)


def test_a_fresh_story_under_an_old_address_is_found(serve, cron):
    server = serve(site({"/2030/03/10/mill": story()}))
    cron.crawl(server)
    server.pages = site({"/2030/03/10/mill": story(), "/2029/11/02/drafted-early": story("Drafted early")})
    cron.crawl(server, LATER)
    assert len(cron.entries) == 2


def test_an_endless_calendar_is_named_as_a_trap(serve, cron):
    def calendar(hit):
        if hit.path.startswith("/cal"):
            return f'<title>Events</title><a href="/cal?m={int(hit.path.partition("=")[2]) + 1}">Following month</a>'
        return None

    server = serve(site(numbered(2), extra='<a href="/cal?m=1">Events</a>'), fallback=calendar)
    outcome = cron.crawl(server)
    assert (len(cron.entries), outcome.exit_status) == (2, 0)
    assert "trap /cal?m=N" in said(outcome)
    assert len(server.hits) < 15


@pytest.mark.parametrize("parameter", ["PHPSESSID", "visitor"])
def test_session_ids_neither_multiply_entries_nor_keep_the_crawl_going(serve, cron, parameter):
    def page(hit):
        path, token = hit.path.partition("?")[0], f"?{parameter}={len(server.hits):032x}"
        menu = links(*(f"/a/{n}{token}" for n in range(3))) + f'<a href="/{token}">Home</a>'
        return (
            front(extra=menu)
            if path == "/"
            else story(f"Vote {path}", extra=menu)
            if path.startswith("/a/")
            else None
        )

    server = serve(fallback=page)
    outcome = cron.crawl(server)
    assert (set(cron.entries), outcome.exit_status) == ({"/a/0", "/a/1", "/a/2"}, 0)
    assert len(server.hits) < 40
    cron.crawl(server, LATER)
    assert set(cron.entries) == {"/a/0", "/a/1", "/a/2"}
    assert len(server.hits) < 10


@pytest.mark.system
def test_a_budget_that_cuts_the_run_short_is_reported_and_made_up_for(cron):
    paper = Paper(2_000, 40, modern=False)
    with paper.serve() as server:
        outcome = cron.crawl(server, max_requests=40)
        assert (outcome.exit_status, len(server.hits)) == (3, 40)
        assert "max_requests (40)" in said(outcome)
        assert 0 < len(cron.entries) < 40 and outcome.left_out["over-budget"]
        statuses = [cron.crawl(server, max_requests=40).exit_status for _ in range(4)]
    assert (listed(cron.entries), statuses[-1]) == (paper.truth(), 0)


def test_redirects_and_refreshes_lose_no_page(serve, cron):
    pages = {
        "/": '<frameset><frame src="/menu.html"></frameset>',
        "/menu.html": '<meta http-equiv="refresh" content="0; url=/front.html">',
        "/front.html": front("/a/1", "/go/1", "/a/2", "/loop/1"),
        "/a/1": story(),
        "/go/1": redirect("/a/1"),
        "/a/2": story("Live: the count", head='<meta http-equiv="refresh" content="60">'),
        "/loop/1": redirect("/loop/2"),
        "/loop/2": redirect("/loop/1"),
    }
    server = serve(pages)
    cron.crawl(server)
    assert set(cron.entries) == {"/a/1", "/a/2"}
    assert cron.record(f"{server.origin}/go/1").reason is Reason.REDIRECT


@pytest.mark.system
def test_a_site_that_redirects_until_a_cookie_is_set_is_read(serve, real_cron):
    def guarded(page):
        return lambda hit: page if hit.headers["Cookie"] == "ok=1" else redirect("/enter", 302)

    pages = {path: guarded(page) for path, page in site(numbered(2)).items()}
    real_cron.crawl(serve(pages | {"/enter": redirect("/", 302, **{"Set-Cookie": "ok=1; Path=/"})}))
    assert len(real_cron.entries) == 2


@pytest.mark.parametrize("has_home", [True, False])
def test_a_list_of_urls_replaces_exploring(serve, cron, tmp_path, has_home):
    server = serve(site(numbered(3)) if has_home else numbered(3))
    (tmp_path / "urls.txt").write_text(f"{server.origin}/a/0\n/a/2\n")
    cron.crawl(server, urls=tmp_path / "urls.txt")
    assert set(cron.entries) == {"/a/0", "/a/2"}
    assert "/a/1" not in server.paths


class TestFeedsAndSitemaps:
    @pytest.fixture
    def server(self, serve):
        return serve({"/": front(extra='<a href="/about">About</a>'), **numbered(2)})

    def test_a_sitemap_is_known_by_its_content(self, server, cron):
        server.pages["/robots.txt"] = f"Sitemap: {server.origin}/map.php?p=2\nSitemap: {server.origin}/z"
        server.pages["/map.php?p=2"] = "\n" + sitemap(f"{server.origin}/a/0")
        server.pages["/z"] = Reply(gzip.compress(sitemap(f"{server.origin}/a/1").encode()))
        cron.crawl(server)
        assert set(cron.entries) == {"/a/0", "/a/1"}

    def test_a_sitemap_may_be_plain_text(self, server, cron):
        server.pages["/robots.txt"] = f"Sitemap: {server.origin}/map.txt"
        text = f"{server.origin}/a/0\r\n{server.origin}/a/1\r\n"
        server.pages["/map.txt"] = Reply(text, headers={"Content-Type": "text/plain"})
        assert cron.crawl(server).problems == []
        assert set(cron.entries) == {"/a/0", "/a/1"}

    def test_the_times_in_the_sites_own_news_sitemap_say_what_to_expect_and_date_nothing(self, server, cron):
        undated = {f"/b/{n}": UNDATED.replace("Ferry", f"Ferry {n}") for n in range(3)}
        entries = sitemap(*(server.origin + path for path in ("/a/0", *undated)))
        server.pages |= undated | {
            "/robots.txt": f"Sitemap: {server.origin}/google.xml",
            "/google.xml": entries.replace("</url>", f"{news_tags('Ferry', ago(hours=1).isoformat())}</url>"),
        }
        outcome = cron.crawl(server)
        assert listed(cron.entries) == {"/a/0": ("Council vote number 0", ago(hours=3))}
        assert "The site shows 3 fresh stories that the sitemap lacks" in said(outcome)

    def test_an_empty_sitemap_gets_a_warning_and_spoils_nothing(self, server, cron):
        server.pages["/sitemap.xml"] = sitemap(
            f"{server.origin}/empty.xml", f"{server.origin}/sound.xml", index=True
        )
        server.pages |= {"/empty.xml": "", "/sound.xml": sitemap(f"{server.origin}/a/0")}
        outcome = cron.crawl(server)
        assert (set(cron.entries), outcome.exit_status) == ({"/a/0"}, 0)
        assert "/empty.xml" in said(outcome)

    def test_circles_are_read_once(self, server, cron):
        server.pages["/robots.txt"] = (
            f"Sitemap: {server.origin}/robots.txt\nSitemap: {server.origin}/index.xml"
        )
        server.pages["/index.xml"] = sitemap(
            f"{server.origin}/index.xml", f"{server.origin}/one.xml", index=True
        )
        server.pages["/one.xml"] = sitemap(f"{server.origin}/a/0")
        cron.crawl(server)
        assert set(cron.entries) == {"/a/0"}
        assert len(server.paths) == len(set(server.paths))

    def test_of_4000_daily_sitemaps_only_the_recent_are_read(self, server, cron):
        days = [(f"{server.origin}/day-{n}.xml", ago(days=n + 3 * (n > 1))) for n in range(4000)]
        server.pages["/sitemap.xml"] = sitemap(*reversed(days), index=True)
        server.pages |= {f"/day-{n}.xml": sitemap(f"{server.origin}/a/{n}") for n in range(2)}
        cron.crawl(server)
        assert set(cron.entries) == {"/a/0", "/a/1"}
        assert [path for path in server.paths if "day" in path] == ["/day-0.xml", "/day-1.xml"]

    def test_a_story_that_only_the_sitemap_shows_is_on_the_next_run(self, server, cron):
        entries = [f"{server.origin}{path}" for path in old(30)]
        server.pages |= old(30) | {
            "/sitemap.xml": sitemap(f"{server.origin}/posts.xml", index=True),
            "/posts.xml": sitemap(*entries),
        }
        cron.crawl(server)
        server.pages["/posts.xml"] = sitemap(*entries[:15], f"{server.origin}/a/1", *entries[15:])
        cron.crawl(server, LATER)
        assert set(cron.entries) == {"/a/1"}

    def test_a_feed_is_known_by_its_root_and_followed_through_its_pages(self, server, cron):
        namespaces = (
            'xmlns:sm="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:atom="http://www.w3.org/2005/Atom"'
        )
        onward = '<atom:link rel="next" href="/rss?before=1"/>'
        server.pages["/"] = front(head=feed_link("/rss"))
        server.pages["/rss"] = rss(
            (f"{server.origin}/a/0", ago(hours=3)), attributes=namespaces, channel=onward
        )
        server.pages["/rss?before=1"] = rss(
            (f"{server.origin}/a/1", ago(hours=3)), (f"{server.origin}/old/1", ago(days=9))
        )
        cron.crawl(server)
        assert set(cron.entries) == {"/a/0", "/a/1"}
        assert "/old/1" not in server.paths

    def test_a_feed_dates_an_undated_page_but_lists_nothing_by_itself(self, server, cron):
        server.pages["/"] = front(head=feed_link("/rss"))
        server.pages["/rss"] = rss(
            (f"{server.origin}/go/5", ago(hours=2)), (f"{server.origin}/gone", ago(hours=2))
        ).replace("<title>x", "<title>Ferry returns", 1)
        server.pages["/go/5"] = redirect("/b/5")
        server.pages["/b/5"] = UNDATED
        cron.crawl(server)
        assert {path: entry.published for path, entry in cron.entries.items()} == {
            "/b/5": "2030-03-10T10:00:00+00:00"
        }
