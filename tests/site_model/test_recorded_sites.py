"""Whole sites that real CMSs have made, with only their URL given."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.system


def test_the_news_sitemap_of_every_recorded_site_is_exact(shared):
    newsmap = Path(sys.executable).with_name("newsmap")
    command = [sys.executable, shared / "sites/judge.py", "--misses", "--", newsmap]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
