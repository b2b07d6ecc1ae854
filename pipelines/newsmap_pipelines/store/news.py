"""The state of the news crawl. The fields of each record are the columns of its table."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from datetime import date, datetime, timedelta
from typing import Literal, Self

from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.items import Article, OptionalTag
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.store.database import transaction
from newsmap_pipelines.store.meta import Key, StateMeta
from newsmap_pipelines.store.table import Table
from newsmap_pipelines.urls import url_key

NAME = Key[str | None]("name", None)
"""The publication's name in the last sitemap."""
OUT = Key[str | None]("out", None)
"""The last local `out`, where no private file may be written."""

RECENT = """url IN (
    SELECT url FROM pages WHERE counts_from >= ?1 UNION ALL SELECT url FROM pages WHERE first_seen >= ?1
)"""
"""SQL for the pages that were published or found since the first value. For an OR, SQLite reads all rows."""

KEEP = timedelta(days=14)  # Runs, past entries, and URLs that nothing links to any more.
KEEP_STORIES = timedelta(days=180)  # So long, a story that returns with a later date is recognised.
_PRUNE_EVERY = timedelta(hours=6)
_PRUNED_AT = Key[datetime | None]("pruned at", None)
SAMPLE = 500  # Pages to learn the site's conventions from.


@dataclass(slots=True, kw_only=True)
class PageRecord:
    """A URL that a crawl has seen, and what became of it."""

    url: str
    reason: Reason = Reason.UNVISITED
    detail: str = ""
    via: str | None = None
    """The page on which it was first found."""
    first_seen: datetime
    last_seen: datetime
    expected: bool = False
    """Whether it turned up where new stories do, under a URL like theirs."""

    fetched_at: datetime | None = None
    """When it last gave a response that counted."""
    read_with: str | None = None
    """A digest of the settings of that time."""
    etag: str | None = None
    last_modified: str | None = None
    failures: int = 0
    """Failed attempts since then."""
    last_error: str = ""
    """What went wrong in the last of them, for people to read."""
    last_status: int = 0
    """The HTTP status of the last response."""
    held_since: datetime | None = None
    """Since when its page has shown a change that is not accepted."""
    held_for: str | None = None
    """The kind of that change."""
    due_at: datetime | None = None
    """When to fetch it again."""

    evidence: str | None = None
    """What the page said, as JSON."""
    mentions: str | None = None
    """What feeds and other pages say of it, as JSON."""
    claims: str | None = None
    """The dates that its page has had before, as JSON."""

    # These follow from the three above, and each run works them out again.
    headline: str | None = None
    fingerprint: str | None = None
    canonical: str | None = None
    published: datetime | date | None = None
    """Its first publication. This outlasts a takedown."""
    claimed: datetime | date | None = None
    """The date that its page gave last."""
    counts_from: datetime | None = None
    """`published` as an instant or, while the date is in doubt, its reading nearest to `first_seen`."""


@dataclass(slots=True, kw_only=True)
class ListRecord:
    """A page, feed or sitemap that is read for its links, as of the last run that followed them all."""

    url: str
    kind: Literal["page", "feed", "sitemap"]
    links: str | None = None
    """The `link_digest` of each link on its first page. A bar follows those of the list itself."""
    etag: str | None = None
    last_modified: str | None = None
    read_at: datetime
    parsed_at: datetime | None = None
    """When it last gave a body."""
    completed_at: datetime | None = None
    """When its later pages were last read to the end of the window."""
    found_news_at: datetime | None = None
    """When it was last the first to show a fresh story."""
    depth: int | None = None
    """How many clicks through menus it lies from the home page, if they lead to it."""
    regular: bool = False
    """Whether it is worth reading often even if it has led to nothing lately."""
    is_static: bool = False
    """Whether it has a text of its own, which a section page without stories has not."""
    is_covered: bool = False
    """Whether a feed or the home page has ever shown one of its stories."""
    missed_at: datetime | None = None
    """When it last lacked a new story."""

    def shown(self) -> frozenset[str]:
        return frozenset((self.links or "").split())

    def shows_all(self, urls: Iterable[str]) -> bool:
        return self.shown().issuperset(map(link_digest, urls))

    def main_list(self) -> list[str]:
        return (self.links or "").rpartition("|")[0].split()

    def set_links(self, main: Iterable[str], others: Iterable[str]) -> None:
        self.links = " ".join(dict.fromkeys([*map(link_digest, main), "|", *map(link_digest, others)]))


def link_digest(url: str) -> str:
    return f"{zlib.crc32(url.encode()):08x}"


@dataclass(slots=True, kw_only=True)
class SitemapEntry:
    """An article's stay in the sitemap."""

    url: str
    headline: str
    published: datetime | date
    counts_from: datetime
    language: str
    image: str | None
    sources: dict[str, str]
    listed_at: datetime
    left_at: datetime | None = None
    # A change in these is no news for search engines.
    name: str | None = field(default=None, compare=False)
    modified: datetime | date | None = field(default=None, compare=False)
    tags: dict[OptionalTag, str] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, article: Article, listed_at: datetime) -> Self:
        return cls(**{name: getattr(article, name) for name in _ARTICLE_FIELDS}, listed_at=listed_at)

    def article(self) -> Article:
        return Article(**{name: getattr(self, name) for name in _ARTICLE_FIELDS})

    @property
    def lag(self) -> float | None:
        """Seconds from publication to listing, where the time of day is known."""
        if not isinstance(self.published, datetime):
            return None
        return max((self.listed_at - self.counts_from).total_seconds(), 0)


