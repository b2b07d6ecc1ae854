"""Bad hours of a site or of this machine. Each leaves the sitemap right, or says that it is not."""

import re
import shutil
import time
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

from newsmap.config.sources import load
from newsmap_pipelines.reasons import Reason
from tests.support.crawling import SHARD_SIZE, said
from tests.support.direct import DirectOperator
from tests.support.pages import (
    NAME,
    NOW,
    ago,
    canonical,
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
from tests.support.process import newsmap, started
from tests.support.server import Reply, Server, redirect

pytestmark = pytest.mark.system

NOINDEX = '<meta name="robots" content="noindex">'
CONSENT = f"<article><h1>We value your privacy</h1>{prose('consent')}</article>"
MAINTENANCE = (
    f'<html lang="en"><head><title>Back soon</title></head><body><article><h1>We will be back very soon</h1>'
    f'<time datetime="{NOW.isoformat()}">today</time>{prose("works")}</article></body></html>'
)


def runs(number):
    return NOW + timedelta(minutes=5 * number)


def behind_consent(page):
    return re.sub("<article>.*</article>", CONSENT, page)


def with_noindex(page):
    return page.replace("</head>", f"{NOINDEX}</head>")


def dated_2001(page):
    return page.replace('"datePublished": "2030', '"datePublished": "2001')


@pytest.fixture
def stories():
    return numbered(20, hours=0.5)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """The server of `stories`, and the folder that its first crawl has left."""
    folder = tmp_path_factory.mktemp("first-run")
    with Server(site(numbered(20, hours=0.5))) as server:
        assert DirectOperator(folder).crawl(server).problems == []
        yield server, folder


@pytest.fixture
def server(first_run, stories, tmp_path):
    server, folder = first_run
    server.pages, server.fallback = site(stories), None
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return server


def change_all(server, stories, change):
    server.pages |= {path: change(page) for path, page in stories.items()}


class TestMassChanges:
    @pytest.mark.parametrize(
        "wall",
        [behind_consent, lambda _: MAINTENANCE, with_noindex, dated_2001, lambda _: redirect("/offer", 302)],
    )
    def test_a_wall_changes_nothing_and_is_reported(self, server, cron, stories, wall):
        before = cron.entries
        server.pages["/offer"] = MAINTENANCE
        change_all(server, stories, wall)
        outcome = cron.crawl(server, runs(2))
        assert outcome.exit_status != 0
        assert wall is not behind_consent or "We value your privacy" in said(outcome)
        assert cron.entries == before
        server.pages = site(stories)
        assert cron.crawl(server, runs(3)).problems == []
        assert cron.entries == before

    def test_a_new_story_does_not_get_the_walls_heading(self, server, cron, stories):
        server.pages["/"] = front("/a/99", *stories)
        change_all(server, stories | {"/a/99": story()}, behind_consent)
        shutil.rmtree(cron.state)
        assert cron.crawl(server, runs(1)).exit_status == 3
        assert "We value your privacy" not in {entry.title for entry in cron.entries.values()}
        server.pages = site({"/a/99": story()} | stories)
        cron.crawl(server, runs(2))
        assert cron.entries["/a/99"].title == "Mill reopens"

    def test_a_wall_that_numbers_its_heading_changes_no_headline(self, server, cron, stories):
        before = cron.entries
        server.pages |= {"/": front("/a/99", *stories), "/a/99": story("You are number 4099", runs(2))}
        for place, (path, page) in enumerate(stories.items(), 4100):
            server.pages[path] = behind_consent(page).replace(
                "We value your privacy", f"You are number {place}"
            )
        assert cron.crawl(server, runs(2)).exit_status == 3
        assert cron.entries == before

    def test_a_numbered_wall_changes_no_headline_of_stories_without_text(self, serve, cron, stories):
        server = serve(site(stories))
        change_all(server, stories, lambda page: re.sub("</h1>.*</article>", "</h1></article>", page))
        cron.crawl(server)
        before = cron.entries
        for place, (path, page) in enumerate(stories.items(), 4100):
            server.pages[path] = re.sub(
                "<h1>.*</article>", f"<h1>You are number {place}</h1></article>", page
            )
        assert cron.crawl(server, runs(2)).exit_status == 3
        assert (len(before), cron.entries) == (20, before)

    def test_a_wall_that_the_selector_matches_stays_one_when_another_setting_changes(
        self, cron, server, stories
    ):
        cron.crawl(server, runs(1), headline_selector="h1")
        before = cron.entries
        change_all(
            server, stories, lambda page: page.replace("<body>", "<body><h1>We value your privacy</h1>")
        )
        assert cron.crawl(server, runs(2), headline_selector="h1", exclude=["/tag/"]).exit_status == 3
        assert cron.crawl(server, runs(3), headline_selector="h1, .headline").exit_status == 3
        assert cron.entries == before
        assert cron.crawl(server, runs(4), headline_selector="article h1").exit_status == 0
        assert cron.entries == before

    def test_new_stories_whose_headings_differ_in_a_number_are_no_wall(self, cron, server, stories):
        titles = {
            410: "Baker wins the town lottery",
            411: "No luck for the choir",
            412: "Jackpot goes to a nurse",
        }
        new = {
            f"/a/{n}": re.sub("<h1>.*</h1>", f"<h1>Winning ticket in draw {n}</h1>", story(title, NOW))
            for n, title in titles.items()
        }
        server.pages = site(new | stories)
        assert (cron.crawl(server, runs(2)).exit_status, len(cron.entries)) == (0, 23)

    def test_a_new_story_whose_title_is_a_walls_too_is_no_proof_of_a_sound_site(self, server, cron, stories):
        before, heading = cron.entries, "We and our 842 partners value your privacy"
        server.pages |= {"/": front("/a/99", *stories), "/a/99": story(heading, runs(2))}
        change_all(
            server, stories, lambda page: behind_consent(page).replace("We value your privacy", heading)
        )
        assert cron.crawl(server, runs(2)).exit_status == 3
        assert cron.entries == before

    def test_a_page_that_was_first_read_behind_a_wall_is_read_again(self, server, cron, stories):
        lists = {
            "/": front(*stories, extra='<nav><a href="/local">Local</a></nav>'),
            "/local": front("/a/98", "/a/99"),
        }
        new = {f"/a/{n}": story(f"Harbour plan part {n}") for n in (98, 99)}
        server.pages = lists | dict.fromkeys(new, f"<title>{NAME}</title><h1>Sorry</h1>{links(*stories)}")
        server.pages |= stories | {f"/a/{n}": behind_consent(stories[f"/a/{n}"]) for n in range(5, 10)}
        assert cron.crawl(server, runs(2)).exit_status == 3
        server.pages = lists | stories | new
        assert cron.crawl(server, runs(3)).exit_status == 0
        assert cron.entries.keys() == {*stories, *new}

    def test_a_run_that_ends_at_its_limit_lists_no_walls_heading(self, server, cron, stories):
        new = {f"/a/9{number}": story(f"Harbour plan part {number}", NOW) for number in range(6)}
        walled = {path: behind_consent(page).replace('"headline"', '"about"') for path, page in new.items()}
        server.pages = site(walled | stories)
        assert cron.crawl(server, runs(1), max_requests=4).exit_status == 3
        assert cron.entries.keys() == stories.keys()
        server.pages = site(new | stories)
        assert cron.crawl(server, runs(2)).problems == []
        assert cron.entries.keys() == {*new, *stories}

    def test_a_wall_on_one_story_after_another_changes_no_headline(self, server, cron, stories):
        before = cron.entries
        for number in range(4):
            server.pages[f"/a/{number}"] = behind_consent(stories[f"/a/{number}"])
            cron.crawl(server, runs(2 + 2 * number))
            assert cron.entries == before

    def test_a_headline_that_differs_from_the_title_is_no_wall(self, server, cron, stories):
        server.pages = site(
            {"/a/99": story(published=NOW).replace("<h1>Mill reopens", "<h1>Flour power is back")} | stories
        )
        assert cron.crawl(server, runs(1)).problems == []
        assert cron.entries["/a/99"].title == "Flour power is back"

    def test_new_stories_behind_a_wall_get_their_own_headlines(self, server, cron, stories):
        for number in range(4):
            stories = {f"/a/9{number}": behind_consent(story(f"Harbour plan part {number}", NOW))} | stories
            server.pages = site(stories)
            cron.crawl(server, runs(1 + number))
            assert "We value your privacy" not in {entry.title for entry in cron.entries.values()}

    def test_some_stories_that_redirect_to_a_consent_page_stay(self, server, cron, stories):
        server.pages |= {f"/a/{n}": redirect("/consent", 302) for n in range(9)} | {"/consent": CONSENT}
        assert cron.crawl(server, runs(2)).exit_status == 3
        assert cron.entries.keys() == stories.keys()

    def test_stories_that_are_withdrawn_to_the_home_page_leave(self, server, cron, stories):
        server.pages |= dict.fromkeys(("/a/0", "/a/1", "/a/2"), redirect("/"))
        assert cron.crawl(server, runs(2)).problems == []
        assert len(cron.entries) == len(stories) - 3

    def test_all_stories_may_move_to_urls_with_a_query(self, server, cron, stories):
        moved = {path: f"/story?id={path[3:]}" for path in stories}
        server.pages = site({moved[path]: page for path, page in stories.items()})
        server.pages |= {old: redirect(new) for old, new in moved.items()}
        assert cron.crawl(server, runs(2)).exit_status == 0
        assert cron.entries.keys() == set(moved.values())

    def test_a_noindex_that_lasts_wins(self, server, cron, stories):
        change_all(server, stories, with_noindex)
        assert all(cron.crawl(server, runs(number)).exit_status == 3 for number in range(2, 7))
        assert cron.entries == {}

    def test_a_mended_time_zone_corrects_every_time(self, server, cron):
        zone = timezone(timedelta(hours=-1))
        times = {f"/a/{n}": ago(hours=3, seconds=n) for n in range(20, 40)}
        server.pages = site({path: story(f"Vote {path}", when) for path, when in times.items()})
        server.pages |= numbered(20, hours=0.5)
        cron.crawl(server, runs(1))
        mended = {path: when.replace(tzinfo=zone) for path, when in times.items()}
        server.pages |= {path: story(f"Vote {path}", when) for path, when in mended.items()}
        cron.crawl(server, runs(2), recheck=True)
        assert all(cron.entries[path].published == when.isoformat() for path, when in mended.items())


class TestBadResponses:
    @pytest.mark.parametrize(
        "slip",
        [with_noindex, lambda _: None, lambda _: redirect("/", 302), dated_2001],
        ids=["noindex", "404", "302", "old date"],
    )
    def test_one_costs_one_run(self, server, cron, stories, slip):
        server.pages["/a/3"] = slip(stories["/a/3"])
        assert cron.crawl(server, runs(2)).exit_status == 0
        assert "/a/3" not in cron.entries
        server.pages = site(stories)
        cron.crawl(server, runs(3))
        assert cron.entries.keys() == stories.keys()

    @pytest.mark.parametrize("reply", [redirect("/notice", 302), Reply(status=500)], ids=["302", "500"])
    def test_all_stories_that_came_in_an_outage_are_listed_in_the_run_after_it(
        self, server, cron, stories, reply
    ):
        new = {f"/a/1{n:02}": story(f"Harbour plan part {n}", NOW) for n in range(45)}
        for run, count in enumerate((15, 30, 45, 45), 1):
            server.pages = site(dict.fromkeys([*list(new)[count - 1 :: -1], *stories], reply))
            server.pages["/notice"] = MAINTENANCE
            cron.crawl(server, runs(run))
        server.pages = site(dict(reversed(new.items())) | stories)
        assert cron.crawl(server, runs(9)).exit_status == 0
        assert cron.entries.keys() == {*new, *stories}

    @pytest.mark.parametrize("reply", [None, redirect("/", 302)], ids=["404", "302"])
    def test_an_outage_is_reported_if_only_a_new_story_was_due(self, server, cron, stories, reply):
        server.pages = site(dict.fromkeys([*stories, "/a/99"], reply))
        assert cron.crawl(server, runs(1)).exit_status != 0

    def test_a_temporary_redirect_in_the_first_run_is_tried_again(self, serve, cron, stories):
        cron.crawl(server := serve(site(stories) | {"/a/3": redirect("/", 302)}))
        server.pages = site(stories)
        cron.crawl(server, runs(1))
        assert cron.entries.keys() == stories.keys()

    @pytest.mark.parametrize("broken", [None, MAINTENANCE], ids=["404", "200"])
    def test_a_feed_in_start_that_breaks_is_reported(self, serve, cron, stories, broken):
        server = serve(stories | {"/": front("/a/0")})
        server.pages["/rss"] = rss(*((server.origin + path, ago(minutes=30)) for path in stories))
        assert cron.crawl(server, start=[f"{server.origin}/rss"]).problems == []
        server.pages["/rss"] = broken
        assert "/rss in `start`" in said(cron.crawl(server, runs(1), start=[f"{server.origin}/rss"]))

    def test_a_feeds_time_does_not_date_the_page_that_its_story_redirects_to(self, serve, cron):
        server = serve(site(numbered(3), head=feed_link("/rss")))
        server.pages["/rss"] = rss(*((f"{server.origin}/go/{n}", ago(hours=1)) for n in range(3)))
        for n, name in enumerate(("Your privacy choices", "Our best offer yet", "This page was withdrawn")):
            server.pages[f"/go/{n}"] = redirect(f"/info/{n}", 302)
            server.pages[f"/info/{n}"] = f'<html lang="en"><title>{name}</title><h1>{name}</h1>{prose(name)}'
        cron.crawl(server)
        assert cron.entries.keys() == numbered(3).keys()

    def test_a_drafts_date_that_is_corrected_soon_lets_the_story_in(self, serve, cron):
        def publish(when):
            server.pages = site(numbered(3) | {"/a/9": story(published=when)}, head=feed_link("/rss"))
            server.pages["/rss"] = rss((f"{server.origin}/a/9", when))

        server = serve()
        publish(ago(days=3))
        cron.crawl(server)
        assert "/a/9" not in cron.entries
        publish(NOW)
        cron.crawl(server, runs(2))
        assert cron.entries["/a/9"].published == NOW.isoformat()

    def test_a_feed_that_multiplies_an_entity_is_refused(self, serve, cron):
        server = serve(site(numbered(3), head=feed_link("/rss")))
        bomb = f'<!DOCTYPE rss [<!ENTITY a "{"a" * 3000}">]><rss version="2.0"><channel><title>'
        server.pages["/rss"] = f'<?xml version="1.0"?>{bomb}{"&a;" * 500_000}</title></channel></rss>'
        outcome = cron.crawl(server)
        assert (outcome.exit_status, outcome.listed) == (3, 3)
        assert "XML entities" in said(outcome)


class TestThePublishedFile:
    def test_an_old_backup_in_an_outage_removes_nothing(self, serve, cron, tmp_path, stories):
        server = serve(site({"/old": story(published=ago(days=3, hours=1))}))
        cron.crawl(server, ago(days=3))
        shutil.copytree(cron.state, tmp_path / "backup")
        server.pages = site(stories)
        cron.crawl(server)
        shutil.rmtree(cron.state)
        shutil.copytree(tmp_path / "backup", cron.state)
        server.pages = {"/": Reply(status=503)}
        assert cron.crawl(server, runs(1)).exit_status == 1
        assert cron.entries.keys() == stories.keys()

    def test_a_lost_state_behind_a_maintenance_page_removes_nothing(self, server, cron):
        before = cron.entries
        shutil.rmtree(cron.state)
        server.pages, server.fallback = {"/robots.txt": None}, MAINTENANCE
        assert cron.crawl(server, runs(1)).exit_status != 0
        assert cron.entries == before

    def test_a_second_site_is_refused_and_told_about_file_name(self, server, serve, real_cron, tmp_path):
        before, other = real_cron.entries, serve(site(numbered(2)))
        outcome = real_cron.crawl(other, state=tmp_path / "other")
        assert (outcome.exit_status, real_cron.entries) == (1, before)
        assert "`file_name`" in said(outcome)
        assert real_cron.crawl(other, state=tmp_path / "other", file_name="other.xml").listed == 2
        assert real_cron.entries == before
        assert (real_cron.out / "other.xml").read_text().count("<news:title>") == 2

    def test_another_part_of_the_same_host_is_refused_too(self, server, real_cron, tmp_path):
        before = real_cron.entries
        assert "`file_name`" in said(real_cron.crawl(server, include=["/b/"], state=tmp_path / "other"))
        assert real_cron.entries == before

    def test_an_old_backup_undoes_no_takedown_or_correction(self, serve, cron, tmp_path):
        cron.crawl(server := serve(site(numbered(5, hours=6))))
        shutil.copytree(cron.state, tmp_path / "backup")
        server.pages |= {"/a/1": None, "/a/2": story("Corrected headline", ago(hours=6, seconds=2))}
        cron.crawl(server, runs(1), recheck=True)
        before = cron.entries
        shutil.rmtree(cron.state)
        shutil.copytree(tmp_path / "backup", cron.state)
        cron.crawl(server, runs(2))
        assert (len(before), cron.entries) == (4, before)

    def test_a_lost_state_loses_no_first_date(self, server, cron):
        before = cron.entries
        server.pages["/a/1"] = story("Council vote number 1", NOW)
        shutil.rmtree(cron.state)
        cron.crawl(server, runs(1))
        assert cron.entries == before

    def test_a_lost_state_moves_no_story_to_another_shard(self, serve, cron, monkeypatch):
        def places():
            files = cron.out.glob("*-?.xml")
            return {url: file.name for file in files for url in re.findall("<loc>(.*?)<", file.read_text())}

        monkeypatch.setattr(SHARD_SIZE, 5)
        ageing = {f"/a/9{n}": story(f"Old vote {n}", ago(hours=47.9)) for n in range(2)}
        cron.crawl(server := serve(site(numbered(10) | ageing)))
        cron.crawl(server, runs(3))
        before = places()
        shutil.rmtree(cron.state)
        cron.crawl(server, runs(4))
        assert (len(set(before.values())), places()) == (3, before)

    def test_a_story_waits_while_publishing_fails(self, server, cron, stories, tmp_path):
        server.pages = site({"/a/99": story(published=NOW)} | stories)
        file = cron.out / "news-sitemap.xml"
        file.write_text("<another-program/>")
        assert cron.crawl(server, runs(1)).exit_status == 1
        why = newsmap("why", f"{server.origin}/a/99", "--state", cron.state, cwd=tmp_path).stdout
        assert "Not listed: ready" in why
        assert "no run has managed to publish it yet" in why
        file.unlink()
        assert cron.crawl(server, runs(2)).new == 1

    def test_a_users_copy_is_no_surplus_shard(self, server, cron):
        copy = shutil.copy(cron.out / "news-sitemap.xml", cron.out / "news-sitemap-20300310.xml")
        cron.crawl(server, runs(1))
        assert copy.exists()


class TestReconciling:
    @pytest.mark.parametrize("earlier", [0, 10], ids=["a small paper", "above sound ones"])
    @pytest.mark.parametrize(
        "latest",
        [
            lambda n: story(f"Latest news {n}", ago(minutes=n), head=NOINDEX),
            lambda n: story(f"Latest news {n}", NOW + timedelta(hours=2, minutes=n)),
        ],
        ids=["noindex", "ahead"],
    )
    def test_all_of_the_latest_stories_are_left_out(self, serve, cron, latest, earlier):
        outcome = cron.crawl(serve(site({f"/a/9{n}": latest(n) for n in range(3)} | numbered(earlier))))
        assert (outcome.exit_status, outcome.listed) == (3, earlier)
        assert "/a/90" in said(outcome)

    @pytest.mark.parametrize("head", [NOINDEX, canonical("https://elsewhere.example/{}")])
    @pytest.mark.parametrize(
        ("left_out", "exit_status"),
        [("xxx-----", 3), ("xxxxxxxx", 3), ("xx------", 0), ("xxx-x-xx", 0), ("-xxxxxxx", 0)],
    )
    def test_a_paper_with_one_story_in_the_window(self, serve, cron, head, left_out, exit_status):
        stories = {
            f"/a/{n}": story(
                f"Council vote number {n}", ago(hours=1, days=3 * n), head=head.format(n) * (mark == "x")
            )
            for n, mark in enumerate(left_out)
        }
        outcome = cron.crawl(serve(site(stories)))
        assert outcome.exit_status == exit_status
        assert ("stories are all left out" in said(outcome)) == bool(exit_status)

    @pytest.mark.parametrize(
        ("fresh", "out", "exit_status"),
        [([(ago(hours=n), NOINDEX) for n in range(3)], [2], 3), ([(ago(hours=-6), "")], [0, 1], 0)],
        ids=["three with noindex", "one that is scheduled"],
    )
    def test_old_stories_with_noindex_change_no_other_verdict(self, serve, cron, fresh, out, exit_status):
        old = [(ago(days=3 + n), NOINDEX * (n in out)) for n in range(6)]
        stories = {
            f"/a/{n}": story(f"Vote number {n}", when, head=head)
            for n, (when, head) in enumerate(fresh + old)
        }
        assert cron.crawl(serve(site(stories))).exit_status == exit_status

    def test_stories_outside_of_include_may_all_be_left_out(self, serve, cron):
        wire = {f"/wire/{n}": story(f"Wire news {n}", ago(minutes=n), head=NOINDEX) for n in range(3)}
        server = serve(site(wire | numbered(4)))
        assert [cron.crawl(server, **own).exit_status for own in ({"include": ["/a/*"]}, {})] == [0, 3]

    def test_stories_outside_of_include_do_not_hide_those_that_are_left_out(self, serve, cron):
        stories = {
            f"/{('a', 'wire')[n % 2]}/{n}": story(f"Vote number {n}", ago(hours=1, days=3 * n), head=NOINDEX)
            for n in range(6)
        }
        assert cron.crawl(serve(site(stories)), include=["/a/*"]).exit_status == 3

    def test_scheduled_stories_from_before_a_long_pause_do_not_count(self, serve, cron):
        stories = {f"/a/{n}": story(f"Old vote number {n}", ago(days=9, hours=n)) for n in range(2)}
        cron.crawl(server := serve(site(stories)), ago(days=9, hours=3))
        server.pages = site({"/a/90": story(head=NOINDEX)} | stories)
        assert cron.crawl(server).exit_status == 0

    def test_stories_with_noindex_are_no_problem_on_a_quiet_day(self, serve, cron):
        stories = {f"/a/{n}": story(f"Old vote number {n}", ago(days=3 + n), head=NOINDEX) for n in range(5)}
        assert cron.crawl(serve(site(stories))).problems == []

    @pytest.mark.parametrize(("path", "exit_status"), [("/help/1", 0), ("/a/90", 3)])
    def test_an_undated_page_on_top_is_news_only_if_it_is_among_stories(self, serve, cron, path, exit_status):
        title = "Working group on the future of the harbour"
        pages = site({path: f"<html lang=en><title>{title}</title><h1>{title}</h1>{prose(1)}"} | numbered(5))
        assert cron.crawl(server := serve(pages)).exit_status == exit_status
        assert cron.record(server.origin + path).reason is Reason.NO_DATE

    def test_one_story_with_noindex_is_an_editors_choice(self, serve, cron):
        stories = {"/a/90": story(published=NOW, head=NOINDEX)} | numbered(4)
        assert cron.crawl(serve(site(stories))).problems == []

    def test_new_stories_on_another_subdomain_are_reported(self, serve, cron):
        server = serve(site(numbered(5)))
        # A direct run opens no socket, so the site can have any name.
        server.origin, server.url = "https://www.paper.example", "https://www.paper.example/"
        assert cron.crawl(server).problems == []
        server.pages["/"] = front(*(f"https://news.paper.example/a/{n}" for n in (7, 6, 5)), *numbered(5))
        outcome = cron.crawl(server, runs(1))
        assert outcome.exit_status == 3
        assert "https://news.paper.example" in said(outcome)

    def test_new_stories_of_the_feed_all_redirect_to_a_consent_page(self, serve, cron):
        walled = {f"/a/9{n}": redirect("/consent", 302) for n in range(4)}
        server = serve(site(walled | numbered(5), head=feed_link("/rss")) | {"/consent": CONSENT})
        server.pages["/rss"] = rss(*((server.origin + path, NOW) for path in walled))
        assert "The latest 4 stories are all left out" in said(cron.crawl(server))

    def test_the_feed_is_fresh_and_every_page_is_old(self, serve, cron):
        stories = {path: dated_2001(page) for path, page in numbered(5).items()}
        server = serve(site(stories, head=feed_link("/rss")))
        server.pages["/rss"] = rss(*((f"{server.origin}/a/{n}", ago(hours=n)) for n in range(5)))
        assert "their pages show old dates" in said(cron.crawl(server))

    @pytest.mark.parametrize("setting", [{"exclude": ["/a/1"]}, {"include": ["/a/0"]}])
    def test_stories_that_the_user_takes_out_are_no_problem(self, server, cron, setting):
        assert cron.crawl(server, runs(1), **setting).problems == []
        assert len(cron.entries) < 10

    def test_our_own_sitemap_is_not_the_sites_account(self, server, cron):
        server.pages["/robots.txt"] = f"Sitemap: {server.origin}/news-sitemap.xml"
        server.pages["/news-sitemap.xml"] = (cron.out / "news-sitemap.xml").read_bytes()
        server.pages["/a/5"] = (
            f"<html lang=en><title>Removed</title><h1>This story was withdrawn</h1>{prose(1)}"
        )
        assert cron.crawl(server, runs(1), recheck=True).exit_status == 0

    def test_a_cache_without_an_age_header_is_noticed_after_a_quiet_hour(self, server, cron, stories):
        stories = {"/a/99": story(published=runs(2))} | stories
        server.pages["/a/99"] = stories["/a/99"]
        server.fallback = lambda hit: front(*stories) if hit.path.startswith("/?") else None
        assert "without its latest stories" in said(cron.crawl(server, runs(13)))
        assert "/a/99" in cron.entries
        server.pages = site(stories)
        assert cron.crawl(server, runs(14)).problems == []

    @pytest.mark.parametrize("error", [timedelta(days=3), timedelta(days=-3)])
    def test_a_server_whose_clock_jumps_changes_nothing(self, server, cron, stories, error):
        date = {"Date": format_datetime(NOW + error, usegmt=True)}
        server.pages = {path: Reply(page, headers=date) for path, page in server.pages.items()}
        assert "goes by this machine" in said(cron.crawl(server, runs(1)))
        assert cron.entries.keys() == stories.keys()

    def test_a_quiet_day_is_no_problem(self, serve, cron):
        assert cron.crawl(serve(site(numbered(4, hours=100)))).problems == []

    def test_old_stories_on_top_of_the_feed_are_no_problem(self, serve, cron):
        guides = {f"/a/9{n}": story(f"Guide number {n}", ago(days=200)) for n in range(3)}
        server = serve(site(guides | numbered(5), head=feed_link("/rss")))
        server.pages["/rss"] = rss(*((server.origin + path, ago(hours=1)) for path in guides))
        assert cron.crawl(server).exit_status == 0

    def test_an_old_copy_that_may_be_current_is_no_alarm(self, serve, cron):
        server = serve(numbered(3), fallback=Reply(front(*numbered(3)), headers={"Age": "20000"}))
        assert cron.crawl(server).exit_status == 0

    def test_a_cache_that_hides_new_stories_is_reported(self, serve, cron):
        server = serve(numbered(5), fallback=lambda hit: front(*numbered(5)) if "?" in hit.path else None)
        server.pages["/"] = Reply(front(*numbered(3)), headers={"Age": "20000"})
        outcome = cron.crawl(server)
        assert outcome.exit_status == 3
        assert "Age header" in said(outcome)


def paper_with_sections(sections, stories, page_size):
    """Its pages and its stories' paths. The home page repeats the first page of each section."""

    def teasers(paths):
        return f"<ul>{''.join(f'<li><h2><a href={path}>{titles[path]}</a></h2></li>' for path in paths)}</ul>"

    def page(title, content):
        return f'<html lang="en"><title>{title} | {NAME}</title><nav>{menu}</nav><main>{content}</main>'

    names = ["".join(chr(ord("a") + int(digit)) for digit in f"{n:04}") for n in range(sections)]
    paths = {name: [f"/{name}/report-from-town-{n}" for n in range(stories)] for name in names}
    titles = {
        path: f"Council vote on {path.replace('/', ' ')}" for section in paths.values() for path in section
    }
    menu = " ".join(f'<a href="/{name}/">{name}</a>' for name in names)
    pages = {path: story(title.replace("  ", " ")) for path, title in titles.items()}
    pages["/"] = page(
        "Home", "".join(f"<section>{teasers(section[:page_size])}</section>" for section in paths.values())
    )
    for name, section in paths.items():
        for number, start in enumerate(range(0, stories, page_size), 1):
            onward = f'<a href="/{name}/page/{number + 1}/">Older stories</a>' * (start + page_size < stories)
            path = f"/{name}/page/{number}/" if start else f"/{name}/"
            pages[path] = page(name, teasers(section[start : start + page_size]) + onward)
    return pages, titles.keys()


class TestManySections:
    @pytest.mark.parametrize(("sections", "stories", "page_size"), [(17, 5, 4), (80, 4, 3), (2, 45, 3)])
    def test_all_are_read_in_the_first_run(self, serve, cron, sections, stories, page_size):
        pages, paths = paper_with_sections(sections, stories, page_size)
        assert cron.crawl(serve(pages)).problems == []
        assert cron.entries.keys() == paths

    def test_later_pages_are_read_once_the_stories_are_back(self, serve, cron):
        before, old = paper_with_sections(2, 3, 10)
        cron.crawl(server := serve(before))
        pages, paths = paper_with_sections(2, 12, 4)
        server.pages = {
            path.replace("town", "city"): page.replace("town", "city") for path, page in pages.items()
        }
        moved = {path.replace("town", "city") for path in paths}
        stories = {path: server.pages.pop(path) for path in moved}
        assert cron.crawl(server, runs(1)).exit_status != 0
        server.pages |= stories | {path: before[path] for path in old}
        cron.crawl(server, runs(2))
        assert cron.entries.keys() == moved | old

    def test_a_run_that_cannot_finish_says_so_and_the_next_goes_on(self, serve, cron):
        pages, paths = paper_with_sections(17, 8, 4)
        outcome = cron.crawl(server := serve(pages), max_requests=110)
        assert outcome.exit_status == 3
        assert "max_requests" in said(outcome)
        assert cron.crawl(server, runs(1), max_requests=110).problems == []
        assert cron.entries.keys() == paths

    def test_the_default_limit_has_room_for_12000_stories(self):
        """`benchmarks/sections.py` crawls such a paper."""
        stories, lists = 12_000, 1_200
        assert load(url="https://news.example/").max_requests > stories + lists


class TestOverHttp:
    def test_a_wrong_clock_loses_nothing_and_is_named(self, serve, real_cron):
        date = {"Date": format_datetime(NOW, usegmt=True)}
        server = serve({path: Reply(page, headers=date) for path, page in site(numbered(3)).items()})
        assert real_cron.crawl(server).problems == []
        outcome = real_cron.crawl(server, NOW + timedelta(days=3))
        assert (outcome.exit_status, len(real_cron.entries)) == (3, 3)
        assert "clock" in said(outcome)
        assert real_cron.crawl(server).problems == []

    def test_caches_are_asked_to_revalidate_lists_but_not_stories(self, serve, real_cron):
        real_cron.crawl(server := serve(site(numbered(1))))
        asked = {hit.path: hit.headers["Cache-Control"] for hit in server.hits}
        assert asked["/"]
        assert not asked["/a/0"]

    def test_a_sitemap_that_is_too_large_is_reported_even_if_quiet(self, serve, tmp_path):
        server = serve(site({"/a/1": story(published=datetime.now(UTC))}))
        server.pages["/robots.txt"] = f"Sitemap: {server.origin}/all.xml"
        server.pages["/all.xml"] = sitemap(f"{server.origin}/a/2").replace(
            "<url>", " " * 51 * 2**20 + "<url>"
        )
        for _ in range(2):
            result = newsmap("crawl", server.url, "--quiet", cwd=tmp_path)
            assert result.returncode == 3
            assert "/all.xml cannot be read because it is larger than 50 MB" in result.stderr

    def test_a_long_crawl_delay_is_named_before_the_wait(self, serve, tmp_path):
        server = serve(site(numbered(1)) | {"/robots.txt": "User-agent: *\nCrawl-delay: 300"})
        with started("newsmap", "crawl", server.url, cwd=tmp_path) as (process, (_, errors)):
            while "\n" not in errors.read_text() and process.is_alive():
                time.sleep(0.02)
            first_line = errors.read_text().partition("\n")[0]
        assert "robots.txt asks for 300 seconds between requests" in first_line
        assert server.paths == ["/robots.txt"]

    def test_a_response_that_is_cut_off_is_read_again(self, serve, real_cron):
        half = f'<html lang="en"><title>Ferry</title><time datetime="{NOW.isoformat()}">Now</time><h1>Ferry returns'
        server = serve(
            site(numbered(3) | {"/a/7": Reply(half, headers={"ETag": '"1"', "Connection": "close"})})
        )
        real_cron.crawl(server)
        assert "/a/7" not in real_cron.entries
        server.pages["/a/7"] = story("Ferry returns to the island")
        real_cron.crawl(server, runs(1))
        assert real_cron.entries["/a/7"].title == "Ferry returns to the island"
        assert not any(hit.headers["If-None-Match"] for hit in server.hits)

    @pytest.mark.parametrize("pair", ["keyword=sport", "key=sport", "list=5f3a9c0e1b2d4e6f7a"])
    def test_stories_keep_a_parameter_that_they_share_with_a_start_url(self, serve, real_cron, pair):
        path = f"/story?{pair}&id=7"
        server = serve(site(numbered(1)) | {f"/search?{pair}": front(path), path: story()})
        real_cron.crawl(server, start=[f"{server.origin}/search?{pair}"])
        assert real_cron.entries.keys() == {"/a/0", path}

    def test_a_token_in_a_start_url_reaches_only_the_server(self, serve, real_cron):
        server = serve(site(numbered(1)) | {"/a/7": story()})
        server.pages["/rss?token=s3cr3t-value"] = rss((f"{server.origin}/a/7", ago(hours=3)))
        outcome = real_cron.crawl(server, start=[f"{server.origin}/rss?token=s3cr3t-value"])
        assert "/a/7" in real_cron.entries
        assert "s3cr3t" not in repr(outcome)
        assert not any(b"s3cr3t" in path.read_bytes() for path in real_cron.state.iterdir())


def test_a_redated_story_keeps_its_first_date_when_the_site_mends_its_time_zone(serve, cron):
    def pages(bump, shift):
        hours = {n: 30 - n - shift - bump * (n == 0) for n in range(5)}
        return site({f"/a/{n}": story(f"Council vote number {n}", ago(hours=hours[n])) for n in hours})

    cron.crawl(server := serve(pages(0, 0)))
    first = cron.entries["/a/0"].published
    for run, shift in enumerate((0, 1), 1):
        server.pages = pages(20.1, shift)
        cron.crawl(server, NOW + timedelta(minutes=10 * run), recheck=True)
    assert cron.entries["/a/0"].published == first
