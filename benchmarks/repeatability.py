"""Whether several runs on each published site give the same entries: python -m benchmarks.repeatability

Each run has its own hash seed and port, and the server delays its responses at random.
"""

import os
import random
import runpy
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

_DELAYS = (0, 0, 0, 0.002, 0.02)  # Seconds. After a long one, several later responses come first.
_FINISHED = {("exit 0",), ("exit 3",)}


def entries_of_run(judge: dict, site: dict, command: str, seed: int) -> set[tuple[str, ...]]:
    """The URL, headline and date of each entry, and the exit status."""
    server, chance = judge["serve"](site), random.Random(seed)

    class Delaying(server.RequestHandlerClass):
        def do_GET(self) -> None:
            time.sleep(chance.choice(_DELAYS))
            super().do_GET()

    server.RequestHandlerClass = Delaying
    env = os.environ | judge["FAKETIME"] | {"NEWSMAP_RENDER": "never", "PYTHONHASHSEED": str(seed)}
    clock = ["faketime", "-m", "-f", f"{server.ahead:+d}"]
    run = [*clock, sys.executable, "-m", "newsmap", command, server.origin + site["home"]]
    with TemporaryDirectory() as folder:
        status = subprocess.run(run, cwd=folder, env=env, capture_output=True, check=False).returncode
        entries = list(judge["entries_in"](Path(folder)))
    server.shutdown()
    return {(url.removeprefix(server.origin), *rest) for url, *rest in entries} | {(f"exit {status}",)}


def is_repeatable(judge: dict, file: Path, options: Namespace) -> bool:
    site, command = judge["load"](file, options.without), "archive" if options.archive else "crawl"
    runs = [entries_of_run(judge, site, command, seed) for seed in range(1, options.runs + 1)]
    unsteady = sorted(set.union(*runs) - set.intersection(*runs))
    for entry in unsteady:
        print(f"{file.name}: only {sum(entry in run for run in runs)} runs have", *entry, flush=True)
    if has_failed := not runs[0] & _FINISHED:
        print(f"{file.name}: the runs have failed", flush=True)
    return not unsteady and not has_failed


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--archive", action="store_true")
    parser.add_argument("--without", choices=["feeds"])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    options = parser.parse_args()
    judge, folder = runpy.run_path(options.shared / "sites/published.py"), options.shared / "sites/published"
    files = [folder / f"{name}.json.xz" for name in options.names] or sorted(folder.glob("*.json.xz"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        same = sum(pool.map(lambda file: is_repeatable(judge, file, options), files))
    print(f"{same} of {len(files)} sites give the same entries in {options.runs} runs")
    return same < len(files)


if __name__ == "__main__":
    sys.exit(main())
