"""URL patterns as users write them in settings."""

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from newsmap_pipelines.urls import path_and_query


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a pattern in the style of robots.txt, or a regular expression after `re:`."""
    if pattern.startswith("re:"):
        try:
            return re.compile(pattern.removeprefix("re:"))
        except re.error as error:
            raise ValueError(f"{pattern!r} is no regular expression: {error}") from None
    if not pattern.strip():
        raise ValueError("a pattern cannot be empty")
    if re.search(r"^\^|\\|\.[*+]|\(.*\|.*\)|\[.+\]", pattern):
        raise ValueError(f"{pattern!r} looks like a regular expression; write it as 're:{pattern}'")
    if re.match(r"https?://", pattern):
        pattern = path_and_query(pattern)
    body = ".*".join(map(re.escape, unquote(pattern).removesuffix("$").split("*")))
    return re.compile(
        ("^" if pattern.startswith("/") else "") + body + ("$" if pattern.endswith("$") else "")
    )


def first_match(patterns: Iterable[str], url: str) -> str | None:
    """The first pattern that matches the path and query of `url`."""
    return next(
        (each for each in patterns if compile_pattern(each).search(unquote(path_and_query(url)))), None
    )
