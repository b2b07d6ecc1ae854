"""What an archive's pages hold and own: the links of each list, and each page's other URLs."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from newsmap_pipelines.store.archive.catalog import Kind


class Alias(NamedTuple):
    """A URL that a page names as its short link, its AMP form, its feed or a size of its lead image."""

    url: str
    kind: Kind


class Relations:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def keep_members(self, page: int, targets: list[int]) -> None:
        query = "REPLACE INTO members VALUES (?, ?)"
        self._connection.execute(query, (page, json.dumps(targets, separators=(",", ":"))))

    def articles_in(self, page: int) -> list[str]:
        """The articles that a list or a feed links to."""
        query = """SELECT url FROM members, json_each(targets) JOIN readings ON readings.page = value
            JOIN pages ON pages.id = value WHERE members.page = ?"""
        return [url for (url,) in self._connection.execute(query, (page,))]

    def keep_aliases(self, page: int, aliases: Iterable[Alias]) -> None:
        self._connection.execute("DELETE FROM aliases WHERE page = ?", (page,))
        rows = ((page, url, kind.value, position) for position, (url, kind) in enumerate(aliases))
        self._connection.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, ?)", rows)

    def aliases(self) -> Iterator[tuple[Alias, list[str]]]:
        """Each with the pages that name it. Those that a page names first come first."""
        query = """SELECT aliases.url, kind, pages.url FROM aliases JOIN pages ON id = page
            ORDER BY min(position) OVER (PARTITION BY aliases.url), 1, 2"""
        for (url, kind), rows in groupby(self._connection.execute(query), key=lambda row: row[:2]):
            yield Alias(url, Kind(kind)), [row[2] for row in rows]
