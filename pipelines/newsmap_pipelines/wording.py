"""Numbers, spans of time and URLs as a person would put them."""

import re
import shlex
from datetime import timedelta
from urllib.parse import unquote

from newsmap_pipelines.reasons import TEACHABLE, Reason
from newsmap_pipelines.urls import origin, path_and_query

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """`text` with its control characters spelled out, so that a terminal or a log does not obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0]).strip("'"), str(text))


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


def teach_command(url: str = "", flags: str = "") -> str:
    """The command that mends the reading of a page, ready to be pasted into a shell."""
    return f"`newsmap teach {shlex.quote(url.replace('`', '%60') or 'URL')} {flags}".rstrip() + "`"


def way_out(reason: Reason, url: str) -> str:
    """A sentence, after a space, on what may change the outcome for `url`."""
    if reason in TEACHABLE:
        return f" If it is misread, run {teach_command(url)}."
    return f" The setting `{reason.setting}` may help." if reason.setting else ""


def site_name(home: str) -> str:
    """The URL without its scheme, as in `news.example` or `news.example/en`."""
    return home.partition("://")[2].partition("?")[0].rstrip("/")


def percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * part // whole / 10 if whole else 100:g}%"
