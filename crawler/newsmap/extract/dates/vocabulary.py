"""Months, weekdays, times of day, relative times and zones in words, from Babel and the language files."""

import re
import unicodedata
from collections import defaultdict
from datetime import timedelta, timezone, tzinfo
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from newsmap.extract import locales
from newsmap.extract.locales import all_languages, language

if TYPE_CHECKING:
    from babel import Locale

_AGES = [count * timedelta(hours=hours) for hours in (1, 24, 168) for count in (1, 3)]
_IGNORED = ".'’\u200c\u200d"  # The last two only choose the shape of a letter.
_MIN_STEM = 4  # A shorter name with two more letters is often another word.
_PLURALS = (1, 2, 3, 5, 11, 21)  # Between them, these numbers take every plural form.
# Abbreviations with several common meanings, such as IST and CST, count only with the page's country.
_OFFSETS = {
    0: "Z UT UTC GMT WET", 1: "BST WEST CET MEZ WAT", 2: "CEST MESZ EET SAST CAT", 3: "EEST MSK МСК EAT TRT",
    5: "PKT", 7: "WIB ICT", 8: "HKT SGT MYT PHT AWST WITA", 9: "JST KST WIT", 9.5: "ACST", 10: "AEST",
    10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT", -2.5: "NDT", -3: "ADT BRT ART", -3.5: "NST", -4: "EDT",
    -5: "EST CDT", -6: "MDT", -7: "MST PDT", -8: "PST AKDT", -9: "AKST", -10: "HST",
}  # fmt: skip
_LOCAL_OFFSETS: dict[str, dict[str, float]] = {
    "in": {"IST": 5.5}, "us": {"CST": -6}, "ca": {"CST": -6}, "cn": {"CST": 8}, "tw": {"CST": 8},
    "bd": {"BST": 6}, "ph": {"PST": 8}, "pk": {"PST": 5},
}  # fmt: skip
_AMERICAN = {"ET": "New_York", "CT": "Chicago", "MT": "Denver", "PT": "Los_Angeles"}

_LATIN_AM_PM = re.compile(r"[a-z]|[ap]\W*m", re.I)
_PERIODS = {
    "am": range(12),
    "pm": range(12, 24),
    "noon": range(11, 15),
    "midnight": range(2),
    "night": range(21, 30),
}


def zone_named(name: str, region: str) -> tzinfo | None:
    if name in _AMERICAN:
        return ZoneInfo(f"America/{_AMERICAN[name]}")
    hours = next((hours for hours, names in _OFFSETS.items() if name in names.split()), None)
    hours = _LOCAL_OFFSETS.get(region, {}).get(name, hours)
    return None if hours is None else timezone(timedelta(hours=hours))


def month_number(word: str, languages: tuple[str, ...]) -> int | None:
    word = folded(word)
    # An ending of one or two letters is a grammatical case.
    stems = (word, *(word[:-cut] for cut in (1, 2) if len(word) - cut >= _MIN_STEM))
    found = (month_names(code).get(stem) for code in languages for stem in stems)
    return month_names("en").get(word) or next(filter(None, found), None) or _foreign_months().get(word)


@cache
def _foreign_months() -> dict[str, int]:
    """The months of all languages, as a theme may not be in the page's. `make docs` writes the file."""
    rows = files(locales).joinpath("months.txt").read_text("utf-8").splitlines()
    return {name: number for number, row in enumerate(rows, 1) for name in row.split()}


def weekday_in(text: str, languages: tuple[str, ...]) -> int | None:
    """The day of the week that `text` names, with 0 for Monday."""
    from babel import Locale

    known = [*babel_locales(*languages), Locale("en")]
    names = {folded(name): day for locale in known for day, name in locale.days["format"]["wide"].items()}
    words = (re.sub(r"\W", "", word) for word in re.split(r"[\s,،]+", folded(text)))
    days = {names[word] for word in words if word in names}
    return days.pop() if len(days) == 1 else None


@cache
def time_words(code: str) -> re.Pattern[str]:
    """Finds the words of dates in a language and in English: months, weekdays, "yesterday", "weeks"."""
    from babel import Locale
    from babel.dates import format_timedelta

    found = set(month_names(code)) | set(month_names("en"))
    for own in (code, "en"):
        found.update(*(language(own).relative.get(key, ()) for key in ("now", "today", "yesterday")))
    for locale in (*babel_locales(code), Locale("en")):
        days, months = locale.days["format"], locale.months["format"]
        found.update(days["wide"].values(), days["abbreviated"].values(), months["wide"].values())
        ages = (format_timedelta(span, threshold=1, locale=locale) for span in _AGES)
        found.update(word for age in ages for word in re.findall(r"[^\W\d]+", age))
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(map(re.escape, found))})\b", re.I)


