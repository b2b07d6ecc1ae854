"""The demo from a new virtual environment, which shows that the package holds and declares all it needs."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.crawling import read_entries

pytestmark = pytest.mark.system

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_last_commit_installs_and_runs_outside_the_checkout(tmp_path, source):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True, timeout=900)

    programs, package = tmp_path / "venv" / "bin", f"git+{CHECKOUT.as_uri()}"
    run(sys.executable, "-m", "venv", programs.parent)
    if source == "wheel":
        run(programs / "pip", "wheel", "--quiet", "--no-deps", package)
        [package] = tmp_path.glob("newsmap-*.whl")
    run(programs / "pip", "install", "--quiet", "--no-compile", "-c", CHECKOUT / "constraints.txt", package)

    run(programs / "newsmap", "demo")
    assert len(read_entries(tmp_path / "newsmap-demo" / "sitemaps")) == 14
    assert "<style>:root" in (tmp_path / "newsmap-demo" / "report.html").read_text()
