"""Writing to the terminal: results to standard output, all else to standard error.

Text from a site stays text. Rich's markup is off, and `printable` disarms control characters.
"""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from rich.console import Console
from rich.text import Text

stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0]).strip("'"), str(text))


def complain(message: str, label: str = "error", colour: str = "red") -> None:
    stderr.print(Text.assemble((f"{label}: ", f"bold {colour}"), printable(message)))


def print_json(value: Any) -> None:
    """Print `value` as one line of JSON, with dates and times in ISO 8601."""
    print(json.dumps(value, default=lambda each: each.isoformat() if isinstance(each, date) else str(each)))


@contextmanager
def progress(*, quiet: bool = False) -> Iterator[Callable[[str], None]]:
    """Give a function that shows one live line on a terminal, and nothing in a pipe."""
    if quiet or not sys.stderr.isatty():
        yield lambda _: None
        return
    with stderr.status("Starting") as status:
        yield lambda line: status.update(Text(printable(line), no_wrap=True, overflow="ellipsis"))


class _LogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).split("\n"):
            stderr.print(printable(line), style="dim")


def start_logging(*, verbose: bool) -> None:
    """With `verbose`, log newsmap's decisions. Problems reach the user through a run's outcome instead."""
    handler = _LogHandler(logging.INFO if verbose else logging.CRITICAL)
    handler.addFilter(lambda record: record.name.startswith("newsmap") or record.levelno >= logging.ERROR)
    logging.basicConfig(level=handler.level, format="%(message)s", handlers=[handler], force=True)
