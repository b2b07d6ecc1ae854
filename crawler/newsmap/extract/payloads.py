"""JSON-LD that a framework keeps as a string in its scripts, and puts into the page only in a browser."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)', re.S)
_START = re.compile(r'\{\s*"@(?:context|type|graph)"')
_DEEPEST = 3  # A string, in JSON that is a string, in a script.
_MOST_TRIES = 100
_DECODER = json.JSONDecoder(strict=False)


def json_ld_in(scripts: list[str]) -> Iterator[Any]:
    text = "\n".join(scripts)
    for _ in range(_DEEPEST if "schema.org" in text or "datePublished" in text else 0):
        yield from _objects(text)
        text = "".join(_strings(text))  # A framework cuts its payload into pieces anywhere.


def _objects(text: str) -> Iterator[Any]:
    end = 0
    for start in islice((each.start() for each in _START.finditer(text) if each.start() >= end), _MOST_TRIES):
        with suppress(ValueError, RecursionError):
            value, end = _DECODER.raw_decode(text, start)
            yield value


def _strings(text: str) -> Iterator[str]:
    for literal in _STRING.findall(text):
        with suppress(ValueError):
            yield _DECODER.decode(literal)
