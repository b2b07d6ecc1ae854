"""The state of the news crawl: pages, lists, what is listed, and the runs so far."""

import json
import sqlite3
from contextlib import AbstractContextManager
from datetime import datetime, timedelta

from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.store.database import Format, transaction
from newsmap_pipelines.store.meta import StateMeta
from newsmap_pipelines.store.records import ListRecord, PageRecord, SitemapEntry
from newsmap_pipelines.store.table import Table

# A released step never changes. A new format adds a step.
NEWS = Format(
    "news.sqlite",
    steps=(
        """
        CREATE TABLE pages (
            url TEXT PRIMARY KEY, reason TEXT NOT NULL, detail TEXT NOT NULL, via TEXT,
            first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, expected INTEGER NOT NULL,
            fetched_at TEXT, read_with TEXT, etag TEXT, last_modified TEXT,
            failures INTEGER NOT NULL, trouble TEXT NOT NULL, due_at TEXT,
            feed_time TEXT, headline TEXT, fingerprint TEXT, canonical TEXT, published TEXT,
            redated INTEGER NOT NULL, counts_from TEXT, evidence TEXT
        );
        CREATE TABLE lists (
            url TEXT PRIMARY KEY, kind TEXT NOT NULL, etag TEXT, last_modified TEXT,
            read_at TEXT NOT NULL, walked_at TEXT, led_at TEXT,
            depth INTEGER, regular INTEGER NOT NULL, links TEXT
        );
        CREATE TABLE listings (
            url TEXT PRIMARY KEY, headline TEXT NOT NULL, published TEXT NOT NULL, counts_from TEXT NOT NULL,
            language TEXT NOT NULL, image TEXT, sources TEXT NOT NULL, listed_at TEXT NOT NULL, left_at TEXT
        );
        CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL, outcome TEXT NOT NULL)
        """,
    ),
)

KEEP = timedelta(days=14)  # Runs, past listings, and URLs that nothing links to any more.
KEEP_STORIES = timedelta(days=180)  # So long, a story that returns with a later date is recognised.
SAMPLE = 500  # Pages to learn the site's habits from.


class NewsStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.meta = StateMeta(connection)
        self.pages = Table(connection, "pages", PageRecord)
        self.lists = Table(connection, "lists", ListRecord)
        self.listings = Table(connection, "listings", SitemapEntry)

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self._connection)

    def listed(self) -> list[SitemapEntry]:
        """What the sitemap holds, newest first."""
        return self.listings.where("left_at IS NULL ORDER BY counts_from DESC, url")

    def sample(self) -> list[PageRecord]:
        """The pages that were read last."""
        return self.pages.where("evidence IS NOT NULL ORDER BY fetched_at DESC LIMIT ?", SAMPLE)

    def namesakes(self, since: datetime) -> list[tuple[str, str]]:
        """Pairs of an earlier page and one first seen `since` then, with the same headline and text."""
        rows = self._connection.execute(
            """SELECT old.url, new.url FROM pages AS new JOIN pages AS old USING (headline, fingerprint)
            WHERE new.first_seen >= :since AND old.first_seen < :since AND old.reason IN (:listed, :too_old)
            AND new.canonical IS NULL AND length(fingerprint)""",
            {"since": since.isoformat(), "listed": Reason.LISTED, "too_old": Reason.TOO_OLD},
        )
        return [(old, new) for old, new in rows]

    def reason_counts(self) -> dict[Reason, int]:
        rows = self._connection.execute("SELECT reason, count(*) FROM pages GROUP BY reason")
        return {Reason(reason): count for reason, count in rows}

    def runs(self, limit: int = -1) -> list[RunResult]:
        """The latest runs, oldest first."""
        rows = self._connection.execute("SELECT outcome FROM runs ORDER BY id DESC LIMIT ?", (limit,))
        return [RunResult.from_json(json.loads(text)) for (text,) in rows][::-1]

    def add_run(self, outcome: RunResult) -> None:
        row = (outcome.started.isoformat(), json.dumps(outcome.to_json()))
        self._connection.execute("INSERT INTO runs (started, outcome) VALUES (?, ?)", row)

    def move(self, old_origin: str, new_origin: str) -> None:
        """Keep what is known of each page when the site goes to its www or https form."""
        for table in ("pages", "listings"):
            self._connection.execute(
                f"UPDATE OR REPLACE {table} SET url = :new || substr(url, length(:old))"
                " WHERE substr(url, 1, length(:old)) = :old",
                {"old": f"{old_origin}/", "new": new_origin},
            )

    def prune(self, now: datetime) -> None:
        """Forget what no run has needed for a while, so that the state follows the news and not the years."""
        cutoff = now - KEEP
        self.pages.delete(
            "last_seen < ? AND (published IS NULL OR last_seen < ?)", cutoff, now - KEEP_STORIES
        )
        self.lists.delete("url NOT IN (SELECT url FROM pages)")
        self.listings.delete("left_at < ?", cutoff)
        self._connection.execute("DELETE FROM runs WHERE started < ?", (cutoff.isoformat(),))
        self._connection.execute(
            """UPDATE pages SET evidence = NULL WHERE evidence IS NOT NULL AND fetched_at < :cutoff
            AND url NOT IN
            (SELECT url FROM pages WHERE evidence IS NOT NULL ORDER BY fetched_at DESC LIMIT :n)""",
            {"cutoff": cutoff.isoformat(), "n": SAMPLE},
        )
