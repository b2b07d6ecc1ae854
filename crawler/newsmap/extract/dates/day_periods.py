"""Words for the time of day, such as "晚上" or "in the evening", from CLDR through Babel."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from newsmap.extract.dates.vocabulary import babel_locales
from newsmap.extract.locales import all_languages

_PERIODS = {
    "am": range(12),
    "pm": range(12, 24),
    "noon": range(11, 15),
    "midnight": range(2),
    "night": range(21, 30),
}


@cache
def day_periods(languages: tuple[str, ...]) -> dict[str, set[int]]:
    """The hours that each word may stand for."""
    hours: defaultdict[str, set[int]] = defaultdict(set)
    for own in all_languages().values():
        hours.update({word: set(_PERIODS[name]) for name, words in own.day_periods.items() for word in words})
    for code in languages:
        for locale in babel_locales(code):
            rules = locale.day_period_rules.get(None, {})
            ranges = _PERIODS | {name: _hours(rule) for name, [rule, *_] in rules.items() if "from" in rule}
            for width in ("abbreviated", "wide"):
                for name, word in locale.day_periods["format"][width].items():
                    hours[" ".join(word.split()).rstrip(".")].update(ranges.get(name, ()))
    return {
        word: each for word, each in hours.items() if each and not re.fullmatch(r"[a-z]|[ap]\W*m", word, re.I)
    }


def may_stand(word: str, languages: tuple[str, ...], *, before: bool) -> bool:
    """Whether `word` counts on that side of a time. On the other one it may be a part of a name."""
    if (script := unicodedata.name(word[0], "").partition(" ")[0]) in ("CJK", "HANGUL"):
        return before
    if script not in ("LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW"):
        return True
    patterns = (each.datetime_skeletons["Bhm"].pattern for code in languages for each in babel_locales(code))
    return before == next(patterns, "").startswith("B")


def hour_of_day(hour: int, word: str, languages: tuple[str, ...]) -> int:
    """Of the two meanings of an hour on a 12-hour clock, the one that fits `word` best."""
    periods = {_key(each): hours for each, hours in (_PERIODS | day_periods(languages)).items()}
    period = periods.get(_key(word), range(24))

    def distance(meaning: int) -> int:
        return min(min((meaning - each) % 24, (each - meaning) % 24) for each in period)

    return min(hour, (hour + 12) % 24, key=distance) if hour <= 12 else hour


def _key(word: str) -> str:
    return word.casefold().replace(" ", "").replace(".", "")


def _hours(rule: dict[str, int]) -> range:
    start, end = rule["from"] // 3600, rule["before"] // 3600
    return range(start, end if end > start else end + 24)
