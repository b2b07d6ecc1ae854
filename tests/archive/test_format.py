import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from newsmap.extract import Evidence
from newsmap.redirects.migration import Migration
from newsmap_pipelines.store.archive import ARCHIVE
from newsmap_pipelines.store.database import open_to_read
from tests.archive.paper import archive, listed, paper, path_of

DUMPS = sorted(Path(__file__).parent.glob("format-*.sql"))


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_an_archive_of_any_format_serves_for_redirects_with_no_new_crawl(tmp_path, dump):
    """The site that it describes may be gone."""
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        with closing(sqlite3.connect(tmp_path / name / ARCHIVE.file_name)) as connection:
            connection.executescript(dump.read_text())
    move = Migration.between(tmp_path / "old", tmp_path / "new")
    assert [(pair.old.url, pair.new.published.isoformat()) for pair in move.comparison.pairs] == [
        ("https://news.example/news/town-report-number-0", "2019-01-01T09:00:00+00:00"),
        ("https://news.example/news/town-report-number-1", "2019-01-02T09:00:00+00:00"),
    ]


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_a_list_adds_to_an_archive_of_any_format(serve, tmp_path, dump):
    site = serve({path_of(2): paper(3)[path_of(2)]})
    (tmp_path / ".newsmap").mkdir()
    with closing(sqlite3.connect(tmp_path / ".newsmap" / ARCHIVE.file_name)) as connection:
        connection.executescript(dump.read_text().replace("https://news.example", site.origin))
    (tmp_path / "list.txt").write_text(path_of(2))
    assert archive(tmp_path, site.url, "--urls", "list.txt")["new"] == 1
    assert listed(tmp_path, site.origin) == [path_of(n) for n in range(3)]


def test_the_reading_below_a_shared_masthead_becomes_the_only_one(tmp_path):
    tops = ["The Post", "The Post", "The Post", "Mill reopens"]
    with closing(sqlite3.connect(tmp_path / ARCHIVE.file_name)) as connection:
        connection.executescript(DUMPS[0].read_text())
        connection.execute("DELETE FROM evidence")
        for page, top in enumerate(tops, 1):
            evidence = {"headlines": [["h1", top]], "otherwise": {"headlines": [["h1", f"Story {page}"]]}}
            connection.execute("INSERT INTO evidence VALUES (?, ?)", (page, json.dumps(evidence)))
        connection.commit()
    with open_to_read(tmp_path, ARCHIVE) as connection:
        found = [Evidence.from_json(text) for (text,) in connection.execute("SELECT json FROM evidence")]
    assert [each.headlines[0].value for each in found] == ["Story 1", "Story 2", "Story 3", "Mill reopens"]
