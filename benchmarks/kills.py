"""Crawls of a sharded site that are killed at random moments, while a reader polls the files.

python -m benchmarks.kills [KILLS]
"""

import sys
import tempfile
from pathlib import Path

from tests.support.kills import kill_repeatedly

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tally = kill_repeatedly(Path(scratch), kills=int(sys.argv[1]) if len(sys.argv) > 1 else 200, seed=1)
    print(", ".join(f"{count} {name}" for name, count in tally.items()), "and no fault")
