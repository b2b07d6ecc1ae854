"""A story's first date through bad feeds, changed settings and imports."""

import shutil
from datetime import UTC, datetime, timedelta, timezone

import pytest

from newsmap_pipelines.problems import Code
from tests.support.crawling import codes
from tests.support.pages import NOW, ago, feed_link, front, numbered, prose, rss, site, story
from tests.support.paper import listed
from tests.support.server import Reply, redirect

pytestmark = pytest.mark.system


def runs(number):
    return NOW + timedelta(minutes=5 * number)


@pytest.mark.parametrize("hours", [-5, 2])
@pytest.mark.parametrize("usual", ["the site's offset", "UTC"])
class TestAFeedThatLabelsLocalTimeUtc:
    @pytest.fixture
    def crawl(self, serve, cron, hours, usual):
        """Each run has one more story, and the feed has room for four."""
        zone, server, self.truth = timezone(timedelta(hours=hours)), serve(), {}

        def crawl(run, *, is_bad):
            times = [ago(hours=9 - n, minutes=n).astimezone(zone) for n in range(4 + run)]
            self.truth = {f"/a/{n}": (f"Council vote number {n}", when) for n, when in enumerate(times)}
            pages = {
                path: story(title, f"{when:%Y-%m-%dT%H:%M}") for path, (title, when) in self.truth.items()
            }
            label = (
                (lambda when: when.replace(tzinfo=UTC))
                if is_bad
                else lambda when: when.astimezone(UTC if usual == "UTC" else zone)
            )
            items = [(server.origin + path, label(when)) for path, (_, when) in self.truth.items()]
            server.pages = site(pages, head=feed_link("/rss")) | {"/rss": rss(*items[-4:])}
            return cron.crawl(server, runs(run))

        return crawl

    def test_one_response_changes_no_time(self, crawl, cron):
        for run, is_bad in enumerate([False, True, False]):
            assert codes(crawl(run, is_bad=is_bad)) == ({Code.HELD} if is_bad else set())
            assert listed(cron.entries) == self.truth

    def test_the_times_of_a_bad_first_run_recover(self, crawl, cron, usual):
        crawl(0, is_bad=True)
        outcomes = [crawl(run, is_bad=False) for run in range(1, 5 if usual == "UTC" else 2)]
        assert (listed(cron.entries), outcomes[-1].exit_status) == (self.truth, 0)

    def test_they_recover_at_once_after_a_long_fault(self, crawl, cron, usual):
        outcomes = [crawl(run, is_bad=run > 0) for run in range(5)]
        assert usual == "UTC" or listed(cron.entries) == self.truth
        outcomes.append(crawl(5, is_bad=False))
        assert (listed(cron.entries), outcomes[-1].exit_status) == (self.truth, 0)


@pytest.mark.parametrize(
    "change",
    [
        {"language": "en"},
        {"timezone": "Asia/Tokyo"},
        {"date_format": "%d/%m/%Y"},
        {"published_selector": "time"},
        "upgrade",
    ],
    ids=str,
)
def test_a_kept_first_date_outlasts_a_setting_and_an_upgrade(serve, cron, monkeypatch, change):
    def pages(when):
        return site(
            {
                "/a/0": story(published=when, extra=f"<time>{when.isoformat()}</time>"),
                "/a/1": story("Dam opens"),
            }
        )

    cron.crawl(server := serve(pages(ago(hours=47))))
    server.pages = pages(NOW)
    cron.crawl(server, runs(1), recheck=True)
    if change == "upgrade":
        monkeypatch.setattr("newsmap.config.__version__", "the next")
    for hours in (0.5, 3):
        cron.crawl(
            server, NOW + timedelta(hours=hours), recheck=True, **{} if change == "upgrade" else change
        )
    assert cron.entries.keys() == {"/a/1"}