_ARTICLE_FIELDS = {item.name for item in fields(SitemapEntry)} & {item.name for item in fields(Article)}


class NewsStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.meta = StateMeta(connection)
        self.pages = Table(connection, "pages", PageRecord)
        self.lists = Table(connection, "lists", ListRecord)
        self.entries = Table(connection, "entries", SitemapEntry)

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self._connection)

    def listed(self) -> list[SitemapEntry]:
        """What the sitemap holds, newest first."""
        return self.entries.where("left_at IS NULL ORDER BY counts_from DESC, url")

    def sample(self) -> list[PageRecord]:
        """The pages that were read last."""
        return self.pages.where("evidence IS NOT NULL ORDER BY fetched_at DESC LIMIT ?", SAMPLE)

    def urls(self) -> Iterator[str]:
        yield from (url for (url,) in self._connection.execute("SELECT url FROM pages"))

    def sample_size(self) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM pages WHERE evidence IS NOT NULL LIMIT ?)"
        return int(self._connection.execute(query, (SAMPLE,)).fetchone()[0])

    def same_stories(self, now: datetime, *, same_text: bool) -> list[tuple[str, str]]:
        """Pairs of an earlier page and one that is read `now` or has lately appeared.

        Of a daily column, only the latest earlier page counts, and one that is listed before any other.
        """
        rows = self._connection.execute(
            f"""SELECT old.url, new.url, max((old.reason = 'listed') || old.counts_from) FROM pages AS new
            CROSS JOIN pages AS old USING (headline{", fingerprint" * same_text})
            WHERE new.url IN (
                SELECT url FROM pages WHERE fetched_at >= :now AND evidence NOT NULL
                UNION ALL SELECT url FROM pages WHERE first_seen >= :lately AND +evidence NOT NULL
            ) AND +old.first_seen < +new.first_seen AND +old.reason != :copy AND +old.counts_from NOT NULL
            AND new.canonical IS NULL AND length(new.fingerprint)
            GROUP BY new.url, iif(old.fingerprint = new.fingerprint, old.url, NULL)""",
            {"now": now.isoformat(), "lately": (now - WINDOW).isoformat(), "copy": Reason.DUPLICATE},
        )
        return [(old, new) for old, new, _ in rows]

    def pages_under(self, urls: list[str]) -> list[PageRecord]:
        """The records that have one of `urls` as their URL or as its key, in that order."""
        self._connection.create_function("url_key", 1, url_key, deterministic=True)
        marks = ", ".join("?" * len(urls))
        found = self.pages.where(f"url IN ({marks}) OR url_key(url) IN ({marks})", *urls, *urls)
        return sorted(found, key=lambda page: urls.index(page.url if page.url in urls else url_key(page.url)))

    def reason_counts(self) -> dict[Reason, int]:
        rows = self._connection.execute("SELECT reason, count(*) FROM pages GROUP BY reason")
        return {Reason(reason): count for reason, count in rows}

    def runs(self, limit: int = -1) -> list[RunResult]:
        """The latest runs, oldest first."""
        rows = self._connection.execute("SELECT result FROM runs ORDER BY id DESC LIMIT ?", (limit,))
        return [RunResult.from_json(json.loads(text)) for (text,) in rows][::-1]

    def add_run(self, result: RunResult) -> None:
        row = (result.started.isoformat(), json.dumps(result.to_json()))
        self._connection.execute("INSERT INTO runs (started, result) VALUES (?, ?)", row)

    def move(self, old_origin: str, new_origin: str) -> None:
        """Keep what is known of each page when the site goes to its www or https form.

        The stories are read again, as their pictures have moved too.
        """
        if old_origin != new_origin:
            self._connection.execute(
                "UPDATE pages SET (etag, last_modified, due_at) = (NULL, NULL, fetched_at)"
                " WHERE due_at NOT NULL"
            )
        for table in ("pages", "entries"):
            self._connection.execute(
                f"UPDATE OR REPLACE {table} SET url = :new || substr(url, length(:old))"
                " WHERE substr(url, 1, length(:old)) = :old",
                {"old": f"{old_origin}/", "new": new_origin},
            )

    def prune(self, now: datetime) -> None:
        """Forget what no run has needed for a while, so that the state follows the news and not the years."""
        if (last := self.meta[_PRUNED_AT]) and timedelta() <= now - last < _PRUNE_EVERY:
            return
        self.meta[_PRUNED_AT], cutoff = now, now - KEEP
        unseen = "last_seen < ? AND (published IS NULL OR last_seen < ?)"
        self.pages.delete(unseen, cutoff, now - KEEP_STORIES)
        self.lists.delete("url NOT IN (SELECT url FROM pages)")
        self.entries.delete("left_at < ?", cutoff)
        self._connection.execute("DELETE FROM runs WHERE started < ?", (cutoff.isoformat(),))
        self._connection.execute(
            """UPDATE pages SET evidence = NULL WHERE evidence IS NOT NULL AND fetched_at < :cutoff
            AND url NOT IN
            (SELECT url FROM pages WHERE evidence IS NOT NULL ORDER BY fetched_at DESC LIMIT :n)""",
            {"cutoff": cutoff.isoformat(), "n": SAMPLE},
        )
