"""How many stories are found if their template is rare on their site, and how many other pages with them."""

from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.fitting.examples import SETTINGS, read_recording
from benchmarks.fitting.mixed import mixed_views
from newsmap.extract import learn, settle


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/sites/published"))
    with ProcessPoolExecutor() as pool:
        sites = list(pool.map(read_recording, sorted(parser.parse_args().folder.glob("*.json.xz"))))
    moved, listed = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
    for view in mixed_views(sites):
        profile = learn(
            [case.page for case in view.cases], {case.page.url: case.mentions for case in view.cases}
        )
        for case, label in zip(view.cases, view.labels, strict=True):
            if label.is_story is not None:
                moved[view.name, label.is_story] += 1
                listed[view.name, label.is_story] += settle(case.page, SETTINGS, profile).article
    for name in sorted({name for name, _ in moved}):
        stories, others = (f"{listed[name, kind]} of {moved[name, kind]}" for kind in (True, False))
        print(f"{name}: {stories} stories, and {others} other pages")


if __name__ == "__main__":
    main()
