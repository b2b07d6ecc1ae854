"""The time in a field of a feed, a sitemap or a log. The pages' reader must read all of it."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from newsmap.extract.dates.forms import time_pattern
from newsmap.extract.dates.parser import DateParser, Found
from newsmap.extract.locales import words
from newsmap.extract.text import DIRECTION_MARKS, MAX_LINE, tidy
from newsmap_pipelines.languages import google_code

# In place of the present, so that 01/09/2030 is never settled by the day on which it is read.
_FAR_AHEAD = datetime(2068, 1, 1, tzinfo=UTC)
# What programs write, and what would be unclear among a page's words. Each comes with its usual spelling.
_RESPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?<= )\d\d?:\d\d?:\d\d?(?!\d)", lambda clock: ":".join(part.zfill(2) for part in clock[0].split(":"))),
    (r"([ T]\d\d?:\d\d)(?= ?-[01]\d:[03]0$)", r"\1:00"),  # A field has no span of time.
    (r"(:\d\d) ([01]\d[03]0)$", r"\1 +\2"),  # The plus sign was decoded as in a URL.
    (r"(\d\d:\d\d:\d\d) (\d{4})(?= )", r"\2 \1"),
    (r"(?<=:\d\d )[ecmp][sd]t$", lambda name: name[0].upper()),
    (r"( [+-]\d\d)(\d\d)\1\2?$", r"\1\2"),  # Go repeats an offset that has no name.
    (r"(-\d\d)[A-Z]{3,4}(?=\d\d:)", r"\1T"),  # In PHP's formats a bare T gives the zone's name.
    (r"^(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d)$", r"\1"),
)
_RSS_CENTRAL_TIME = re.compile(r"^([A-Z][a-z]{2}, \d.*:\d\d) CST$")
_ZONE_ID = re.compile(r"(.*\d) ([A-Z][a-z]+/[\w/-]+)")
_zone_ids = cache(available_timezones)
_SHORT_NUMBERS = re.compile(r"(?<![\d:])\d\d?([/-])\d\d?\1\d\d(?!\d)")  # The year may be first or last.
_BEFORE_TIME = words(r"(?:^|[\d日일)]|\b(?:{before_time}|um|klo|kl|à|a las?|às|alle|om|[вогр])|\dT)\W*$")
_AFTER_DATE = re.compile(
    r"""(?: (?<=[\d:]{4})\ ?[A-Z]+(?<![AP]M) )?  # An offset's name
        [ .)]* (?: [(\[].*[)\]] | \w\. )?  # A remark, or a short word for "year"
    """,
    re.X,
)


def time_in(text: str | None, language: str = "") -> datetime | None:
    """The time that a whole field gives. It has a time zone only if that is certain. A day gives midnight.

    `language` is a tag such as `en-IN`. It settles the names of months and zones that have several meanings.
    """
    text = (text or "").strip()[:MAX_LINE]
    value = text and (_parser("").standard(text) or _in_words(text, language))
    return datetime.fromisoformat(value) if value else None


@lru_cache(maxsize=4096)
def _in_words(text: str, language: str) -> str | None:
    text, parser = tidy(DIRECTION_MARKS.sub("", text)), _parser(language)
    if (named := _ZONE_ID.fullmatch(text)) and named[2] in _zone_ids():
        when = time_in(named[1], language) if ":" in text else None
        return when.replace(tzinfo=when.tzinfo or ZoneInfo(named[2])).isoformat() if when else None
    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text)
    if not language:
        text = _RSS_CENTRAL_TIME.sub(r"\1 -0600", text)
    match parser.find(text):
        case [date] if "|" not in date.value and _is_all_of(date, text, parser):
            return date.value
    return None


def _is_all_of(date: Found, text: str, parser: DateParser) -> bool:
    """Whether the field has no other words that may change the date, as in "GMT Summer Time"."""
    has_other_number = re.search(r"\d", text[: date.start])
    if has_other_number or _SHORT_NUMBERS.search(text) or not _AFTER_DATE.fullmatch(text, date.end):
        return False
    if "T" not in date.value:
        return ":" not in text[date.start : date.end]
    *_, clock = time_pattern(parser.languages).finditer(text)
    # An unknown word beside the time may stand for "p.m.".
    has_word_before = not _BEFORE_TIME().search(text[: clock.start()])
    has_word_after = clock["sign"] and len(clock["zone"] or "") == 2
    return int(clock["hour"]) > 12 or not (has_word_before or has_word_after)


@lru_cache(maxsize=64)
def _parser(language: str) -> DateParser:
    """The parser for its country, or its likeliest one. So `CST` in `en` is what RSS says that it is."""
    if not (code := language and google_code(language)):
        return DateParser(_FAR_AHEAD)
    from langcodes import Language

    named = re.search(r"[-_]([a-z]{2})\b", language.lower())
    country = named[1] if named else Language.get(code).maximize().territory or ""
    return DateParser(_FAR_AHEAD, (code,), country.lower())
