"""Dates in the other calendars that newspapers use. Each library is imported when a page needs it."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import Literal, cast

from newsmap.extract.dates.vocabulary import folded, weekday_in

Calendar = Literal["solar hijri", "lunar hijri"]

HIJRI_YEARS = range(1300, 1500)
_LUNAR_DOUBT = 1  # Days. A month begins when the new moon is seen, which differs from country to country.
_MINGUO_OFFSET = 1911  # Its months and days are the Gregorian ones.

# The spellings that the libraries lack, with a bar between those of one month.
_SOLAR_MONTHS = """حمل|وری ثور|غویی جوزا|غبرگولی سرطان|چنگاښ اسد|زمری|امرداد سنبله|وږی میزان|تله عقرب|لړم
    قوس|لیندۍ جدی|مرغومی|dei دلو|سلواغه حوت|کب"""
_LUNAR_MONTHS = """المحرم safer rabiulawal ربيعالآخر|rabiulakhir جمادىالأول|jumadilawal
    جمادىالثانية|جمادىالثاني|جمادىالآخر|jumadilakhir rejab syaban|syaaban ramadhan syawal
    ذيالقعدة|zulkaidah|zulkaedah ذيالحجة|zulhijah|zulhijjah"""


def hijri_month(name: str) -> tuple[Calendar, int] | None:
    return _hijri_months().get(_key(name).removesuffix("ماه"))


def hijri_calendar(year: int, usual: str, today: date) -> Calendar:
    """The calendar of a date in numbers. The lunar year is some 43 ahead, and Persian pages show both."""
    import jdatetime

    is_possible = year <= jdatetime.date.fromgregorian(date=today).year + 1
    return "solar hijri" if usual == "solar hijri" and is_possible else "lunar hijri"


def from_solar_hijri(year: int, month: int, day: int) -> date | None:
    import jdatetime

    with suppress(ValueError):
        return cast(date, jdatetime.date(year, month, day).togregorian())
    return None


def from_lunar_hijri(year: int, month: int, day: int, beside: str, languages: tuple[str, ...]) -> date | None:
    """Such a date is certain only with the name of its weekday in the text `beside` it."""
    from hijridate import Hijri

    if 1 <= day <= 30 and (weekday := weekday_in(beside, languages)) is not None:
        with suppress(ValueError, OverflowError):
            first = Hijri(year, month, 1).to_gregorian().toordinal()
            likely = date.fromordinal(first + day - 1)
            possible = (likely + timedelta(shift) for shift in range(-_LUNAR_DOUBT, _LUNAR_DOUBT + 1))
            return next((each for each in possible if each.weekday() == weekday), None)
    return None


def year_in_era(era: str, year: int) -> int:
    """The Gregorian year for one of Minguo, or of a Japanese era by its name or its letter."""
    if era in ("民國", "民国", ""):
        return _MINGUO_OFFSET + year
    from japanera import ERA_DATA_GENERAL

    named = (each for each in reversed(ERA_DATA_GENERAL) if era in (each.kanji, (each.english or " ")[0]))
    return next((int(each.since.year) + year - 1 for each in named), 0)


@cache
def _hijri_months() -> dict[str, tuple[Calendar, int]]:
    import jdatetime
    from hijridate import Hijri

    solar = [jdatetime.date.j_months_fa, jdatetime.date.j_months_en, _SOLAR_MONTHS.split()]
    codes = ("ar", "en", "bn", "tr")
    lunar = [[Hijri(1440, month, 1).month_name(code) for month in range(1, 13)] for code in codes]  # type: ignore[arg-type]
    tables: dict[Calendar, list[list[str]]] = {
        "lunar hijri": [*lunar, _LUNAR_MONTHS.split()],
        "solar hijri": solar,
    }
    return {
        _key(name): (calendar, month)
        for calendar, lists in tables.items()
        for each in lists
        for month, names in enumerate(each, 1)
        for name in names.split("|")
    }


def _key(name: str) -> str:
    """Persian and Arabic keyboards have other forms of the same letters."""
    return re.sub(r"[\W_]", "", folded(name).translate(str.maketrans("يىكة", "ییکه")))
