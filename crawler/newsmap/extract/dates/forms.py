"""The shapes in which dates and times are written."""

import re
from collections.abc import Iterator
from functools import cache

from newsmap.extract.dates.vocabulary import day_periods, may_stand
from newsmap.extract.locales import phrases, words

UPDATED = words("{updated}")
ISO = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d(?::?\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?[0-5]\d)?)?")
FEED_OR_LOG = re.compile(r"(?:\w+, )?(\d\d)[ /]([A-Z]{3})[ /](\d{4})[ :]([\d:.]+) ?(?:(GMT|UTC?)|([+-]\d+))?")
HIJRI_ISO = re.compile(r"1[34]\d\d-\d\d-\d\d")
COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})?")
EPOCH = re.compile(r"([12]\d{9})(?:\.\d+|(?:\d{3}){0,3})")
_TIME = r"""(?:(?P<before>BEFORE)\.?)?\ ?(?<![\d:+])(?P<hour>\d\d?)
    (?:(?:\ ?(?:[:h]|{hour_sign})\ ?|(?<!\b\d\d\.\d\d)\.(?=\d\d(?!\.\d)|\d\d\.\d\d\ (?:[+-]\d\d|GMT|UTC)))
      (?P<minute>\d\d|\d(?=[分분]))(?:(?::|(?<=\.\d\d)\.)(?P<second>\d\d)(?:[.,]\d+)?)?(?!\d)
      |(?=\ ?(?i:[ap]\.?m\b)))
    (?:\ ?{after_time}\b\.?)?(?:\ ?(?P<after>(?i:[ap]\.?\ ?m\b)|AFTER)\.?)?
    (?:\ ?{after_time}\b\.?)?,?\ ?\(?(?P<zone>[A-ZМСК]{1,4}(?![^\W\d]))?
    (?:\ ?(?P<sign>[+−-])(?P<hours>\d\d?):?(?P<minutes>[0134][05])?(?![\d:]|[.,]\d)
      |(?P<unread_offset>(?=\ ?(?:\+\ ?|[−–-])\d)))?"""
_CJK = r"\u3040-\ud7af"
_SPACED_LETTER = rf"[^\W\d_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff{_CJK}]"  # Of a script with spaces.

_WORD = r"[^\s\d.,،/|:()\[\]–·•-]{2,20}"
_NAME = rf"(?P<name>{_WORD})"
_INITIALS = r"[\u0e01-\u0ece]{1,3}\.[\u0e01-\u0ece]{1,2}"  # A short month in Thai or Lao, such as ม.ค.
_LONG_NAME = rf"(?P<name>{_INITIALS}|{_WORD}(?:[ .](?!{{before_year}} ){_WORD}){{0,2}}?)"
_DAY, _MONTH = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)"
_YEAR = r"(?P<year>\d{4})(?!\d|:\d\d)"
_YEAR_AFTER_NAME = r"['’]?(?P<year>\d{4}(?!:\d\d)|(?<=['’])\d\d)(?!\d)"  # 2030 or '30
_ANY_YEAR = r"(?P<year>\d{4}|\d\d(?![.:/-]\d| [+-]\d{4}| GMT| UTC))(?!\d)"
_NTH, _OF = "{after_day}?", "(?:{before_year} )?"
_CLOCK = r"(?:(?:{before_time} |- )?\d\d?:\d\d(?::\d\d)?(?: ?[aApP][mM])?(?: [A-Z]{2,4}| [+-]\d{4})?,? )?"
_SHORT_ERA = r"(?P<era>令和|平成|民國|民国|\b[RH]|(?=1\d\d))"
_ERA_YEAR = r"(?P<year>\d{1,3}|元)"
_DATES = (
    rf"(?P<era>令和|平成|昭和|民國|民国|) ?{_ERA_YEAR} ?年 ?{_MONTH} ?月 ?{_DAY} ?日",  # 令和12年3月9日
    rf"{_SHORT_ERA} ?{_ERA_YEAR}(?P<gap>[-/.]){_MONTH}(?P=gap){_DAY}(?![./-]?\d)",  # R12.3.9
    rf"{_YEAR}(?P<gap>[-/.]) ?{_MONTH}(?P=gap) ?{_DAY}(?!\d)",  # 2030-03-09
    rf"(?<![.\d]\.){_DAY} ?(?P<either>[-/.|·]) ?{_MONTH} ?(?P=either) ?{_ANY_YEAR}",  # 9/3/30 or 3/9/30
    rf"{_DAY}{_NTH}[ ./-]{{0,3}}{{before_month}}?{_LONG_NAME}[ .,،/-]{{0,3}}{_OF}{_YEAR_AFTER_NAME}",
    rf"{_NAME}[ ./-]{{1,2}}{_DAY}{_NTH}[ .,،/-]{{1,3}}{_OF}{_CLOCK}{_YEAR_AFTER_NAME}",  # March 9, 2030
    rf"{_YEAR}(?:[.,]|{{after_year}})?[ /-]{_NAME}\.?[ /-]{_DAY}(?![\d:])",  # 2030. március 9.
    rf"{_DAY}(?P<gap>[ -]){_NAME}(?P=gap)['’]?(?P<year>\d\d)(?![\d:.h])",  # 09-Mar-30
    rf"{_DAY} ?(?P<name>{_INITIALS})\.? ?(?P<year>[6-8]\d)(?![\d:.])",  # 9 มี.ค. 73
    rf"(?<!\d ){_DAY}(?P<either> ){_MONTH},? {_YEAR}",  # 9 03 2030
)
_DIGITS_OF_DATE = re.compile(
    _INITIALS + r"|年|\d(?:\d{3}|[-/.]\d\d?[-/.]\d|[-/.| ]+\w+[-/.| '’]+\d\d|\w*,? ['’]\d\d)"
)
_TWO_NUMBERS = re.compile(r"\d\D+\d|\d{6}")
_NEAR = 16  # The most characters between a date and its time.


