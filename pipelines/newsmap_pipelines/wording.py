"""Numbers, spans of time and URLs as a person would put them."""

from datetime import timedelta
from urllib.parse import unquote

from newsmap_pipelines.urls import origin, path_and_query


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(span: timedelta) -> str:
    """`span` in the largest unit of which it holds about two."""
    seconds = max(span.total_seconds(), 0)
    for unit, size in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * size:
            return counted(round(seconds / size), unit)
    return counted(round(seconds), "second")


def short_url(url: str, home: str) -> str:
    """`url` without escapes, and without its origin if that is the site's."""
    return unquote(path_and_query(url) if origin(url) == origin(home) else url)
