"""Requests for an ordinary day: a run every five minutes, and 60 new stories.

python -m benchmarks.day
"""

import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from tests.support.direct import DirectOperator
from tests.support.paper import Paper, listed
from tests.support.simulation import STEP, STORIES_A_DAY

LIMIT = 2600
RUNS_A_DAY = timedelta(days=1) // STEP
WARM_UP = timedelta(hours=4) // STEP  # The first runs also learn the site.


def requests_in_a_day(paper: Paper, folder: Path) -> int:
    """Each run must leave an exact sitemap."""
    cron, counts = DirectOperator(folder), []
    with paper.serve() as server:
        for run in range(WARM_UP + RUNS_A_DAY):
            if run * STORIES_A_DAY % RUNS_A_DAY < STORIES_A_DAY:
                paper.publish()
            outcome = cron.crawl(server, paper.now + timedelta(seconds=1))
            assert outcome.exit_status == 0, outcome.problems
            assert listed(cron.entries) == paper.truth()
            counts.append(len(server.hits))
            paper.now += STEP
    return sum(counts[WARM_UP:])


if __name__ == "__main__":
    most = 0
    for form in ("modern", "bare"):
        with tempfile.TemporaryDirectory() as scratch:
            paper = Paper(50_000, 2 * STORIES_A_DAY, modern=form == "modern")
            requests = requests_in_a_day(paper, Path(scratch))
        print(f"{form}: {requests:,} requests", flush=True)
        most = max(most, requests)
    sys.exit(most > LIMIT)
