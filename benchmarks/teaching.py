"""Play a user who mends each recorded and published site with `teach`: python -m benchmarks.teaching

The user runs `archive`, teaches the first wrong story from the truth or else the first false entry, and
repeats. They say no to a preview in which most pages would become wrong, and then teach that one page alone.
"""

import os
import random
import re
import runpy
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote

_SOURCE = Path(__file__).parents[1] / "crawler"
_FOLDERS = ("published", "recorded", "recorded-more")
_ALLOWED, _MOST_EXAMPLES = 3, 6
_PREVIEW = re.compile(r"^(/.*)\n  Story +(yes|no) ", re.M)
_FLAGS = {"headline": "--headline", "day": "--published", "published": "--published", "image": "--image"}

Fault = tuple[str, str]
"""Its kind, and the page's path."""


def in_order(faults: list[Fault], stories: dict, are_stories_right: bool) -> list[Fault]:
    """The wrong stories as the truth lists them. False entries are last, unless the stories are right."""
    places = {path: place for place, path in enumerate(stories)}
    return sorted(
        faults, key=lambda fault: ((fault[0] == "false") != are_stories_right, places.get(fault[1], 0))
    )


class Published:
    """It is right with at most one fault for each 100 stories. Its feeds are taken away."""

    def __init__(self, shared: Path, file: Path) -> None:
        self._judge = runpy.run_path(shared / "sites/published.py")
        self._site = self._judge["load"](file, "feeds")
        self.server = self._judge["serve"](self._site)
        self.origin, self.home, self.ahead = self.server.origin, self._site["home"], self.server.ahead
        self.is_complete = not self._site["complete_since"]  # Otherwise the truth lacks the older stories.
        self.stories = {
            path: {"--headline": story["headline"], "--published": next(iter(story["days"]), None)}
            for story in self._site["stories"]
            for path in story["addresses"]
        }

    def faults(self, folder: Path) -> list[Fault]:
        entries = self._judge["entries_in"](folder)
        due, faults = self._judge["compare"](entries, self._site, self.origin, True)
        if len({path for _, path, _ in faults}) <= due // 100:
            return []
        are_stories_right = len({path for kind, path, _ in faults if kind != "false"}) <= due // 100
        return in_order([(kind, path) for kind, path, _ in faults], self.stories, are_stories_right)


class Recorded:
    """It is right if it is exact, but for the name and the language, which have settings of their own."""

    is_complete = True

    def __init__(self, shared: Path, file: Path) -> None:
        self._judge = runpy.run_path(shared / "sites/judge.py")
        self._site = self._judge["load"](file.name.removesuffix(".json.xz"), None, file.parent)
        self.ahead = round(datetime.fromisoformat(self._site["recorded_at"]).timestamp() - time.time())
        self.server, _ = self._judge["serve"](self._site, self.ahead)
        self.origin, self.home = f"http://127.0.0.1:{self.server.server_port}", "/"
        self.stories = {
            unquote(row["path"]): {
                "--headline": row["title"],
                "--published": row["published"][:16],
                "--image": self._picture(row) if row["image"] else "none",
            }
            for row in self._site["truth"]
            if row["kind"] == "story"
        }

    def _picture(self, story: dict) -> str | None:
        """The truth has only a part of the file's name, and a user would copy the URL from the page."""
        body = self._site["responses"].get(story["path"], {}).get("body", "")
        url = re.search(rf"""(?:src|content)=["']?([^"'\s>]*{re.escape(story["image"])}[^"'\s>]*)""", body)
        return url and url[1].replace(self._site["origin"], self.origin).replace("&amp;", "&")

    def faults(self, folder: Path) -> list[Fault]:
        faults = self._judge["faults_of"](
            self._judge["archive_entries"](folder), self._site, self.origin, True
        )
        found = [(kind, text.partition(": ")[0]) for kind, text in faults if kind not in ("name", "language")]
        return in_order(found, self.stories, False)


