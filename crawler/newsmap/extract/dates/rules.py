"""Where pages put the time of publication, in the order of trust."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import chain, islice
from urllib.parse import unquote

from newsmap.extract.dates import bylines
from newsmap.extract.dates.context import DateContext
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.linked_data import strings
from newsmap.extract.metadata import Metadata
from newsmap.site_model.evidence import Candidate, Rule, Trait
from newsmap.site_model.time_zones import meanings
from newsmap_pipelines.clock import day_of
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
# Such a date may be the story's subject, as in "/remembering-2001-09-11".
_DATE_ENDS_SLUG = re.compile(r"[a-z][_-](?:19|20)\d\d[_-]?\d\d[_-]?\d\d\b")
_DATE_IS_SLUG = re.compile(r"/(?:19|20)\d\d[_-]?\d\d[_-]?\d\d(?![/\d])[^/]*/?$|/\d{8}/$")
_YEAR_LAST_IN_URL = re.compile(r"/(\d\d([./-])\d\d\2\d{4})[/_-]")
_MONTH_IN_URL = re.compile(r"/((?:19|20)\d\d)/([01]\d)/")

_LONGEST_SCRIPT = 50_000  # A longer script is a program, or holds the data of many stories.
_DAYS_TO_EVENT = 92
_DAYS_FROM_URL = 3  # A story may get its URL some days before it is published.


def publication_dates(metadata: Metadata, page: DateContext) -> list[Candidate]:
    """The candidates, best first. The page's text is searched only if metadata gives no exact time."""
    parser, url = page.parser, metadata.page.url
    declared = list(_read(_declared(metadata), parser))
    if is_timed(declared, parser):
        return declared
    in_url = _in_url(url, parser)
    found = [
        *bylines.marked(page),
        *bylines.under_headline(page),
        *bylines.in_heading(page),
        *bylines.over_headline(page),
        *bylines.under_story(page),
        *_vague(metadata, parser),
        *_read(_in_scripts(metadata), parser),
        *bylines.dateline(page),
        *bylines.sign_off(page),
        *bylines.only_date(page),
        *bylines.only_time(page),
    ]
    found = [*declared, *(each for each in found if _fits_url(each, in_url, url)), *in_url]
    last_resorts = chain(bylines.only_labelled(page), bylines.atom_date(page), _year_last_in_url(url, parser))
    fitting = (each for each in last_resorts if _fits_url(each, in_url, url))
    return found or list(islice(fitting, 1)) or list(bylines.relative(page))


def modification_date(metadata: Metadata, parser: DateParser) -> str | None:
    stated = [*metadata.stated("dateModified"), *metadata.candidates(*_MODIFIED_NAMES)]
    return next((each.value for each in _read(stated, parser)), None)


def _in_url(url: str, parser: DateParser) -> list[Candidate]:
    for match in _IN_URL.finditer(unquote(path_and_query(url)).lower()):
        year, gap, month, day = match.groups()
        # "/2030/03/7-ways-to-save" starts its slug with a number, and "-2030317" is an id.
        ends_folder = match.string[match.end() :][:1] in ("/", "")
        is_whole = ends_folder if gap == "/" else len(month + day) >= len("0309")
        value = parser.value(f"{day} {month} {year}" if month.isalpha() else f"{year}/{month}/{day}")
        if (
            is_whole
            and value
            and date.fromisoformat(value) <= parser.now.date() + timedelta(days=_DAYS_FROM_URL)
        ):
            return [Candidate(Rule.URL_DATE, value)]
    return []


def _year_last_in_url(url: str, parser: DateParser) -> Iterator[Candidate]:
    """A date such as 25-03-2030 that is a folder or starts the slug."""
    match = _YEAR_LAST_IN_URL.search(path_and_query(url))
    if match and (value := parser.value(match[1])) and parser.is_plausible(value):
        yield Candidate(Rule.URL_DATE, value)


def _declared(metadata: Metadata) -> Iterator[Candidate]:
    yield from metadata.stated("datePublished")[:1]
    yield from metadata.candidates("article:published_time")
    yield from metadata.candidates(*filter(_names_publication, metadata.names))
    pages = metadata.of_type("webpage", "itempage", "creativework")
    for page in pages[:2]:
        yield from (Candidate("JSON-LD WebPage", text) for text in strings(page.get("datePublished")))
    yield from metadata.stated("dateCreated")[:1]


@lru_cache(maxsize=1024)
def _names_publication(name: str) -> bool:
    return bool(_PUBLISHED_NAME.search(name)) and not _OTHER_NAME.search(name)


def _vague(metadata: Metadata, parser: DateParser) -> Iterator[Candidate]:
    """Dates that do not say what they are of. Only a Dublin Core day may be today."""
    for name in metadata.names:
        if _VAGUE_NAME.search(name) and not _OTHER_NAME.search(name):
            for each in _read(metadata.candidates(name), parser):
                if (name.startswith("dc") and "T" not in each.value) or not parser.is_now(each.value):
                    yield each
    for video in metadata.of_type("videoobject")[:1]:
        stated = (Candidate("JSON-LD VideoObject", text) for text in strings(video.get("datePublished")))
        yield from (each for each in _read(stated, parser) if not parser.is_now(each.value))


def _in_scripts(metadata: Metadata) -> list[Candidate]:
    """A date in a broken JSON-LD block or an analytics script, if the scripts name no other day."""
    scripts = (each.text or "" for each in metadata.page.root.iter("script"))
    values = [value for text in scripts if len(text) < _LONGEST_SCRIPT for value in _IN_SCRIPT.findall(text)]
    return [Candidate(Rule.SCRIPT_DATE, values[0])] if len({value[:10] for value in values}) == 1 else []


def _read(written: Iterable[Candidate], parser: DateParser) -> Iterator[Candidate]:
    return (Candidate(rule, value) for rule, text in written if (value := parser.value(text)))


def is_timed(dates: Iterable[Candidate], parser: DateParser) -> bool:
    """Whether metadata gives an instant, other than that of the request."""
    return any(
        not each.has(Trait.INFERRED) and _is_exact(each) and not parser.is_now(each.value) for each in dates
    )


def _is_exact(candidate: Candidate) -> bool:
    [when, *others] = meanings(candidate.value)
    return not others and isinstance(when, datetime) and when.tzinfo is not None


def _fits_url(candidate: Candidate, in_url: list[Candidate], url: str) -> bool:
    """A URL keeps the day or month of first publication, so a date far from that is another one.

    But a story may be named after an event that it announces.
    """
    days = [day_of(each) for each in meanings(candidate.value)]
    if in_url and not _DATE_ENDS_SLUG.search(url):
        ahead = _DAYS_TO_EVENT if _DATE_IS_SLUG.search(url) else _DAYS_FROM_URL
        return any(
            -ahead <= (day - date.fromisoformat(in_url[0].value)).days <= _DAYS_FROM_URL for day in days
        )
    if month := _MONTH_IN_URL.search(url):
        return any(abs((day.year - int(month[1])) * 12 + day.month - int(month[2])) <= 1 for day in days)
    return True