class Archive:
    """Four stories a day, and ten to a page."""

    def __init__(self, server, size):
        self.stamp, self.folder, self.keeps_old_urls, self.text = None, "a", False, ""
        self.times = [ago(hours=6 * n + 1) for n in range(size)]
        self.column = ()
        """The numbers of the stories that share a headline."""
        server.fallback = self._reply

    def truth(self):
        return {
            f"/{self.folder}/{n}": (f"Council vote number {n}", when) for n, when in enumerate(self.times[:8])
        }

    def _reply(self, hit):
        match hit.path.strip("/").split("/"):
            case [self.folder, number]:
                when = self.stamp(int(number)) if self.stamp else self.times[int(number)]
                headline = (
                    "Letters to the editor" if int(number) in self.column else f"Council vote number {number}"
                )
                return story(headline, when, text=prose(number + self.text))
            case ["a", number] if self.keeps_old_urls:
                return redirect(f"/{self.folder}/{number}")
            case [""] | ["page", _]:
                page = int(hit.path.strip("/page") or 1)
                size = len(self.times)
                order = range(size)[:: -1 if self.stamp else 1]  # With one time, the order is by chance.
                paths = (f"/{self.folder}/{n}" for n in order[(page - 1) * 10 : page * 10])
                onward = f'<a href="/page/{page + 1}">Older stories</a>'
                return front(*paths, extra=onward if page * 10 < size else "")
        return None


@pytest.mark.parametrize("minutes", [0, 5], ids=["at once", "in minutes"])
@pytest.mark.parametrize("urls", ["the same", "redirected", "gone", "gone, in a new template"])
def test_an_import_lists_no_old_story_and_is_reported(serve, cron, urls, minutes):
    """If the old URLs are gone, it shows only once the known stories have been found again."""
    archive = Archive(server := serve(), 50 if "gone" in urls else 300)
    cron.crawl(server)
    archive.stamp = lambda number: runs(1) + timedelta(minutes=minutes) * number / len(archive.times)
    archive.folder, archive.keeps_old_urls = "a" if urls == "the same" else "b", urls == "redirected"
    archive.text = "new" * ("template" in urls)
    assert Code.IMPORT in codes(cron.crawl(server, runs(3)))
    assert len(server.hits) < (110 if "gone" in urls else 100)
    assert Code.IMPORT in codes(cron.crawl(server, runs(4), recheck=True))
    assert listed(cron.entries) == archive.truth()
    assert cron.crawl(server, runs(18)).exit_status == 0
    assert listed(cron.entries).items() <= archive.truth().items()


