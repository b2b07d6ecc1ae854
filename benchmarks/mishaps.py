"""Five-minute runs on sites of random shape, with mishaps alone and in pairs.

python -m benchmarks.mishaps [SITES]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.direct import DirectOperator
from tests.support.mishaps import simulate

if __name__ == "__main__":
    total, faults = Counter(), []
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 20):
        with tempfile.TemporaryDirectory() as scratch:
            tally, found = simulate(DirectOperator(Path(scratch)), seed=seed, runs=30)
        total += tally
        faults += [f"site {seed}: {each}" for each in found]
    print(", ".join(f"{count} {name}" for name, count in total.items()), *faults, sep="\n")
    sys.exit(bool(faults))
