"""Every URL that an archive has seen: the queue, the outcomes, and the relations between them."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from itertools import groupby
from typing import Literal, NamedTuple

from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason, Verdict
from newsmap_pipelines.store.archive.catalog import Kind
from newsmap_pipelines.store.table import Queries
from newsmap_pipelines.urls import path_and_query

_BROKEN = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.FAILED)
_QUEUED = """
    SELECT page.id, page.url, page.priority, page.found_on, referrer.url, coalesce(referrer.depth, 0)
    FROM pages AS page LEFT JOIN pages AS referrer ON referrer.id = page.found_on"""
_OUTCOMES = """
    SELECT id, url, found_on,
        coalesce(verdicts.reason, pages.reason) AS reason, coalesce(verdicts.detail, pages.detail) AS detail
    FROM pages LEFT JOIN verdicts ON page = id"""
_WITH_REFERRERS = f"""
    SELECT page.id, page.url, page.reason, page.detail, referrer.url FROM ({_OUTCOMES}) AS page
    LEFT JOIN pages AS referrer ON referrer.id = page.found_on"""


class Priority(IntEnum):
    SOURCE = 0  # A sitemap or a feed.
    NAMED = 1  # By the user, or as another page's canonical or target. These are never taken for copies.
    ENTRY = 2  # Of a sitemap or a feed.
    LINK = 3
    CALENDAR = 4  # A link to a day's or a month's archive.


class QueuedPage(NamedTuple):
    id: int
    url: str
    priority: int
    found_on: int | None = None
    referrer: str | None = None
    """The URL of `found_on`."""
    referrer_depth: int = 0
    original: Article | None = None
    """The article that it may be a copy of, if that has been looked up."""


class Pages(Queries):
    def find(self, url: str) -> sqlite3.Row | None:
        return self._row("SELECT id, priority, reason, detail FROM pages WHERE url = ?", url)

    def get(self, page: int) -> QueuedPage:
        return QueuedPage(*self._run(f"{_QUEUED} WHERE page.id = ?", page).fetchone())

    def add(self, url: str, found_on: int | None, priority: Priority, verdict: Verdict | None = None) -> int:
        """Gives the new page's id. Without a `verdict`, it waits in the queue."""
        query = "INSERT INTO pages (url, found_on, priority, reason, detail) VALUES (?, ?, ?, ?, ?)"
        return self._run(query, url, found_on, int(priority), *(verdict or (None, ""))).lastrowid or 0

    def first_waiting(self, but: Collection[int]) -> QueuedPage | None:
        query = f"""{_QUEUED} WHERE page.reason IS NULL AND page.id NOT IN ({", ".join("?" * len(but))})
            ORDER BY page.priority, page.id LIMIT 1"""
        return QueuedPage(*row) if (row := self._row(query, *but)) else None

    def count_waiting(self) -> int:
        return self._count("pages WHERE reason IS NULL")

    def promote(self, page: int, priority: Priority) -> None:
        self._run("UPDATE pages SET priority = ? WHERE id = ?", priority, page)

    def requeue(self, page: int) -> None:
        self._run("UPDATE pages SET reason = NULL WHERE id = ?", page)

    def requeue_all(self, reasons: Iterable[Reason], detail: str | None = None) -> None:
        condition = f"reason IN ({_listed(reasons)}) AND detail = coalesce(?, detail)"
        self._run(f"UPDATE pages SET reason = NULL WHERE {condition}", detail)

    def credit(self, page: int) -> None:
        """Note that `page` has led to an article, so that what it links to is no trap."""
        if self._run("UPDATE pages SET depth = 0 WHERE id = ? AND depth > 0", page).rowcount:
            self._run("UPDATE pages SET reason = NULL WHERE reason = 'trap' AND found_on = ?", page)

    def was_productive(self, page: int) -> bool:
        return not self._value("SELECT depth FROM pages WHERE id = ?", page)

    def set_reason(self, page: int, reason: Reason, detail: str, depth: int) -> None:
        query = "UPDATE pages SET reason = ?, detail = ?, depth = ? WHERE id = ?"
        self._run(query, reason.value, detail, depth, page)

    def set_reason_of_waiting(self, reason: Reason, detail: str) -> None:
        self._run("UPDATE pages SET reason = ?, detail = ? WHERE reason IS NULL", reason, detail)

    def revise(self, page: int, reason: Reason, detail: str) -> None:
        """Correct what a page was taken for, unless its last request brought no page."""
        query = """UPDATE pages SET reason = ?1, detail = ?2
            WHERE id = ?3 AND reason NOT IN (?1, 'failed', 'blocked')"""
        self._run(query, reason.value, detail, page)

    def keep_verdict(self, url: str, verdict: Verdict | None) -> None:
        """Store what the pipelines have against the article at `url`, or that it is listed."""
        reason, detail = verdict or Verdict(Reason.LISTED)
        self._run("REPLACE INTO verdicts SELECT id, ?, ? FROM pages WHERE url = ?", reason.value, detail, url)

    def clear_verdict(self, page: int) -> None:
        self._run("DELETE FROM verdicts WHERE page = ?", page)

    def clear_verdicts(self) -> None:
        self._run("DELETE FROM verdicts")

    def outcomes(self) -> Iterator[tuple[str | None, ...]]:
        """Each URL with its reason, the detail, and where it was first found."""
        return (row[1:] for row in self._run(f"{_WITH_REFERRERS} ORDER BY page.id"))

    def with_outcome(self, reasons: Iterable[Reason]) -> Iterator[sqlite3.Row]:
        """The id, URL, reason, detail and referrer of each page that has one of `reasons`."""
        return self._run(f"{_WITH_REFERRERS} WHERE page.reason IN ({_listed(reasons)}) ORDER BY page.id")

    def outcome_of(self, url: str) -> sqlite3.Row | None:
        """The same for one URL. Its reason is None while it waits in the queue."""
        return self._row(f"{_WITH_REFERRERS} WHERE page.url = ?", url)

    def reason_of(self, url: str) -> Reason | None:
        """Its verdict, or else what its page was. None if it is unknown or waits in the queue."""
        row = self.outcome_of(url)
        return Reason(row["reason"]) if row and row["reason"] else None

    def count_outcomes(self) -> dict[str, int]:
        return dict(self._run(f"SELECT reason, count(*) FROM ({_OUTCOMES}) GROUP BY 1 ORDER BY 2 DESC, 1"))

    def count(self, reason: Reason) -> int:
        return self._count("pages WHERE reason = ?", reason)

    def count_skipped(self, reason: Reason) -> dict[str, int]:
        """How many URLs of each pattern were left unfetched for `reason`."""
        query = "SELECT detail, count(*) FROM pages WHERE reason = ? GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(self._run(query, reason))

    def keep(self, relation: Literal["links", "members"], page: int, targets: list[QueuedPage]) -> None:
        """Store what any page links to, or the members of a list or a feed."""
        ids = json.dumps([target.id for target in targets], separators=(",", ":"))
        self._run(f"REPLACE INTO {relation} VALUES (?, ?)", page, ids)

    def articles_in(self, page: int | None) -> str:
        """The paths of the articles among a page's members, one a line."""
        query = """SELECT url FROM members, json_each(targets) JOIN readings ON readings.page = value
            JOIN pages ON pages.id = value WHERE members.page = ?"""
        return "\n".join(map(path_and_query, self._column(query, page)))

    def keep_aliases(self, page: int, aliases: Iterable[tuple[str, Kind]]) -> None:
        """Store the URLs that a page names as its short link, AMP form, feed or size of its lead image."""
        self._run("DELETE FROM aliases WHERE page = ?", page)
        for position, (url, kind) in enumerate(aliases):
            self._run("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, ?)", page, url, kind.value, position)

    def aliases(self) -> Iterator[tuple[str, Kind, list[str]]]:
        """Each with its kind and the pages that name it. Those that a page names first come first."""
        query = """SELECT aliases.url, kind, pages.url FROM aliases JOIN pages ON id = page
            ORDER BY min(position) OVER (PARTITION BY aliases.url), 1, 2"""
        for (url, kind), rows in groupby(self._run(query), key=lambda row: row[:2]):
            yield url, Kind(kind), [row[2] for row in rows]

    def broken_links(self) -> Iterator[sqlite3.Row]:
        """Each URL that ends in an error, with the error, once for each page that links to it."""
        return self._run(
            f"""WITH RECURSIVE
            broken (id, url, problem) AS (
                SELECT id, url, coalesce(nullif(detail, ''), reason) FROM pages
                WHERE reason IN ({_listed(_BROKEN)})
                UNION
                SELECT pages.id, pages.url, problem FROM broken
                JOIN pages ON pages.reason = 'redirect' AND pages.detail = broken.url
            ),
            sightings (id, referrer) AS (
                SELECT value, page FROM links, json_each(targets) WHERE value IN (SELECT id FROM broken)
                UNION
                SELECT id, NULL FROM pages WHERE found_on IS NULL AND priority = {Priority.NAMED:d}
            )
            SELECT broken.url, problem, pages.url FROM broken JOIN sightings USING (id)
            LEFT JOIN pages ON pages.id = referrer ORDER BY 1, 3"""
        )


class Tallies(Queries):
    """Counters by topic and by URL pattern."""

    def get(self, topic: str, pattern: str) -> int:
        return self._value("SELECT count FROM tallies WHERE topic = ? AND form = ?", topic, pattern) or 0

    def add(self, topic: str, pattern: str) -> None:
        if_known = "ON CONFLICT (topic, form) DO UPDATE SET count = count + 1"
        self._run(f"INSERT INTO tallies VALUES (?, ?, 1) {if_known}", topic, pattern)

    def reset(self, topic: str, pattern: str) -> None:
        self._run("DELETE FROM tallies WHERE topic = ? AND form = ?", topic, pattern)

    def clear(self) -> None:
        self._run("DELETE FROM tallies")


def _listed(reasons: Iterable[Reason]) -> str:
    return ", ".join(f"'{reason}'" for reason in reasons)