class TestAnImportWithNewUrlsThatIsNoticedEarly:
    """The fresh stories are on the last page, behind all that the import has made look alike."""

    @pytest.fixture
    def server(self, serve):
        return serve()

    @pytest.fixture
    def archive(self, server, cron, size):
        archive = Archive(server, size)
        cron.crawl(server)
        archive.stamp = lambda _: runs(1)
        return archive

    @pytest.mark.parametrize(("size", "text"), [(12, ""), (30, ""), (40, "new"), (150, "")])
    def test_the_fresh_stories_are_found_in_the_same_run(self, server, archive, cron, text):
        archive.folder, archive.text = "b", text
        for run in (3, 4):
            assert codes(cron.crawl(server, runs(run), recheck=run == 4)) == {Code.IMPORT}
            assert listed(cron.entries) == archive.truth()

    @pytest.mark.parametrize(("size", "limit"), [(30, 1000), (80, 70)])
    def test_they_stay_until_they_are_found_if_the_urls_change_later(self, server, archive, cron, limit):
        cron.crawl(server, runs(2))
        archive.folder = "b"
        for run in range(3, 8):
            cron.crawl(server, runs(run), max_requests=limit)
            assert sorted(listed(cron.entries).values()) == sorted(archive.truth().values())
        assert listed(cron.entries) == archive.truth()

    @pytest.mark.parametrize("size", [30])
    def test_one_that_the_import_has_lost_leaves_and_is_sought_once(self, server, archive, cron):
        archive.folder, server.pages["/b/3"] = "b", Reply(status=404)
        for run in (3, 4):
            cron.crawl(server, runs(run))
            assert cron.entries.keys() == archive.truth().keys() - {"/b/3"}
        assert "/page/3" not in server.paths

    @pytest.mark.parametrize(
        ("limit", "text"),
        [(25, ""), (25, "new"), (28, "new")],
    )
    def test_they_are_found_with_a_limit_near_their_number(self, server, cron, limit, text):
        archive = Archive(server, 60)
        archive.times = [ago(hours=n + 1 if n < 30 else n + 60) for n in range(60)]
        fresh = {f"/b/{n}": (f"Council vote number {n}", when) for n, when in enumerate(archive.times[:30])}
        cron.crawl(server)
        archive.stamp = lambda _: runs(1)
        cron.crawl(server, runs(2), recheck=True)
        archive.folder, archive.text = "b", text
        for run in range(3, 11):
            cron.crawl(server, runs(run), max_requests=limit)
            assert sorted(listed(cron.entries).values()) == sorted(fresh.values())
        assert listed(cron.entries) == fresh

    @pytest.mark.parametrize("size", [60])
    def test_none_leaves_unsought_if_a_limit_shows_only_the_first_as_gone(self, server, archive, cron):
        cron.crawl(server, runs(2), recheck=True)
        archive.folder = "b"
        for run in range(3, 13):
            cron.crawl(server, runs(run), max_requests=25, recheck=run == 3)
            assert sorted(listed(cron.entries).values()) == sorted(archive.truth().values())

    @pytest.mark.parametrize("size", [12])
    def test_lost_ones_leave_also_with_a_list_of_urls(self, server, archive, cron, tmp_path):
        cron.crawl(server, runs(2), recheck=True)
        server.pages |= {f"/a/{n}": Reply(status=404) for n in range(3)}
        (urls := tmp_path / "urls.txt").write_text(
            "\n".join(server.origin + path for path in archive.truth())
        )
        for run in (3, 4):
            cron.crawl(server, runs(run), urls=str(urls), recheck=True)
        assert cron.entries.keys() == archive.truth().keys() - server.pages.keys()

    @pytest.mark.parametrize(("size", "lost"), [(100, 3), (100, 8)])
    def test_the_search_has_a_bound_and_leaves_no_empty_sitemap(
        self, server, archive, cron, monkeypatch, lost
    ):
        monkeypatch.setattr("newsmap.history.known_pages._MOST_SOUGHT", 30)
        cron.crawl(server, runs(2), recheck=True)
        server.pages |= {f"/a/{n}": Reply(status=404) for n in range(lost)}
        for run in (3, 4, 8):
            cron.crawl(server, runs(run), recheck=run == 3)
            assert "/page/7" not in server.paths
        assert cron.entries.keys() == {f"/a/{n}" for n in range(lost % 8, 8)}


@pytest.mark.parametrize("has_moved", [False, True])
def test_an_import_gives_the_date_of_a_column_to_none_of_its_old_editions(serve, cron, has_moved):
    archive = Archive(server := serve(), 30)
    archive.column = (1, 21, 25)
    cron.crawl(server)
    archive.stamp = lambda _: runs(1)
    cron.crawl(server, runs(2), recheck=True)
    archive.folder, archive.text = ("b", "new") if has_moved else ("a", "")
    server.pages |= {f"/a/{n}": Reply(status=404) for n in (1, 2, 3)}
    for run in (3, 4, 5):
        cron.crawl(server, runs(run), recheck=run == 3)
    assert cron.entries.keys() == archive.truth().keys() - server.pages.keys()


@pytest.mark.parametrize("differ", [False, True])
def test_an_import_may_give_each_story_two_new_urls_and_a_new_template(serve, cron, differ):
    def pages(folders, stamp=None):
        return site(
            {
                f"/{folder}/{n}": story(
                    f"Council vote number {n}",
                    stamp or ago(hours=6 * n + 1),
                    text=prose(f"{n}{stamp}{folder * differ}"),
                )
                for n in range(12)
                for folder in folders
            }
        )

    cron.crawl(server := serve(pages(["a"])))
    before, server.pages = (
        sorted([*listed(cron.entries).values()] * (1 + differ)),
        pages(["news", "town"], runs(1)),
    )
    for run in (3, 4, 5):
        cron.crawl(server, runs(run), recheck=run == 4)
    assert sorted(listed(cron.entries).values()) == before
    assert not any(path.startswith("/a/") for path in cron.entries)


