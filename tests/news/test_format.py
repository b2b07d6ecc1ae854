"""State that a released version stored opens whole. Each released format has its dump beside this file."""

import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from newsmap_pipelines.store.database import Format, open_for_run, open_to_read
from newsmap_pipelines.store.news import NEWS, NewsStore
from tests.support.pages import NAME, NOW


@pytest.mark.parametrize("version", range(1, len(NEWS.steps) + 1))
def test_a_state_of_any_format_keeps_its_stories_through_an_outage(serve, cron, version):
    server = serve()  # It answers 404, so that everything must come from the state.
    dump = Path(__file__).with_name(f"format-{version}.sql").read_text()
    cron.state.mkdir()
    with closing(sqlite3.connect(cron.state / NEWS.file_name)) as connection:
        connection.executescript(dump.replace("https://news.example", server.origin))
    outcome = cron.crawl(server, NOW + timedelta(hours=1))
    assert {
        path: (each.title, each.published, each.name, each.image) for path, each in cron.entries.items()
    } == {
        "/a/1": ("Mill reopens", "2030-03-10T09:00:00+00:00", NAME, f"{server.origin}/media/mill.jpg"),
        "/a/2": ("Ferry returns", "2030-03-09T18:05:00+01:00", NAME, None),
    }
    assert (outcome.exit_status, outcome.new) == (1, 0)
    with open_to_read(cron.state, NEWS) as connection:
        store = NewsStore(connection)
        assert ([run.listed for run in store.runs()], len(store.lists.where())) == ([2, 2], 2)


def test_a_later_format_is_reached_step_by_step(tmp_path):
    first = Format("state.sqlite", ("CREATE TABLE stories (url TEXT)",))
    second = Format("state.sqlite", (*first.steps, "ALTER TABLE stories ADD COLUMN views INTEGER DEFAULT 0"))
    with open_for_run(tmp_path, first, "https://news.example/") as connection:
        connection.execute("INSERT INTO stories VALUES ('/a/1')")
    with open_for_run(tmp_path, second, "https://news.example/") as connection:
        assert [tuple(row) for row in connection.execute("SELECT * FROM stories")] == [("/a/1", 0)]
