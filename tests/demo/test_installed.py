"""The demo from a new virtual environment, which shows that the package holds and declares all it needs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.crawling import read_entries

pytestmark = pytest.mark.system

CHECKOUT = Path(__file__).parents[2]


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True, timeout=600)

    source, programs = tmp_path / "source", tmp_path / "venv" / "bin"
    for folder in ("crawler", "pipelines"):
        shutil.copytree(CHECKOUT / folder, source / folder, ignore=shutil.ignore_patterns("*.egg-info"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / file, source)
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "pip", "wheel", "--quiet", "--no-deps", source)
    shutil.rmtree(source)
    run(programs / "pip", "install", "--quiet", "--no-compile", *tmp_path.glob("newsmap-*.whl"))

    run(programs / "newsmap", "demo")
    assert len(read_entries(tmp_path / "newsmap-demo" / "sitemaps")) == 14
    assert "<style>:root" in (tmp_path / "newsmap-demo" / "report.html").read_text()
