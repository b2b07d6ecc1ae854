"""Judge each published site's archive with the weights that `--folds` has fitted without that site."""

import os
import re
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.fitting.__main__ import FOLDS, fold_of
from benchmarks.fitting.examples import Example

_SOURCE = Path(__file__).parents[2] / "crawler"
_SUMMARY = re.compile(
    r"(\d+) of (\d+) right, (\d+) silently wrong, (\d+) false.* ([\d.]+)% .* ([\d.]+)% false"
)


def judged(shared: Path, weights: Path, names: list[str]) -> list[float]:
    """The numbers in the judge's last line, for a copy of newsmap with these weights."""
    with TemporaryDirectory() as folder:
        shutil.copytree(_SOURCE, folder, dirs_exist_ok=True)
        shutil.copy(weights, Path(folder) / "newsmap/decide/weights.toml")
        judge = [sys.executable, shared / "sites/published.py", "--archive", "--without", "feeds", *names]
        command, env = [*judge, "--", sys.executable, "-m", "newsmap"], os.environ | {"PYTHONPATH": folder}
        output = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False).stdout
    print(output, flush=True)
    return [float(number) for number in _SUMMARY.search(output).groups()]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    arguments = parser.parse_args()
    names = sorted(
        file.name.removesuffix(".json.xz") for file in arguments.shared.glob("sites/published/*.xz")
    )
    rows = []
    for fold in range(FOLDS):
        own = [name for name in names if fold_of(Example(name, "published").family) == fold]
        rows.append(judged(arguments.shared, arguments.folds / f"{fold}.toml", own))
    right, sites, silent, alarms = (sum(row[column] for row in rows) for column in range(4))
    stories, false = (sum(row[column] * row[1] for row in rows) / sites for column in (4, 5))
    print(f"{right:.0f} of {sites:.0f} right, {silent:.0f} silently wrong, {alarms:.0f} false alarms;")
    print(f"on the average site {stories:.1f}% of stories right and {false:.1f}% false")


if __name__ == "__main__":
    main()
