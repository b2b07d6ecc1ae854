"""Running a program, and checking what it found."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.archive.paper import Paper


class Cost(NamedTuple):
    seconds: float
    """Of CPU, user and system, from start to exit."""
    megabytes: float
    """The peak of resident memory."""


def cost_of(*arguments: object, status: int = 0) -> Cost:
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        sys.exit(f"{arguments} ended with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def archive(paper: Paper, folder: Path) -> Cost:
    """Archive the paper with default settings, and insist that every article is right."""
    cost = cost_of(
        "-m", "newsmap", "archive", paper.origin, "-q", "--state", folder / "state", "--out", folder / "out"
    )
    with (folder / "state/inventory.jsonl").open() as lines:
        for number, line in zip(range(paper.size), lines, strict=True):
            if not json.loads(line).items() >= paper.truth(number).items():
                sys.exit(f"Wrong: {line}Right: {paper.truth(number)}")
    return cost
