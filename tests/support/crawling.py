"""Real crawls on an injected clock. Each runs in a fork of one process that has done the imports."""

import os
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from lxml import etree

from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.store.database import open_to_read
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.news_format import NEWS
from newsmap_pipelines.urls import path_and_query
from tests.support.pages import NOW
from tests.support.process import FORKS, enter

SHARD_SIZE = "newsmap_pipelines.sitemap.news_set.MAX_NEWS"


@dataclass(frozen=True)
class Entry:
    url: str
    title: str
    published: str
    language: str
    name: str
    image: str | None


def read_entries(folder):
    """The news entries of the set in `folder` by path, as a reader of the index would find them."""
    root = etree.parse(folder / "news-sitemap.xml").getroot()
    shards = [folder / loc.text.rpartition("/")[2] for loc in root.findall("{*}sitemap/{*}loc")]
    urls = [url for file in [root, *map(etree.parse, shards)] for url in file.findall("{*}url[{*}news]")]
    fields = (
        "loc",
        "news/title",
        "news/publication_date",
        "news/publication/language",
        "news/publication/name",
        "image/loc",
    )
    entries = [Entry(*(url.findtext("{*}" + path.replace("/", "/{*}")) for path in fields)) for url in urls]
    assert len({entry.url for entry in entries}) == len(entries)
    return {path_and_query(entry.url): entry for entry in entries}


class Operator:
    """Runs the news crawl in one folder again and again, as cron would."""

    def __init__(self, folder: Path):
        self.out, self.state = folder / "sitemaps", folder / "state"
        self.constants = {}
        """Other values for newsmap's constants in the forks, by dotted name."""

    def shorten_pauses(self):
        """For a test in which the server fails often, and the length of the pauses is not the point."""
        backoff = "newsmap.middlewares.backoff"
        self.constants |= {f"{backoff}.FIRST_PENALTY": 0.02, f"{backoff}.LONGEST_PENALTY": 0.16}

    def start(self, url, at=NOW, *, recheck=False, env=None, spider=None, **settings):
        results, sender = FORKS.Pipe(duplex=False)
        settings = {"url": url, "out": str(self.out), "state": self.state, **settings}
        process = FORKS.Process(
            target=_crawl,
            args=(sender, spider, settings, at, recheck, os.environ | (env or {}), self.constants),
        )
        process.start()
        sender.close()
        return process, results

    def crawl(self, server, at=NOW, **settings):
        """The outcome of a run. `server.hits` then holds that run's requests alone."""
        server.hits.clear()
        process, results = self.start(settings.pop("url", server.url), at, **settings)
        try:
            assert results.poll(120), "the crawl did not end"
            return results.recv()
        finally:
            process.kill()
            process.join()

    @property
    def entries(self):
        return read_entries(self.out)

    def record(self, url):
        with open_to_read(self.state, NEWS) as connection:
            return NewsStore(connection).pages.get(url)


def said(outcome):
    return "\n".join(problem.text for problem in outcome.problems)


def codes(outcome):
    """Those of the problems that are more than a note."""
    return {problem.rule for problem in outcome.problems if problem.severity is not Severity.NOTE}


def _crawl(sender, spider, settings, at, recheck, env, constants):
    from newsmap.config.sources import load
    from newsmap.spiders.news import NewsSpider
    from newsmap.spiders.runner import run_spider

    enter(env)
    for name, value in constants.items():
        patch(name, value).start()
    started = time.monotonic()

    def clock():
        return at + timedelta(seconds=time.monotonic() - started)

    try:
        arguments = {} if spider else {"recheck": recheck}
        outcome = run_spider(spider or NewsSpider, load(**settings), clock=clock, **arguments).result
    except NewsmapError as error:
        outcome = RunResult(site=settings["url"], started=at)
        outcome.report(error.message)
    sender.send(outcome)
