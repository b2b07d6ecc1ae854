"""Kills crawls at random moments while a reader polls the files."""

import random
import threading
import time
from collections import Counter
from datetime import timedelta
from unittest.mock import patch

from newsmap_pipelines.sitemap.rules import MAX_NEWS
from tests.support.crawling import SHARD_SIZE, Operator, read_entries
from tests.support.direct import DirectOperator
from tests.support.paper import Paper, listed


def kill_repeatedly(folder, *, kills, seed, fresh=1100, shard_size=MAX_NEWS):
    """Returns a tally. Before each killed run the paper publishes, so that there is something to lose."""
    dice, tally, cron = random.Random(seed), Counter(), Operator(folder)
    paper = Paper(5 * fresh, fresh, modern=True, page_size=50)
    cron.constants[SHARD_SIZE] = shard_size
    with paper.serve() as server, patch(SHARD_SIZE, shard_size):
        DirectOperator(folder).crawl(server, paper.now)
        with _Poller(cron.out, set(cron.entries)) as poller:
            duration = None
            while tally["kills"] < kills:
                paper.now += timedelta(seconds=2)
                for _ in range(dice.randint(1, 12)):
                    paper.publish()
                if duration and not _kill_after(cron, paper, dice.uniform(0, duration)):
                    continue
                tally["kills"] += bool(duration)
                if not duration or dice.random() < 0.4 or tally["kills"] == kills:  # Or it is killed again.
                    started = time.monotonic()
                    outcome = cron.crawl(server, paper.now)
                    duration = time.monotonic() - started
                    assert (outcome.problems, listed(cron.entries)) == ([], paper.truth())
                    poller.expected = set(cron.entries)
                    tally["whole runs"] += 1
    assert poller.faults == []
    assert sorted(path.name for path in cron.out.iterdir() if not path.name.startswith("news-sitemap")) == []
    return tally + Counter(reads=poller.reads)


def _kill_after(cron, paper, seconds):
    process, results = cron.start(paper.server.url, paper.now)
    finished = results.poll(seconds)
    process.kill()
    process.join()
    return not finished


class _Poller(threading.Thread):
    def __init__(self, folder, expected):
        super().__init__(daemon=True)
        self.folder, self.expected, self.faults, self.reads = folder, expected, [], 0
        self._done = threading.Event()

    def run(self):
        while not self._done.wait(0.02):
            expected = self.expected
            try:
                assert expected <= read_entries(self.folder).keys(), "a story was missing"
            except Exception as fault:
                self.faults.append(repr(fault))
            self.reads += 1

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self.join()
