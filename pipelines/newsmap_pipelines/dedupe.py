"""The second item pipeline: one story, one entry."""

import sqlite3
from contextlib import closing
from functools import cached_property

from newsmap_pipelines.copies import story_key
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason, Verdict
from newsmap_pipelines.stage import Stage
from newsmap_pipelines.urls import url_key


class DedupePipeline(Stage):
    """Drops known copies. Of equal stories the first wins, so a spider sends the best URL first."""

    @cached_property
    def _seen(self) -> sqlite3.Connection:
        """A temporary file, as an archive has too many stories to keep in memory."""
        connection = self.run.resources.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
        connection.execute("CREATE TABLE stories (key TEXT PRIMARY KEY, url TEXT) WITHOUT ROWID")
        return connection

    def exclusion_reason(self, article: Article) -> Verdict | None:
        original = article.copy_of or self._first_url(story_key(article), article.url)
        if original == article.url:
            original = self._first_url(url_key(article.url), article.url)
        return Verdict(Reason.DUPLICATE, original) if original != article.url else None

    def _first_url(self, key: str, url: str) -> str:
        if self._seen.execute("INSERT OR IGNORE INTO stories VALUES (?, ?)", (key, url)).rowcount:
            return url
        return str(self._seen.execute("SELECT url FROM stories WHERE key = ?", (key,)).fetchone()[0])
