"""What the user has typed, and where a text of the page has it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from newsmap.evidence.times import SAME_MINUTE, closeness, meanings
from newsmap.evidence.titles import key
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.image_files import marks_of
from newsmap.extract.text import tidy
from newsmap.teach.sample import FetchedPage
from newsmap_pipelines.clock import day_of
from newsmap_pipelines.errors import UsageError

_QUOTES = str.maketrans("‘’“”„«»–—", '\'\'"""""--')
_URL = re.compile(r"""[^\s"'(),]+""")
_PARTS = {"d": r"\d\d?", "m": r"\d\d?|[A-Za-z]{3,9}", "y": r"\d{4}|\d\d"}
_GAP = r"(\D{0,5}?)"
_ORDERS = {
    order: re.compile(
        rf"(?<!\d)(\d\d?:\d\d\W{{1,3}})?{_GAP.join(f'({_PARTS[part]})' for part in order)}(?!\d)"
    )
    for order in ("dmy", "mdy", "ymd")
}
_START = re.compile(r"\d+|[A-Za-z]+")
_LONGEST = 400


class Span(NamedTuple):
    start: int
    end: int
    date_format: str | None = None


class Wanted(Protocol):
    field: str
    typed: str

    def spans(self, text: str) -> Iterator[Span]:
        """Where `text` may have it."""

    def distance(self, value: str) -> int | None:
        """0 if a selector's value is just that, more if it is nearly, and None if it is not."""


class Headline:
    field = "headline"

    def __init__(self, typed: str, page: FetchedPage) -> None:
        self.typed = tidy(typed)
        if not key(typed) or len(typed) > _LONGEST:
            raise UsageError(f"--headline needs the page's headline, of at most {_LONGEST} characters.")
        self._letters = re.compile(r"[\W_]*".join(re.findall(r"[^\W_]", self.typed)), re.I)

    def spans(self, text: str) -> Iterator[Span]:
        if key(text) == key(self.typed):
            yield Span(0, len(text))
        yield from (Span(*match.span()) for match in [self._letters.search(text)] if match)

    def distance(self, value: str) -> int | None:
        if key(value) != key(self.typed):
            return None
        one, other = (text.translate(_QUOTES).casefold() for text in (value, self.typed))
        return int(one != other)


class Image:
    field = "image"

    def __init__(self, typed: str, page: FetchedPage) -> None:
        if not typed.strip() or (url := page.tree.source(typed.strip())) is None:
            raise UsageError("--image needs the picture's URL. A browser copies it with a right click.")
        self.typed, self._marks = url, set(marks_of(url))

    def spans(self, text: str) -> Iterator[Span]:
        urls = (url for url in _URL.finditer(text) if any(mark in unquote(url[0]) for mark in self._marks))
        return (Span(*url.span()) for url in urls)

    def distance(self, value: str) -> int | None:
        """A browser may have shown another size of the picture."""
        is_same = self._marks == set(marks_of(value)) and _URL.fullmatch(unquote(value)[-1])
        return 0 if value == self.typed or is_same else None


class Published:
    field = "published"

    def __init__(self, typed: str, page: FetchedPage) -> None:
        self.typed, self._parser = tidy(typed)[:_LONGEST], replace(page.parser, date_format=None)
        parser = self._parser if re.match(r"\d{4}-", self.typed) else page.parser
        if not (value := parser.value(self.typed) or parser.relative(self.typed)):
            days = {day for _, day in _formats(self.typed) if day <= self._parser.now.date()}
            if len(days) != 1:
                raise UsageError(
                    f"{typed!r} is no certain date. Write it as 2030-03-25, or as 2030-03-25 14:30."
                )
            value = days.pop().isoformat()
        self.value = past_reading(self.typed, value, parser)

    def spans(self, text: str) -> Iterator[Span]:
        found, days = self._parser.find(text), set(map(day_of, meanings(self.value)))
        yield from (Span(own.start, own.end) for own in found if self.distance(own.value) is not None)
        value = None if found else self._parser.value(text) or self._parser.relative(text)
        if value and self.distance(value) is not None:
            yield Span(0, len(text))
        is_plain = found and not any("|" in own.value or own.form or "." in text for own in found)
        if len(days) == 1 and len(text) <= _LONGEST and not is_plain:
            yield from (span for span, day in _formats(text) if day in days)

    def distance(self, value: str) -> int | None:
        if "|" in value + self.value:
            return 0 if value == self.value else None
        if "T" not in value or "T" not in self.value:
            return 3 * ("T" in self.value) if value[:10] == self.value[:10] else None
        return (
            0 if value[:16] == self.value[:16] else 1 if closeness(value, self.value) == SAME_MINUTE else None
        )


def past_reading(text: str, value: str, parser: DateParser) -> str:
    """`value`, unless that is in the future and the other order of day and month in `text` is not."""
    latest = parser.now.date() + timedelta(days=1)
    if "|" in value or day_of(meanings(value)[0]) <= latest:
        return value
    past = {day for _, day in _formats(text) if day <= latest and str(day.year) == value[:4]}
    return past.pop().isoformat() + value[10:] if len(past) == 1 and not re.match(r"\d{4}", text) else value


def _formats(text: str) -> Iterator[tuple[Span, date]]:
    """Each `date_format` that reads a day in `text`, with and without what is attached to the date."""
    for order, pattern in _ORDERS.items():
        for match in filter(None, (pattern.match(text, at.start()) for at in _START.finditer(text))):
            clock, *parts = (part.replace("%", "%%") for part in match.groups(""))
            parts[::2] = (_code(name, part) for name, part in zip(order, parts[::2], strict=True))
            form = re.sub(r"\d+:\d+", "%H:%M", clock) + "".join(parts)
            # The date parser tries a format on whole words.
            before = re.split(r"[\s(),|]", text[: match.start()])[-1]
            after = re.split(r"[\s(),|]", text[match.end() :])[0].rstrip(".")
            with suppress(ValueError):
                day = datetime.strptime(match[0], form).date()  # noqa: DTZ007
                yield Span(*match.span(), form), day
                if re.fullmatch(r"[^\d%]+", before + after):
                    yield Span(*match.span(), before + form + after), day


def _code(name: str, part: str) -> str:
    if name == "y":
        return "%Y" if len(part) == 4 else "%y"
    return f"%{name}" if part.isdigit() else "%b" if len(part) == 3 else "%B"


WANTED = {kind.field: kind for kind in (Headline, Published, Image)}