def test_a_column_has_its_own_date_after_the_site_has_moved(serve, cron):
    cron.crawl(server := serve(site(numbered(8) | {"/a/20": story("Letters to the editor", ago(days=5))})))
    moved = {path.replace("/a/", "/b/"): page for path, page in numbered(8).items()}
    server.pages = site(moved)
    for run in (1, 2):
        cron.crawl(server, runs(run), recheck=True)
    new = {f"/b/3{n}": story(f"Ferry news {n}", runs(50 + n)) for n in range(8)}
    server.pages = site(new | {"/b/40": story("Letters to the editor", runs(59), text=prose(40))} | moved)
    cron.crawl(server, runs(60))
    assert cron.entries["/b/40"].published == runs(59).isoformat()


def test_an_edition_that_appears_at_once_with_some_known_stories_is_no_import(serve, cron):
    known = {f"/a/{n}": story(f"Council vote number {n}", ago(hours=3 + n)) for n in range(12)}
    cron.crawl(server := serve(site(known)))
    edition = {f"/a/{n}": story(f"Council vote number {n}", runs(1)) for n in (*range(20, 50), 0, 1, 2, 3)}
    server.pages = site(known | edition)
    assert cron.crawl(server, runs(2), recheck=True).exit_status == 0
    assert cron.entries.keys() == {*known, *edition}


def test_a_daily_column_in_an_edition_has_its_own_date(serve, cron):
    others = {f"/a/{n}": story(f"Council vote number {n}") for n in range(5)}
    cron.crawl(server := serve(site(others | {"/a/50": story("Weather forecast", ago(hours=24))})))
    edition = {f"/a/{n}": story(f"Council vote number {n}", runs(1)) for n in range(10, 20)}
    server.pages = site(edition | {"/a/51": story("Weather forecast", runs(1), text=prose(51))} | others)
    cron.crawl(server, runs(2))
    assert cron.entries["/a/51"].published == runs(1).isoformat()


@pytest.mark.parametrize("fresh", [3, 20])
def test_three_stories_that_are_moved_alike_are_no_import_and_no_new_time_zone(serve, cron, fresh):
    times = {n: ago(hours=7 if n < fresh else 99, minutes=n) for n in range(25)}
    cron.crawl(server := serve(site({f"/a/{n}": story(f"Vote {n}", when) for n, when in times.items()})))
    before, later = cron.entries, timedelta(hours=6, seconds=fresh == 3)
    server.pages |= {f"/a/{n}": story(f"Vote {n}", times[n] + later) for n in range(3)}
    assert (cron.crawl(server, runs(20), recheck=True).exit_status, cron.entries) == (0, before)


def test_another_story_at_the_url_of_a_removed_one_has_its_own_date(serve, cron):
    cron.crawl(server := serve(site({f"/a/{n}": story(f"Council vote number {n}") for n in range(3)})))
    for run, page in enumerate((None, story("Dam opens at last", runs(2))), 1):
        server.pages["/a/1"] = page
        cron.crawl(server, runs(run), recheck=True)
    assert cron.entries["/a/1"].published == runs(2).isoformat()


def test_a_feed_that_moves_its_times_and_then_disappears_is_no_lasting_problem(serve, cron):
    server = serve(
        site({f"/a/{n}": story(f"Vote {n}", ago(hours=9 + n)) for n in range(4)}, head=feed_link("/rss"))
    )
    for run, hours in enumerate((9, 7)):
        server.pages["/rss"] = rss(*((f"{server.origin}/a/{n}", ago(hours=hours + n)) for n in range(4)))
        outcome = cron.crawl(server, runs(run))
    del server.pages["/rss"]
    assert (codes(outcome), codes(cron.crawl(server, runs(14)))) == ({Code.HELD}, set())


