"""Short, seeded forms of the long runs in `benchmarks/`, and other hard days."""

import os
import signal
import subprocess
import threading
from datetime import timedelta

import pytest
from lxml import etree
from usp.tree import sitemap_from_str

from tests.support import mishaps
from tests.support.crawling import SHARD_SIZE, said
from tests.support.kills import kill_repeatedly
from tests.support.pages import NOW, front, numbered, site, story
from tests.support.simulation import simulate

pytestmark = pytest.mark.system


@pytest.mark.parametrize("modern", [True, False], ids=["modern", "bare"])
def test_some_eventful_hours(cron, schema, monkeypatch, modern):
    monkeypatch.setattr("tests.support.simulation.STORIES_A_DAY", 6)
    monkeypatch.setattr("tests.support.simulation.BURST", 21)  # One more than the feed holds.
    tally = simulate(cron, schema, modern=modern, span=timedelta(minutes=70), seed=21, eventful=24, size=2100)
    assert all(tally[event] for event in ("bursts", "corrections", "takedowns", "outages"))
    assert tally["stories"] > 21 * tally["bursts"]


@pytest.mark.parametrize("seed", [7, 9, 11])
def test_mishaps_give_no_silent_fault_and_no_false_alarm(cron, seed):
    simulation = mishaps.Simulation(cron, seed, timedelta(minutes=5), most_a_day=20, most_sections=6)
    assert simulation.run(24, every=2).faults == []
    assert sum(simulation.tally[name] for name in mishaps.MISHAPS) >= 4


def test_kills_break_no_set_and_lose_no_story(tmp_path):
    assert kill_repeatedly(tmp_path, kills=3, seed=1, fresh=21, shard_size=10)["reads"] > 0
    assert (tmp_path / "sitemaps/news-sitemap-3.xml").exists()


def test_a_first_run_that_is_killed_is_completed_by_the_next(serve, real_cron):
    def kill(_):
        os.kill(process.pid, signal.SIGKILL)

    stories = numbered(9)
    paths = list(stories)
    server = serve({"/": front(*paths[:3], extra='<a href="/page/2/">Next</a>'), "/page/2/": kill, **stories})
    process, _ = real_cron.start(server.url)
    process.join()
    server.pages["/page/2/"] = front(*paths[3:])
    real_cron.crawl(server)
    assert set(real_cron.entries) == set(stories)
    assert "/a/0" not in server.paths


def test_many_stories_give_three_shards_that_others_can_read(serve, cron, schema, monkeypatch):
    monkeypatch.setattr(SHARD_SIZE, 10)
    server = serve(site(numbered(23)))
    cron.out.mkdir()
    (cron.out / "keep.xml").write_text("<mine/>")
    assert cron.crawl(server).problems == []
    shards = [cron.out / f"news-sitemap-{n}.xml" for n in (1, 2, 3)]
    index = etree.parse(cron.out / "news-sitemap.xml")
    assert [loc.text for loc in index.iter("{*}loc")] == [server.url + shard.name for shard in shards]
    for tree in (index, *map(etree.parse, shards)):
        schema.assertValid(tree)
    theirs = {
        page.url: page.news_story.title
        for shard in shards
        for page in sitemap_from_str(shard.read_text()).all_pages()
    }
    assert theirs == {f"{server.origin}/a/{n}": f"Council vote number {n}" for n in range(23)}

    cron.crawl(server, NOW + timedelta(hours=45, seconds=-3))
    assert len(cron.entries) == 4
    assert sorted(path.name for path in cron.out.iterdir()) == ["keep.xml", "news-sitemap.xml"]


def test_a_second_run_on_the_same_state_stops_at_once(serve, real_cron):
    arrived, release = threading.Event(), threading.Event()

    def slow_home(_):
        arrived.set()
        release.wait(60)
        return front("/a/0")

    server = serve({"/": slow_home, **numbered(1)})
    _, first = real_cron.start(server.url)
    assert arrived.wait(60)
    second = real_cron.crawl(server)
    assert (second.exit_status, server.hits) == (1, [])
    assert "Another run is using the state" in said(second)
    release.set()
    assert first.recv().listed == 1


@pytest.mark.parametrize("full", ["state", "out"])
def test_a_full_disk_leaves_the_files_whole(serve, real_cron, full):
    disk = getattr(real_cron, full)
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], check=False).returncode:
        pytest.skip("may not mount a small disk")
    try:
        server = serve(site(numbered(3)))
        real_cron.crawl(server)
        server.pages = site(numbered(3) | {"/a/9": story()})
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(2**21))
        outcome = real_cron.crawl(server)
        assert (outcome.exit_status, len(real_cron.entries)) == (1, 3)
        assert str(disk) in said(outcome)
        (disk / "filler").unlink()
        assert (real_cron.crawl(server).exit_status, len(real_cron.entries)) == (0, 4)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
