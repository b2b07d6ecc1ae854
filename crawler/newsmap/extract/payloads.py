"""JSON-LD that a framework keeps as a string in its scripts, and puts into the page only in a browser."""

import json
import re
from collections.abc import Iterator
from typing import Any

_PIECE = re.compile(r'\.push\(\[\d+,\s*(?=")')
_OBJECT = re.compile(r'\{\s*"(?:@\w+|headline|name|url|mainEntityOfPage|date\w+)"')
_QUOTED_OBJECT = re.compile(r'"\[?\{(?:\s|\\n)*\\"')
_DEEPEST = 2  # A string, in JSON that is a string.
_MOST_FAILURES = 50  # Each may have read to the end of the text.
_DECODER = json.JSONDecoder(strict=False)


def json_ld_in(scripts: list[str]) -> Iterator[Any]:
    if any("schema.org" in text or "datePublished" in text for text in scripts):
        starts = {text: (match.end() for match in _PIECE.finditer(text)) for text in scripts}
        pieces = (piece for text in starts for piece in _values(text, starts[text]))
        yield from _objects("\n".join([*scripts, "".join(pieces)]), _DEEPEST)  # A payload is cut anywhere.


def _objects(text: str, depth: int) -> Iterator[Any]:
    yield from _values(text, (each.start() for each in _OBJECT.finditer(text)))
    for inner in _values(text, (each.start() for each in _QUOTED_OBJECT.finditer(text))) if depth else ():
        yield from _objects(inner, depth - 1)


def _values(text: str, starts: Iterator[int]) -> Iterator[Any]:
    """The JSON values that begin at `starts`, but not those within another."""
    end, failures = 0, 0
    for start in starts:
        if start >= end and failures < _MOST_FAILURES:
            try:
                value, end = _DECODER.raw_decode(text, start)
                yield value
            except (ValueError, RecursionError):
                failures += 1