def test_an_import_with_new_urls_is_noticed_after_a_lost_state_too(serve, cron):
    archive = Archive(server := serve(), 50)
    cron.crawl(server)
    shutil.rmtree(cron.state)
    archive.stamp, archive.folder = lambda _: runs(1), "b"
    assert Code.IMPORT in codes(cron.crawl(server, runs(3)))
    assert listed(cron.entries) == archive.truth()


class TestAnOldStoryThatMovesAndGetsTodaysDate:
    @pytest.fixture
    def server(self, serve, cron):
        old = {"/a/90": story("Harbour plan", ago(hours=60))}
        cron.crawl(server := serve(site(old)), ago(hours=59))
        server.pages = site(numbered(5) | old)
        cron.crawl(server)
        others = {f"/a/7{n}": story(f"Ferry news {n}", ago(minutes=n)) for n in range(6)}
        server.pages = site({"/a/91": story("Harbour plan", NOW)} | others | numbered(5))
        return server

    @pytest.mark.parametrize("reply", [None, redirect("/a/91")], ids=["404", "301"])
    def test_is_no_news(self, server, cron, reply):
        server.pages["/a/90"] = reply
        assert cron.crawl(server, runs(1)).exit_status == 0
        assert "/a/91" not in cron.entries

    @pytest.mark.parametrize(("reply", "limit"), [(Reply(status=503), 100), (None, 6)], ids=["503", "limit"])
    def test_leaves_if_the_first_run_could_not_tell(self, server, cron, reply, limit):
        server.pages["/a/90"] = reply
        for run in range(1, 7 if reply else 2):
            cron.crawl(server, runs(run), max_requests=limit)
        del server.pages["/a/90"]
        assert cron.crawl(server, runs(12)).exit_status == 0
        assert "/a/91" not in cron.entries


@pytest.mark.parametrize("source", ["feed", "pages"])
def test_a_site_that_labels_every_time_with_todays_offset_as_summer_time_ends(serve, cron, source):
    def crawl(now, offset, redated=()):
        shown = {path: when.replace(tzinfo=offset) for path, when in times.items()} | dict.fromkeys(
            redated, now
        )
        dates = shown if source == "pages" else dict.fromkeys(shown, "unknown")
        server.pages = site(
            {path: story(f"Vote {path}", dates[path]) for path in dates}, head=feed_link("/rss")
        )
        if source == "feed":
            server.pages["/rss"] = rss(*((server.origin + path, when) for path, when in shown.items()))
        assert cron.crawl(server, now, recheck=True).exit_status == 0
        assert {path: entry.published for path, entry in cron.entries.items()} == {
            path: when.isoformat() for path, when in times.items()
        }

    server, change, summer = serve(), datetime(2030, 10, 27, 1, tzinfo=UTC), timezone(timedelta(hours=1))
    times = {f"/a/{n}": (change - timedelta(hours=5 + n, minutes=n)).astimezone(summer) for n in range(6)}
    crawl(change - timedelta(hours=1), summer)
    crawl(change + timedelta(hours=1), UTC)
    times = {"/a/99": change + timedelta(hours=8)} | times
    crawl(change + timedelta(hours=8, minutes=3), UTC, redated=["/a/0"])


def test_an_outage_leaves_a_story_that_is_just_too_old_its_first_date(serve, cron):
    stories = numbered(4, hours=0.5) | {
        f"/a/9{n}": story(f"Harbour plan part {n}", "2030-03-08") for n in range(3)
    }
    cron.crawl(server := serve(site(stories)), timezone="UTC")
    server.pages |= dict.fromkeys(stories)
    assert cron.crawl(server, runs(2), timezone="UTC").exit_status != 0
    server.pages = site(stories | {"/a/90": story("Harbour plan part 0", "2030-03-10")})
    cron.crawl(server, runs(3), timezone="UTC")
    assert cron.entries.keys() == numbered(4).keys()
