"""The shapes in which dates and times are written."""

import re
from collections.abc import Iterator
from functools import cache

from newsmap.extract.locales import phrases, words

UPDATED = words("{updated}")
ISO = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d(?::?\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")
COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})?")
EPOCH = re.compile(r"([12]\d{9})(?:\d{3})?")
TIME = words(
    r"""(?P<before>{am_before_time}|{pm_before_time})?\ ?(?<![\d:+])(?P<hour>\d\d?)
    (?:(?:\ ?(?:[:h]|{hour_sign})\ ?|\.(?=\d\d(?!\.\d)))
      (?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?(?!\d)
      |(?=\ ?(?i:[ap]\.?m\b)))
    (?:\ ?(?P<after>(?i:[ap]\.?\ ?m\b\.?)|{am_after_time}|{pm_after_time}))?
    (?:\ ?{after_time}\b\.?)?,?\ ?\(?(?P<zone>[A-ZМСК]{1,4}(?![^\W\d]))?
    (?:\ ?(?P<sign>[+−-])(?P<hours>\d\d?):?(?P<minutes>[0134][05])?(?![\d:.]))?""",
    re.X,
)
AFTERNOON = words("p|{pm_before_time}|{pm_after_time}")

_WORD = r"[^\s\d.,/|:()\[\]–·•-]{2,20}"
_NAME = rf"(?P<name>{_WORD})"
_LONG_NAME = rf"(?P<name>{_WORD}(?:[ .](?!{{before_year}} ){_WORD}|\.[ก-ฮ])??)"  # As in Arabic and Thai.
_DAY, _MONTH = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)"
_YEAR = r"(?P<year>\d{4})(?!\d|:\d\d)"
_YEAR_AFTER_NAME = r"['’]?(?P<year>\d{4}(?!:\d\d)|(?<=['’])\d\d)(?!\d)"  # 2030 or '30
_ANY_YEAR = r"(?P<year>\d{4}|\d\d(?![.:/-]\d))(?!\d)"
_NTH, _OF = "{after_day}?", "(?:{before_year} )?"
_CLOCK = r"(?:(?:{before_time} |- )?\d\d?:\d\d(?::\d\d)?(?: ?[aApP][mM])?(?: [A-Z]{2,4}| [+-]\d{4})?,? )?"
_DATES = (
    rf"{_YEAR}(?P<gap>[-/.]) ?{_MONTH}(?P=gap) ?{_DAY}(?!\d)",  # 2030-03-09
    rf"(?<![.\d]\.){_DAY} ?(?P<either>[-/.|·]) ?{_MONTH} ?(?P=either) ?{_ANY_YEAR}",  # 9/3/30 or 3/9/30
    rf"{_DAY}{_NTH}[ ./-]{{0,3}}{{before_month}}?{_LONG_NAME}[ .,/-]{{0,3}}{_OF}{_YEAR_AFTER_NAME}",
    rf"{_NAME}[ ./-]{{1,2}}{_DAY}{_NTH}[ .,/-]{{1,3}}{_OF}{_CLOCK}{_YEAR_AFTER_NAME}",  # March 9, 2030
    rf"{_YEAR}(?:[.,]|{{after_year}})?[ /-]{_NAME}\.?[ /-]{_DAY}(?![\d:])",  # 2030. március 9.
    rf"{_DAY}(?P<gap>[ -]){_NAME}(?P=gap)['’]?(?P<year>\d\d)(?![\d:.h])",  # 09-Mar-30
)
_DIGITS_OF_DATE = re.compile(r"\d(?:\d{3}|[-/.| ]+\w+[-/.| '’]+\d\d|\w*,? ['’]\d\d)")
_NEAR = 16  # The most characters between a date and its time.


def may_hold_date(text: str) -> bool:
    """A quick test that spares most lines the search."""
    return bool(_DIGITS_OF_DATE.search(text))


@cache
def _date_patterns() -> list[re.Pattern[str]]:
    own = [each.format(year=_YEAR, month=_MONTH, day=_DAY) for each in phrases("date_forms")]
    return [words(rf"(?<!\d){each}", re.NOFLAG)() for each in (*own, *_DATES)]


def date_shapes(text: str) -> Iterator[re.Match[str]]:
    """All that looks like a date. Matches overlap, so that a word which is no month hides nothing."""
    for pattern in _date_patterns():
        start = 0
        while match := pattern.search(text, start):
            yield match
            start = match.end(1)


def clock_after(text: str, start: int, end: int) -> re.Match[str] | None:
    """The time that closely follows `start`, unless it is called an update."""
    clock = TIME().search(text, start, end)
    is_near = clock and clock.start() - start <= _NEAR and not UPDATED().search(text[start : clock.start()])
    return clock if is_near else None


def clock_beside(date: re.Match[str], start: int, end: int) -> re.Match[str] | None:
    """The time within a date, just after it or just before it, between `start` and `end`."""
    text = date.string
    if ":" in date[0]:
        return TIME().search(text, date.start() + date[0].index(":") - 2, date.end())
    if after := clock_after(text, date.end(), end):
        return after
    before = list(TIME().finditer(text, start, date.start()))
    return before[-1] if before and date.start() - before[-1].end() <= _NEAR else None
