"""The news state, opened for a look by the commands that need no settings to find their site."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from newsmap.config import Config
from newsmap.fetch.site import Site
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.store.database import open_to_read
from newsmap_pipelines.store.news import NEWS, NewsStore
from newsmap_pipelines.urls import origin


@dataclass(frozen=True)
class State:
    config: Config
    """With `url` set to the home page, in the form in which the site last answered."""
    store: NewsStore
    connection: sqlite3.Connection


@contextmanager
def read_state(config: Config) -> Iterator[State]:
    with open_to_read(config.state, NEWS) as connection:
        connection.execute("BEGIN")  # One moment's view, whatever a run stores meanwhile.
        store = NewsStore(connection)
        owner = store.meta["site"]
        if config.url and not Site(owner).adopt(config.url):
            raise UsageError(f"The state in {config.state} belongs to {owner}, not to {config.url}.")
        answered_at = store.meta.get("reading", [origin(owner)])[0]
        home = Site(answered_at).adopt(config.url or owner) or f"{answered_at}/"
        yield State(config.model_copy(update={"url": home}), store, connection)
