"""Five-minute runs through bursts, corrections, takedowns, outages and a change to summer time.

python -m benchmarks.week [modern|bare] [DAYS]
"""

import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from lxml import etree

from tests.conftest import SHARED
from tests.support.direct import DirectOperator
from tests.support.simulation import simulate

if __name__ == "__main__":
    form = sys.argv[1] if len(sys.argv) > 1 else "modern"
    days = float(sys.argv[2]) if len(sys.argv) > 2 else 7
    schema = etree.XMLSchema(file=str(SHARED / "xsd" / "all.xsd"))
    with tempfile.TemporaryDirectory() as scratch:
        tally = simulate(
            DirectOperator(Path(scratch)), schema, modern=form == "modern", span=timedelta(days=days), seed=1
        )
        state = (Path(scratch) / "state" / "news.sqlite").stat().st_size
    print(", ".join(f"{count} {name}" for name, count in tally.items()))
    print(f"{tally['requests'] / days:.0f} requests a day, {tally['requests'] / tally['runs']:.1f} a run")
    print(f"{state / 2**20:.1f} MB of state")
