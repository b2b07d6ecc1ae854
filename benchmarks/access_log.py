"""What an access log adds to a run: `python -m benchmarks.access_log [MEGABYTES]`.

One line in twenty is Googlebot's, for any of 200,000 URLs. The baseline is the same run without a log.
"""

import random
import sys
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.archive.measure import Cost, cost_of
from newsmap.status.record import read_record
from tests.googlebot.logs import BROWSER, line
from tests.watch.paper import Paper

BATCH, GOOGLEBOTS = 4000, 200  # About five minutes of a log that grows by 250 MB a day.


def append(log: Path, megabytes: float, draw: random.Random) -> int:
    """Gives how many of the lines are Googlebot's."""
    now, goal, count = datetime.now(UTC), log.stat().st_size + megabytes * 1e6, 0
    readers = "".join(
        line(f"/news/story-{n}", agent=BROWSER, referrer="https://www.google.com/", now=now)
        for n in range(BATCH - GOOGLEBOTS)
    )
    with log.open("a") as file:
        while file.tell() < goal:
            file.write(readers)
            file.writelines(
                line(f"/news/story-{draw.randrange(200_000)}", now=now) for _ in range(GOOGLEBOTS)
            )
            count += GOOGLEBOTS
    return count


def main(megabytes: float) -> None:
    with TemporaryDirectory() as scratch, Paper() as paper:
        folder, draw = Path(scratch), random.Random(1)
        (log := folder / "access.log").touch()
        (folder / "plain.toml").write_text(f'url = "{paper.url}"\nstate = "plain"\nout = "plain-out"')
        (folder / "log.toml").write_text(f'url = "{paper.url}"\naccess_log = "access.log"')

        def crawl(name: str) -> Cost:
            return cost_of("-m", "newsmap", "crawl", "--quiet", "--config", folder / f"{name}.toml")

        written = append(log, megabytes, draw)
        base, first = crawl("plain"), crawl("log")
        print(f"First run without a log: {base.seconds:.1f} s of CPU, {base.megabytes:.0f} MB")
        size = f"{log.stat().st_size / 1e6:,.0f} MB and {written:,} requests by Googlebot"
        print(f"First run with {size}: {first.seconds:.1f} s, {first.megabytes:.0f} MB (target 200)")
        pairs = []
        for _ in range(5):
            written += append(log, 0.1, draw)
            pairs.append((crawl("plain").seconds, crawl("log").seconds))
        without, with_log = map(median, zip(*pairs, strict=True))
        added = f"{with_log - without:+.2f} s (target 1), {with_log / without:.2f} times"
        print(f"Next runs, {BATCH:,} new lines each: {with_log:.2f} s against {without:.2f} s, {added}")
        counted = sum(read_record(folder / ".newsmap").googlebot.requests.values())
        if counted != written:
            sys.exit(f"{counted:,} requests were counted, and {written:,} written")
        print(f"All {counted:,} were counted once.")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1000)
