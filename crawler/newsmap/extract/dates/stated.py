"""The dates in a page's metadata, its scripts and its URL."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from newsmap.evidence.features import present
from newsmap.evidence.page import Candidate
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.linked_data import strings
from newsmap.extract.metadata import Metadata
from newsmap_pipelines.urls import path_and_query

_PUBLISHED_NAME = re.compile(
    r"""(?:^|[:._-])(?:
      (?:article|content|story|first|original)?[._-]?pub(?:lish(?:ed)?|lication)?[._-]?(?:date|time|at|on)(?:[._-]?time)?
      |date[._-]?published|(?:first[._-]?)?published|issued|release[._-]?date|ptime|pdate|display[._-]?date
    )$|^sailthru\.date$|^citation_(?:online_)?date$""",
    re.X,
)
# Templates often fill these with the time of the request, or of the last change.
_VAGUE_NAME = re.compile(r"(?:^|[:._-])(?:date|created|(?:creation|create|created)[._-]?(?:date|time|at))$")
_OTHER_NAME = re.compile(r"modif|updat|expir|revis|last|video|image|build|valid|event|end|start|cache")
_OTHER_NODES = {
    "WebPage": ("declared_published", "webpage", "itempage", "creativework"),
    "VideoObject": ("declared_date", "videoobject"),
}
_MODIFIED_NAMES = ("article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified")
# Without the first letter and re.I, the search starts with a literal and is many times quicker.
_IN_SCRIPT = re.compile(
    r"""ub(?:(?<=datePub)lished|(?<=[pP]ub)(?:lish(?:ed)?|lication)?_?(?i:date|time|at))
    \\?["']?\s*[:=]\s*\\?["']([^"'\\]{8,40})""",
    re.X,
)
_IN_URL = re.compile(
    r"""(?:[/_-]|date=)(?P<year>(?:19|20|1[34](?=\d\d/))\d\d)(?P<gap>[/_-]?)(?P<month>[01]?\d|[a-z]{3})(?P=gap)(?P<day>[0-3]?\d)(?=[/_.&-]|$)""",
    re.X,
)
_YEAR_LAST_IN_URL = re.compile(r"/(\d\d[./-]\d\d[./-]\d{4})[/_.-]")
_LONGEST_SCRIPT = 50_000  # A longer script is a program, or holds the data of many stories.


def stated_dates(metadata: Metadata, parser: DateParser) -> list[Candidate]:
    found = [*_in_metadata(metadata)]
    found += _in_scripts(metadata) if not any(date.has("declared_published") for date in found) else []
    read = (date._replace(value=value) for date in found if (value := parser.value(date.value)))
    return [*read, *_in_url(metadata.page.url, parser)]


def modification_date(metadata: Metadata, parser: DateParser) -> str | None:
    stated = [*metadata.stated("dateModified"), *metadata.candidates(*_MODIFIED_NAMES)]
    return next(filter(None, (parser.value(date.value) for date in stated)), None)


def _in_metadata(metadata: Metadata) -> Iterator[Candidate]:
    for date in metadata.stated("datePublished")[:1]:
        yield date._replace(features="declared_published" + " json_ld" * date.slot.startswith("JSON"))
    for name in metadata.meta:
        if kind := _kind_of(name):
            yield from (date._replace(features=kind) for date in metadata.candidates(name))
    for name, (kind, *types) in _OTHER_NODES.items():
        texts = [text for node in metadata.of_type(*types) for text in strings(node.get("datePublished"))]
        yield from (Candidate(f"JSON-LD {name}", text, kind) for text in texts[:1])
    yield from (date._replace(features="declared_date") for date in metadata.stated("dateCreated")[:1])


@lru_cache(maxsize=1024)
def _kind_of(name: str) -> str:
    """The features of the date in a meta tag, or nothing if that is not about the publication."""
    if name == "article:published_time":
        return "declared_published open_graph"
    if _OTHER_NAME.search(name):
        return ""
    if _PUBLISHED_NAME.search(name):
        return "declared_published"
    return "declared_date" + " dublin_core" * name.startswith("dc") if _VAGUE_NAME.search(name) else ""


def _in_scripts(metadata: Metadata) -> list[Candidate]:
    """A date in a broken JSON-LD block or an analytics script, if the scripts name no other day."""
    scripts = (script.text or "" for script in metadata.page.root.iter("script"))
    values = [value for text in scripts if len(text) < _LONGEST_SCRIPT for value in _IN_SCRIPT.findall(text)]
    return [Candidate("script", values[0], "in_script")] if len({value[:10] for value in values}) == 1 else []


def _in_url(url: str, parser: DateParser) -> list[Candidate]:
    path = unquote(path_and_query(url)).lower()
    for match in _IN_URL.finditer(path):
        year, gap, month, day = match.groups()
        # "/2030/03/7-ways-to-save" starts its slug with a number, and "-2030317" is an id.
        rest, is_in_name = path[match.end() :], match[0][0] in "_-"
        ends_folder = rest[:1] in ("/", "")
        is_whole = ends_folder if gap == "/" else len(month + day) >= len("0309")
        value = parser.value(f"{day} {month} {year}" if month.isalpha() else f"{year}/{month}/{day}")
        if is_whole and value:
            is_folder = gap == "/" or (ends_folder and rest.strip("/"))
            opens_slug = not is_folder and "/" not in rest.removesuffix("index.html").rstrip("/")
            place = [] if is_in_name else present(as_folder=is_folder, opens_slug=opens_slug)
            return [Candidate("URL", value, " ".join(["in_url", *place]))]
    values = map(parser.value, _YEAR_LAST_IN_URL.findall(path)[:1])
    return [Candidate("URL", value, "in_url opens_slug") for value in values if value]
