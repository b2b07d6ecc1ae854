"""Fit the weights and write `weights.toml`, with the same result each time. It needs the extra `fit`."""

import zlib
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.fitting.examples import Example, read_corpus, read_recording
from benchmarks.fitting.invented import invented_site
from benchmarks.fitting.training import train
from benchmarks.fitting.views import views_of
from newsmap import decide
from newsmap.decide.weighing import Weights

INVENTED = 400
FOLDS = 3
_HEAD = """# What each feature weighs: above 0 it speaks for an option, and below 0 against it.
# `python -m benchmarks.fitting` writes this file. docs/site-model.md explains it.
"""


def read_examples(shared: Path, more: list[Path]) -> list[Example]:
    folders = [*(shared / "sites" / name for name in ("published", "recorded", "recorded-more")), *more]
    files = [file for folder in folders for file in sorted(folder.glob("*.json.xz"))]
    sets = [shared / "corpus" / name for name in ("modern", "worldwide", "legacy", "fronts")]
    with ProcessPoolExecutor() as pool:
        sites = [*pool.map(read_recording, files), *pool.map(invented_site, range(INVENTED), chunksize=20)]
        return sites + [page for pages in pool.map(read_corpus, sets) for page in pages]


def fold_of(family: str) -> int:
    return zlib.crc32(family.encode()) % FOLDS


def without_fold(examples: list[Example], fold: int) -> list[Example]:
    return [example for example in examples if example.kind == "invented" or fold_of(example.family) != fold]


def fitted_to(examples: list[Example]) -> Weights:
    return train([view for example in examples for view in views_of(example)])


def write(weights: Weights, file: Path) -> None:
    lines = [_HEAD]
    for name, table in weights.items():
        ranked = sorted(table.items(), key=lambda pair: (-pair[1], pair[0]))
        lines += [f"[{name}]", *(f"{feature} = {weight}" for feature, weight in ranked), ""]
    file.write_text("\n".join(lines))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("more", nargs="*", type=Path, help="more folders of recordings")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--folds", type=Path, help="a folder for weights that each leave some sites out")
    arguments = parser.parse_args()
    examples = read_examples(arguments.shared, arguments.more)
    wanted = {Path(decide.__file__).with_name("weights.toml"): examples}
    if arguments.folds:
        arguments.folds.mkdir(exist_ok=True)
        wanted |= {arguments.folds / f"{fold}.toml": without_fold(examples, fold) for fold in range(FOLDS)}
    with ProcessPoolExecutor() as pool:
        for file, weights in zip(wanted, pool.map(fitted_to, wanted.values()), strict=True):
            write(weights, file)


if __name__ == "__main__":
    main()
