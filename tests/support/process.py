"""Runs the `newsmap` command in a process of its own, as Twisted's reactor needs."""

import os
import subprocess
import sys


def newsmap(*arguments, cwd, env=None, timeout=120):
    """Run the command as a user would, and return the finished process with its output as text."""
    strict = {"PYTHONWARNINGS": "error:::scrapy", "COLUMNS": "200"}
    result = subprocess.run(
        [sys.executable, "-m", "newsmap", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | strict | (env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result
