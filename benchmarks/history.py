"""The CPU time of a run with nothing new, with the usual history in the state and with ten times as much.

python -m benchmarks.history
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.database import open_for_run
from newsmap_pipelines.store.news import KEEP, KEEP_STORIES, NewsStore
from newsmap_pipelines.store.news_format import NEWS
from tests.support.direct import DirectOperator
from tests.support.paper import Paper

STORIES_A_DAY, RUNS_A_DAY, OTHER_URLS_A_DAY = 60, 288, 300
LIMIT = 1.2
ROUNDS = 5


def add_history(state: Path, url: str, times: int) -> None:
    """What half a year of runs leaves behind, `times` over."""
    with open_for_run(state, NEWS, url) as connection, (store := NewsStore(connection)).transaction():
        entry, run = store.listed()[-1], store.runs(1)[0]
        story, other = store.pages.get(entry.url), store.pages.where("reason = ?", Reason.UNVISITED)[0]
        for number in range(times * STORIES_A_DAY * KEEP_STORIES.days):
            when = entry.counts_from - timedelta(days=2 + number / times / STORIES_A_DAY)
            is_kept = run.started - when < KEEP
            old = replace(
                story,
                url=f"{url}old/story-{number}",
                reason=Reason.TOO_OLD,
                fingerprint=str(number),
                due_at=None,
            )
            old.published = old.counts_from = old.first_seen = old.last_seen = old.fetched_at = when
            old.evidence = story.evidence if is_kept else None
            store.pages.save([old])
            store.entries.save([replace(entry, url=old.url, counts_from=when, left_at=when)] * is_kept)
        for number in range(times * OTHER_URLS_A_DAY * KEEP.days):
            store.pages.save(
                [replace(other, url=f"{url}other/{number}", first_seen=run.started - timedelta(days=4))]
            )
        for _ in range(times * RUNS_A_DAY * KEEP.days):
            store.add_run(run)


def idle_seconds(url: str, folder: Path) -> float:
    command = [sys.executable, "-m", "newsmap", "crawl", url, "--state", "state", "--quiet"]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    paper = Paper(50_000, 2 * STORIES_A_DAY, modern=True, now=datetime.now(UTC))
    with tempfile.TemporaryDirectory() as scratch, paper.serve() as server:
        folders = {1: Path(scratch, "usual"), 10: Path(scratch, "tenfold")}
        DirectOperator(folders[1]).crawl(server, paper.now)
        shutil.copytree(folders[1], folders[10])
        for times, folder in folders.items():
            add_history(folder / "state", server.url, times)
        rounds = [[idle_seconds(server.url, folder) for folder in folders.values()] for _ in range(ROUNDS)]
        usual, tenfold = map(min, zip(*rounds, strict=True))
        sizes = [(folder / "state" / NEWS.file_name).stat().st_size / 2**20 for folder in folders.values()]
    print(f"{sizes[0]:.0f} MB of state: {usual:.2f} s; {sizes[1]:.0f} MB: {tenfold / usual:.2f} times that")
    sys.exit(tenfold > usual * LIMIT)
