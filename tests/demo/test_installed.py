"""The demo from a new virtual environment, which shows that the package holds and declares all it needs."""

import os
import subprocess
import sys
import venv
from importlib.metadata import distribution, distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.crawling import read_entries

pytestmark = pytest.mark.system

CHECKOUT = Path(__file__).parents[2]


def link_requirements(package, extras, folder, seen):
    """Link into `folder` the installed packages that `package` declares, and those that they declare."""
    for wanted in map(Requirement, package.requires or ()):
        applies = not wanted.marker or any(
            wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras)
        )
        if applies and (key := (wanted.name, frozenset(wanted.extras))) not in seen:
            seen.add(key)
            found = distribution(wanted.name)
            assert wanted.specifier.contains(found.version, prereleases=True), wanted
            for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                # A package that `setup.py` installed lists the files of its source, which are not all there.
                if found.locate_file(name).exists() and not (folder / name).exists():
                    (folder / name).symlink_to(found.locate_file(name))
            link_requirements(found, wanted.extras, folder, seen)


def test_the_last_commit_installs_and_runs_outside_the_checkout(tmp_path):
    def run(*command):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=900)

    venv.create(tmp_path / "venv", symlinks=True)
    programs, [packages] = tmp_path / "venv" / "bin", tmp_path.glob("venv/lib/*/site-packages")
    pip = sys.executable, "-m", "pip", "--python", programs / "python"
    run(*pip, "install", "--quiet", "--no-deps", "--no-compile", f"git+{CHECKOUT.as_uri()}")  # By a wheel.
    [installed] = distributions(path=[str(packages)])
    link_requirements(installed, (), packages, set())

    run(programs / "newsmap", "demo")
    assert len(read_entries(tmp_path / "newsmap-demo" / "sitemaps")) == 14
    assert "<style>:root" in (tmp_path / "newsmap-demo" / "report.html").read_text()
