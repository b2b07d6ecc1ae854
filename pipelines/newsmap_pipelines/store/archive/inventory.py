"""The articles of the last finished archive. Sitemaps, tables and redirect maps are all made from these."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Self

from newsmap_pipelines.tables import replacing, save_csv

COLUMNS = "url, headline, published, modified, language, image, fingerprint, alternates"
_PUBLIC = ("url", "headline", "published", "modified", "language", "image")


@dataclass(frozen=True, slots=True)
class Archived:
    """An article in an archive. Unlike a news article, it may lack anything but its address."""

    url: str
    headline: str | None = None
    published: datetime | date | None = None
    modified: datetime | date | None = None
    language: str | None = None
    image: str | None = None
    fingerprint: str = ""
    alternates: Mapping[str, str] = field(default_factory=dict)
    """The URL of each version by its hreflang code."""

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        return cls(
            row["url"],
            row["headline"],
            _time(row["published"]),
            _time(row["modified"]),
            row["language"],
            row["image"],
            row["fingerprint"],
            json.loads(row["alternates"]) if row["alternates"] else {},
        )

    def as_row(self) -> tuple[str | None, ...]:
        """The values of `COLUMNS`."""
        return (
            self.url,
            self.headline,
            self.published.isoformat() if self.published else None,
            self.modified.isoformat() if self.modified else None,
            self.language,
            self.image,
            self.fingerprint,
            json.dumps(self.alternates) if self.alternates else None,
        )

    @property
    def day(self) -> date | None:
        """The day of publication where the site is."""
        return self.published.date() if isinstance(self.published, datetime) else self.published


class Inventory:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Archived]:
        """The undated articles, then the others from the oldest day on."""
        return map(Archived.from_row, self._rows())

    def __len__(self) -> int:
        return self._count("inventory")

    def get(self, url: str) -> Archived | None:
        row = self._connection.execute("SELECT * FROM inventory WHERE url = ?", (url,)).fetchone()
        return Archived.from_row(row) if row else None

    def count_undated(self) -> int:
        return self._count("inventory WHERE published IS NULL")

    def replace(self, articles: Iterable[Archived]) -> tuple[int, int]:
        """Make `articles` the inventory. Returns how many addresses are new, and how many are gone."""
        execute = self._connection.execute
        execute("DROP TABLE IF EXISTS temp.replaced")
        execute("CREATE TEMP TABLE replaced AS SELECT * FROM inventory")
        execute("DELETE FROM inventory")
        query = f"INSERT OR IGNORE INTO inventory ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._connection.executemany(query, map(Archived.as_row, articles))
        gone = self._count("replaced WHERE url NOT IN (SELECT url FROM inventory)")
        return len(self) - self._count("replaced") + gone, gone

    def replaced(self) -> Iterator[Archived]:
        """The articles before the last call of `replace`."""
        return map(Archived.from_row, self._connection.execute("SELECT * FROM replaced"))

    def records(self) -> Iterator[dict[str, str | None]]:
        return ({name: row[name] for name in _PUBLIC} for row in self._rows())

    def save(self, folder: Path) -> None:
        save_csv(folder / "inventory.csv", _PUBLIC, (record.values() for record in self.records()))
        with replacing(folder / "inventory.jsonl") as file:
            file.writelines(json.dumps(record) + "\n" for record in self.records())

    def _count(self, rows: str) -> int:
        return int(self._connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def _rows(self) -> Iterator[sqlite3.Row]:
        return self._connection.execute("SELECT * FROM inventory ORDER BY published, url")


def _time(text: str | None) -> datetime | date | None:
    if not text:
        return None
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