def usual_day_first(code: str, region: str) -> bool | None:
    """Whether a language writes the day before the month. None if it starts with the year, or varies."""
    if by_country := language(code).day_first:
        return by_country.get(region, by_country.get("other"))
    orders = (re.findall("[dMy]", locale.date_formats["short"].pattern) for locale in babel_locales(code))
    return next(({"d": True, "M": False}.get(order[0]) for order in orders), None)


@cache
def ago_patterns(code: str) -> list[tuple[re.Pattern[str], timedelta]]:
    """The ways to say "3 hours ago", each with its unit. Days and weeks are too rough to give a date."""
    found, own = [], language(code).relative
    for name in ("seconds", "minutes", "hours"):
        unit = timedelta(**{name: 1})
        spellings = _babel_ago(code, unit)
        if name in own:
            units, ago = "|".join(own[name]), "|".join(own["ago"])
            spellings += [rf"(\d{{1,3}}) ?(?:{units})\.? ?(?:{ago})", rf"(?:{ago}) ?(\d{{1,3}}) ?(?:{units})"]
        found += [(re.compile(rf"(?<![\w.,:]){form}(?!\w)", re.I), unit) for form in spellings]
    return found


def _babel_ago(code: str, unit: timedelta) -> list[str]:
    """Babel's phrases for some units ago, as patterns. A bare "-3 h" says too little."""
    found = set()
    for locale in babel_locales(code):
        from babel.dates import format_timedelta

        ago = partial(format_timedelta, threshold=1, add_direction=True)
        for width in ("long", "short", "narrow"):
            for count in _PLURALS:
                text = ago(-count * unit, format=width, locale=locale)
                found.add(text.replace(str(count), "#").replace("\xa0", " "))
    usable = (re.escape(text) for text in sorted(found) if "#" in text and text[0] not in "-−–")
    return [text.replace(r"\#", r"(\d{1,3})").replace(r"\ ", " ?").replace(r"\.", r"\.?") for text in usable]


@cache
def month_names(code: str) -> dict[str, int]:
    tables = [
        locale.months[context][width]
        for locale in babel_locales(code)
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
    ]
    names = {folded(name): number for table in tables for number, name in table.items()}
    own = language(code).months
    return names | {folded(name): int(number) for number in own for name in own[number]}


@cache
def babel_locales(*codes: str) -> list["Locale"]:
    """The languages' locales. Babel is imported late, since that takes as long as reading five pages."""
    own = [(code, language(code).babel) for code in codes]
    if not (names := [name for code, listed in own for name in ([code] if listed is None else listed)]):
        return []
    from babel import Locale, localedata

    return [Locale.parse(name) for name in names if localedata.exists(name)]


def folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    return "".join(sign for sign in letters if not unicodedata.combining(sign) and sign not in _IGNORED)


@cache
def day_periods(languages: tuple[str, ...]) -> dict[str, set[int]]:
    """The hours that each word for a time of day, such as "晚上" or "in the evening", may stand for."""
    hours: defaultdict[str, set[int]] = defaultdict(set)
    for own in all_languages().values():
        hours.update({word: set(_PERIODS[name]) for name, words in own.day_periods.items() for word in words})
    for locale in babel_locales(*languages):
        rules = locale.day_period_rules.get(None, {})
        ranges = _PERIODS | {name: _hours(rule) for name, [rule, *_] in rules.items() if "from" in rule}
        for width in ("abbreviated", "wide"):
            for name, word in locale.day_periods["format"][width].items():
                hours[" ".join(word.split()).rstrip(".")].update(ranges.get(name, ()))
    return {word: own for word, own in hours.items() if own and not _LATIN_AM_PM.fullmatch(word)}


def may_stand(word: str, languages: tuple[str, ...], *, before: bool) -> bool:
    """Whether `word` counts on that side of a time. On the other one it may be a part of a name."""
    script = unicodedata.name(word[0], "").partition(" ")[0]
    is_am_or_pm = day_periods(languages)[word] in ({*_PERIODS["am"]}, {*_PERIODS["pm"]})
    if script not in ("LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW") or (is_am_or_pm and not before):
        return True
    patterns = (locale.datetime_skeletons["Bhm"].pattern for locale in babel_locales(*languages))
    return before == next(patterns, "").startswith("B")


def hour_of_day(hour: int, word: str, languages: tuple[str, ...]) -> int:
    """Of the two meanings of an hour on a 12-hour clock, the one that fits `word` best."""
    periods = {_key(name): hours for name, hours in (_PERIODS | day_periods(languages)).items()}
    period = periods.get(_key(word), range(24))

    def distance(meaning: int) -> int:
        return min(min((meaning - other) % 24, (other - meaning) % 24) for other in period)

    return min(hour, (hour + 12) % 24, key=distance) if hour <= 12 else hour


def _key(word: str) -> str:
    return word.casefold().replace(" ", "").replace(".", "")


def _hours(rule: dict[str, int]) -> range:
    start, end = rule["from"] // 3600, rule["before"] // 3600
    return range(start, end if end > start else end + 24)
