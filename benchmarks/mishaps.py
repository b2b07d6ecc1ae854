"""A week of runs on sites of random shape, with mishaps alone and in pairs.

python -m benchmarks.mishaps [--days 7] [--first 0] [--sites 20]
"""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from pathlib import Path

from tests.support.direct import DirectOperator
from tests.support.mishaps import Simulation

STEPS = [timedelta(minutes=minutes) for minutes in (15, 30, 30, 30, 30)]
"""Between two runs. The sites take them in turn."""
STORIES_A_DAY, SECTIONS = 30, 10
RUNS_BETWEEN_MISHAPS = 12


def simulate(seed: int, days: float) -> tuple[Counter, list[str]]:
    step = STEPS[seed % len(STEPS)]
    with tempfile.TemporaryDirectory() as scratch:
        simulation = Simulation(DirectOperator(Path(scratch)), seed, step, STORIES_A_DAY, SECTIONS)
        simulation.run(timedelta(days=days) // step, every=RUNS_BETWEEN_MISHAPS)
    return simulation.tally, simulation.faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=7)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first site")
    parser.add_argument("--sites", type=int, default=20)
    options, total, failed = parser.parse_args(), Counter(), False
    seeds = range(options.first, options.first + options.sites)
    with ProcessPoolExecutor() as pool:
        for seed, (tally, faults) in zip(
            seeds, pool.map(partial(simulate, days=options.days), seeds), strict=True
        ):
            print(f"site {seed}: {tally['runs']} runs, {len(faults)} faults", *faults, sep="\n  ", flush=True)
            total, failed = total + tally, failed or bool(faults)
    print(", ".join(f"{count} {name}" for name, count in total.items()))
    sys.exit(failed)
