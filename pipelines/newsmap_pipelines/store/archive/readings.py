"""What was read on an archive's pages: the evidence of each, and the articles among them."""

import heapq
import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from newsmap_pipelines.copies import story_key
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.inventory import Archived

_FINDS = "SELECT url, readings.* FROM readings JOIN pages ON id = readings.page"


@dataclass(frozen=True, slots=True)
class Find:
    """An article as its own page gives it. It may yet turn out to be a copy."""

    page: int
    article: Archived
    canonical: str | None = None
    """The address that the page names as its own, if that is another."""
    noindex: str = ""
    """The rule that forbids indexing, if any."""

    @property
    def story(self) -> str:
        article = self.article
        # With neither a headline nor a text, nothing shows that two pages are one story.
        fingerprint = article.fingerprint or ("" if article.headline and article.published else article.url)
        return story_key(article.headline or "", article.published, fingerprint)


class Known(NamedTuple):
    """What `copies.copy_of` asks about an address."""

    reason: Reason
    detail: str
    headline: str | None
    canonical: str | None


class Readings:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def keep(self, find: Find) -> None:
        _, *values = find.article.as_row()
        row = (find.page, find.story, find.canonical, find.noindex, *values)
        self._execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def drop(self, page: int) -> None:
        self._execute("DELETE FROM readings WHERE page = ?", (page,))

    def get(self, url: str) -> Find | None:
        row = self._execute(f"{_FINDS} WHERE url = ?", (url,)).fetchone()
        return _find(row) if row else None

    def is_first(self, find: Find) -> bool:
        """Whether no page that was found earlier has the same story."""
        query = "SELECT 1 FROM readings WHERE story = ? AND page < ?"
        return self._execute(query, (find.story, find.page)).fetchone() is None

    def by_story(self) -> Iterator[tuple[str, Find]]:
        return ((row["story"], _find(row)) for row in self._execute(f"{_FINDS} ORDER BY story"))

    def listed(self) -> Iterator[Archived]:
        query = f"{_FINDS} JOIN verdicts ON verdicts.page = id WHERE verdicts.reason = 'listed'"
        return map(Archived.from_row, self._execute(query))

    def lookup(self, url: str) -> Known | None:
        query = """SELECT iif(page IS NULL, reason, 'ready'), detail, headline, canonical
            FROM pages LEFT JOIN readings ON page = id WHERE url = ?"""
        row = self._execute(query, (url,)).fetchone()
        return Known(Reason(row[0]), *row[1:]) if row and row[0] not in (None, Reason.UNVISITED) else None

    def replace(self, page: int, evidence: str | None, find: Find | None) -> None:
        """Store what a page has now, in place of what it had."""
        if evidence:
            self._execute("REPLACE INTO evidence VALUES (?, ?)", (page, evidence))
        else:
            self._execute("DELETE FROM evidence WHERE page = ?", (page,))
        if find:
            self.keep(find)
        else:
            self.drop(page)

    def clear_evidence(self) -> None:
        self._execute("DELETE FROM evidence")

    def evidence(self) -> Iterator[sqlite3.Row]:
        """The page, URL and JSON of each piece."""
        return self._execute("SELECT page, url, json FROM evidence JOIN pages ON id = page ORDER BY page")

    def sample(self, size: int, home: str) -> list[str]:
        """The evidence of `home` and of some other pages, the same ones whatever the order of the crawl."""
        pages = self._execute("SELECT url, id FROM pages WHERE id IN (SELECT page FROM evidence)")
        chosen = heapq.nsmallest(
            size, ((url != home, zlib.crc32(url.encode()), url, page) for url, page in pages)
        )
        query = "SELECT json FROM evidence WHERE page = ?"
        return [self._execute(query, (page,)).fetchone()[0] for *_, page in chosen]


def _find(row: sqlite3.Row) -> Find:
    return Find(row["page"], Archived.from_row(row), row["canonical"], row["noindex"])
