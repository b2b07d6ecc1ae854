import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from newsmap.redirects.move import Move

from newsmap_pipelines.store.archive import ARCHIVE


@pytest.mark.parametrize("version", range(1, len(ARCHIVE.steps) + 1))
def test_an_archive_of_any_format_serves_for_redirects_with_no_new_crawl(tmp_path, version):
    """The site that it describes may be gone."""
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        with closing(sqlite3.connect(tmp_path / name / ARCHIVE.file_name)) as connection:
            connection.executescript(Path(__file__).with_name(f"format-{version}.sql").read_text())
    move = Move.between(tmp_path / "old", tmp_path / "new")
    assert [(pair.old.url, pair.new.published.isoformat()) for pair in move.comparison.pairs] == [
        ("https://news.example/news/town-report-number-0", "2019-01-01T09:00:00+00:00"),
        ("https://news.example/news/town-report-number-1", "2019-01-02T09:00:00+00:00"),
    ]