def may_hold_date(text: str) -> bool:
    """Whether a text has the digits for a date. This quick test spares most lines the search."""
    return bool(_TWO_NUMBERS.search(text) and _DIGITS_OF_DATE.search(text))


@cache
def _date_patterns() -> list[re.Pattern[str]]:
    own = [form.format(year=_YEAR, month=_MONTH, name=_LONG_NAME, day=_DAY) for form in phrases("date_forms")]
    return [words(rf"(?<!\d){form}", re.NOFLAG)() for form in (*own, *_DATES)]


def date_shapes(text: str) -> Iterator[re.Match[str]]:
    """All that looks like a date. Matches overlap, so that a word which is no month hides nothing."""
    for pattern in _date_patterns():
        start = 0
        while match := pattern.search(text, start):
            yield match
            start = max(match.end(1), match.start() + 1)


@cache
def time_pattern(languages: tuple[str, ...]) -> re.Pattern[str]:
    """A time, with the words that these languages have for the time of day."""

    def periods(*, before: bool) -> str:
        known = [word for word in day_periods(languages) if may_stand(word, languages, before=before)]
        known += ["AM", "PM"] if before and {"ja", "ko", "zh-cn", "zh-tw"} & set(languages) else []
        names = (re.escape(word).replace(r"\ ", r"\ ?") for word in sorted(known, key=len, reverse=True))
        # Behind a time, it may also begin a longer word or belong to the next time.
        unless = _SPACED_LETTER if before else rf"{_SPACED_LETTER}|[{_CJK}]|\ ?\d\d?(?:[:h]|{{hour_sign}})"
        return rf"(?<!{_SPACED_LETTER})(?:{'|'.join(names)})(?!{unless})"

    template = _TIME.replace("BEFORE", periods(before=True)).replace("AFTER", periods(before=False))
    return words(template, re.X)()


def clock_after(text: str, start: int, end: int, languages: tuple[str, ...]) -> re.Match[str] | None:
    """The time that closely follows `start`, unless it is called an update."""
    clock = time_pattern(languages).search(text, start, end)
    is_near = clock and clock.start() - start <= _NEAR and not UPDATED().search(text[start : clock.start()])
    return clock if is_near else None


def clock_beside(
    date: re.Match[str], start: int, end: int, languages: tuple[str, ...]
) -> re.Match[str] | None:
    """The time within a date, just after it or just before it, between `start` and `end`."""
    text = date.string
    if ":" in date[0]:
        return time_pattern(languages).search(text, date.start() + date[0].index(":") - 2, date.end())
    if after := clock_after(text, date.end(), end, languages):
        return after
    before = list(time_pattern(languages).finditer(text, start, date.start()))
    return before[-1] if before and date.start() - before[-1].end() <= _NEAR else None