@dataclass
class User:
    site: Published | Recorded
    folder: Path
    env: dict[str, str]
    log: list[str] = field(default_factory=list)

    def run(self, *arguments: str) -> subprocess.CompletedProcess:
        command = [
            "faketime",
            "-m",
            "-f",
            f"{self.site.ahead:+d}",
            sys.executable,
            "-m",
            "newsmap",
            *arguments,
        ]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, check=False
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def faults(self) -> list[Fault]:
        self.run("archive", self.site.origin + self.site.home)
        faults = self.site.faults(self.folder)
        self.log.append(f"faults: {dict(Counter(kind for kind, _ in faults))}")
        return faults

    def teach(self, path: str, kinds: list[str]) -> bool:
        """Whether settings were written."""
        truth = self.site.stories.get(path, {})
        if "false" in kinds:
            return self._teach(path, ["--not-story"])
        names = [_FLAGS[kind] for kind in kinds if kind in _FLAGS] or ["--headline", "--published"]
        values = [f"{name}={truth[name]}" for name in names if truth.get(name)]
        return self._teach(path, [*values, "--story"])

    def _teach(self, path: str, flags: list[str]) -> bool:
        file = self.folder / "newsmap.toml"
        before = file.read_text() if file.exists() else ""
        done = self.run("teach", self.site.origin + quote(path, safe="/?=&:,;+@!$'()*~"), *flags, "--yes")
        self.log += [
            f"teach {path} {flags}",
            *done.stdout.partition("The settings for")[2].splitlines()[1:-2],
        ]
        self.log += [done.stderr.strip() or done.stdout.strip().splitlines()[-1]]
        previews = _PREVIEW.findall(done.stdout)
        wrong = sum((page in self.site.stories) != (verdict == "yes") for page, verdict in previews)
        wrong *= self.site.is_complete or "--not-story" in flags
        if "--only" not in flags and ("add --only" in done.stderr or 2 * wrong > len(previews)):
            file.write_text(before)
            return self._teach(path, [*flags, "--only"])
        if (
            "is not on" in done.stderr and len(flags) > 2
        ):  # A user would not give what the page does not show.
            return self._teach(path, ["--story"])
        return "The next run" in done.stdout


def spoil(folder: Path, noise: float, seed: str) -> None:
    """Put a copy of newsmap there, with that standard deviation added to each weight."""
    shutil.copytree(_SOURCE, folder)
    file, chance = folder / "newsmap/decide/weights.toml", random.Random(seed)
    number = re.compile(r"(?<== )-?\d+(?:\.\d+)?", re.M)
    file.write_text(
        number.sub(lambda weight: f"{float(weight[0]) + chance.gauss(0, noise):.2f}", file.read_text())
    )


def examples_needed(file: Path, options: Namespace) -> int | None:
    """None if the site stays wrong. An example that is refused counts too."""
    name = file.name.removesuffix(".json.xz")
    site = (Published if file.parent.name == "published" else Recorded)(options.shared, file)
    with TemporaryDirectory() as temporary:
        env = os.environ | runpy.run_path(options.shared / "sites/published.py")["FAKETIME"]
        user = User(site, Path(temporary), env | {"NEWSMAP_RENDER": "never"})
        if options.spoil:
            spoil(user.folder / "source", options.spoil, f"{options.seed} {name}")
            user.env["PYTHONPATH"] = str(user.folder / "source")
        faults, tried = user.faults(), []
        while len(tried) < _MOST_EXAMPLES and (
            path := next((at for _, at in faults if at not in tried), None)
        ):
            tried.append(path)
            if user.teach(path, [kind for kind, at in faults if at == path]):
                faults = user.faults()
    site.server.shutdown()
    outcome = f"{len(faults)} faults left after" if faults else "right after"
    lines = [
        f"{name:28}{outcome} {len(tried)} examples",
        *(f"    {line}" for line in user.log * options.verbose),
    ]
    print("\n".join(lines if tried else lines[:1]), flush=True)
    return None if faults else len(tried)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--spoil", type=float, default=0, metavar="NOISE", help="add this to the weights")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print each example and its settings")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    options = parser.parse_args()
    files = [file for folder in _FOLDERS for file in sorted(options.shared.glob(f"sites/{folder}/*.json.xz"))]
    files = [
        file for file in files if not options.names or file.name.removesuffix(".json.xz") in options.names
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        needed = Counter(pool.map(lambda file: examples_needed(file, options), files))
    counts = ", ".join(
        f"{needed[count]} after {count}" for count in range(1, _MOST_EXAMPLES + 1) if needed[count]
    )
    print(f"{len(files) - needed[0]} of {len(files)} sites need mending.", end=" ")
    print(f"Right: {counts}. Still wrong: {needed[None]}.")
    return any(count is None or count > _ALLOWED for count in +needed)


if __name__ == "__main__":
    sys.exit(main())
