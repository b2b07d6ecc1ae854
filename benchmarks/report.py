"""What the report adds to each run, as the history grows: `python -m benchmarks.report`."""

import time
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from newsmap.config import Config
from newsmap.report.saving import rewrite_report
from newsmap.status.recording import record_run
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.database import open_for_run
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.news_format import NEWS
from tests.report.states import SITE, listing, page, run
from tests.support.pages import NOW, ago

STORIES = 120


def seconds(pages: int, runs: int) -> float:
    with TemporaryDirectory() as folder, open_for_run(Path(folder), NEWS, SITE) as connection:
        store, config, old = NewsStore(connection), Config(url=SITE, state=Path(folder)), ago(days=9)
        with store.transaction():
            store.entries.save(
                listing(f"new/{n}", published=NOW - n * timedelta(minutes=20)) for n in range(STORIES)
            )
            fields = {"headline": "Mill reopens", "published": old, "counts_from": old, "first_seen": old}
            store.pages.save(page(f"old/{n}", Reason.TOO_OLD, **fields) for n in range(pages))
            for n in reversed(range(runs)):
                store.add_run(run(5 * n))
        times = []
        for _ in range(9):
            started = time.process_time()
            record_run(config, run(), NOW)
            assert rewrite_report(config, NOW, store) is None
            times.append(time.process_time() - started)
        return median(times)


if __name__ == "__main__":
    base = seconds(2000, 400)
    print(f"2,000 pages and 400 runs: {base:.3f} s of CPU")
    for pages, runs in ((20_000, 4000), (200_000, 4000)):
        cost = seconds(pages, runs)
        print(f"{pages:,} pages and {runs:,} runs: {cost:.3f} s, {cost / base:.1f} times")
