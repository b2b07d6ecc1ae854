"""The words around dates. Month names and local habits come from dateparser's locale data."""

import re
import unicodedata
from datetime import timedelta, timezone, tzinfo
from functools import cache
from importlib import import_module
from typing import Any
from zoneinfo import ZoneInfo

_MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"]
_LOCALES = {
    "no": ("nb", "nn"),
    "sr": ("sr", "sr-Latn"),
    "zh-cn": ("zh",),
    "zh-tw": ("zh-Hant",),
    "tl": ("fil",),
}
_DAY_FIRST_ENGLISH = frozenset(["gb", "uk", "ie", "au", "nz", "in", "pk", "za", "ng", "ke", "gh", "sg", "my", "mt"])

UPDATED = re.compile(
    r"""updat|modifi|edited|revised|aktuali[sz]|geändert|änderung|bearbeitet|\bstand\b|mise?\ à\ jour|\bmàj\b
    |actuali[sz]|atualiz|aggiorn|bijgewerkt|gewijzigd|uppdater|oppdater|opdater|päivitet|frissít|güncelle
    |ažurir|diperbarui|cập\ nhật|обновл|оновл|ενημέρωση|עודכן|تحديث|अपडेट|更新|수정|업데이트""",
    re.I | re.X,
)
PUBLISHED = re.compile(
    r"""publi[sczékq]|posted|created|written|released|filed|veröffentlich|erstellt|geschrieben|erschienen|verfasst
    |gepostet|pubblicat|geplaatst|julkaistu|udgivet|yayın|giriş|objavljen|dodano|diterbitkan|опублик|опублік
    |публикац|δημοσι|פורסם|نشر|प्रकाशित|发布|發布|發佈|公開|配信|掲載|입력|등록""",
    re.I | re.X,
)
TODAY = re.compile(
    r"\btoday(?:'s\ date|\ is|:)|heute\ ist|hoy\ es|hoje\ é|nous\ sommes\ le|oggi\ è|сегодня:", re.I | re.X
)

# Abbreviations with more than one meaning, such as IST, CST and AST, are left to the site's zone.
_OFFSETS = {
    0: "Z UT UTC GMT WET", 1: "BST WEST CET MEZ WAT", 2: "CEST MESZ EET SAST CAT", 3: "EEST MSK МСК EAT TRT",
    5: "PKT", 7: "WIB ICT", 8: "HKT SGT MYT PHT AWST WITA", 9: "JST KST WIT", 9.5: "ACST", 10: "AEST", 10.5: "ACDT",
    11: "AEDT", 12: "NZST", 13: "NZDT", -2.5: "NDT", -3: "ADT BRT ART", -3.5: "NST", -4: "EDT", -5: "EST CDT",
    -6: "MDT", -7: "MST PDT", -8: "PST AKDT", -9: "AKST", -10: "HST",
}  # fmt: skip
_REGIONS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
_LOCAL_OFFSETS = {
    ("IST", "in"): 5.5,
    ("CST", "us"): -6,
    ("CST", "ca"): -6,
    ("CST", "cn"): 8,
    ("CST", "tw"): 8,
}


def zone_named(name: str, region: str) -> tzinfo | None:
    if name in _REGIONS:
        return ZoneInfo(_REGIONS[name])
    hours = next((hours for hours, names in _OFFSETS.items() if name in names.split()), None)
    hours = _LOCAL_OFFSETS.get((name, region), hours)
    return None if hours is None else timezone(timedelta(hours=hours))


def month_number(word: str, languages: tuple[str, ...]) -> int | None:
    word = _folded(word)
    if len(word) >= 3 and (english := [name for name in _MONTHS if word in (name, name[:3], name[:4])]):
        return _MONTHS.index(english[0]) + 1
    for language in languages:
        names = _month_names(language)
        # An ending of one or two letters is a grammatical case.
        for spelling in (word, *(word[:-cut] for cut in (1, 2) if len(word) - cut >= 4)):
            if spelling in names:
                return names[spelling]
    return None


def usual_day_first(language: str, region: str) -> bool | None:
    """The order of day and month in a language. For English, only the country tells."""
    if language == "en":
        return False if region == "us" else True if region in _DAY_FIRST_ENGLISH else None
    orders = {"DMY": True, "MDY": False}
    return next((orders.get(locale.get("date_order", "")) for locale in _locales(language)), None)


@cache
def ago_patterns(language: str) -> list[tuple[re.Pattern[str], timedelta]]:
    """The ways to say "3 hours ago", each with its unit. Days and weeks are too rough to give a date."""
    return [
        (re.compile(rf"(?<![\w.,:]){pattern}(?!\w)", re.I), timedelta(**{f"{unit}s": 1}))
        for locale in _locales(language)
        for unit in ("second", "minute", "hour")
        for pattern in _ago_spellings(locale, unit)
    ]


def _ago_spellings(locale: dict[str, Any], unit: str) -> list[str]:
    spellings: list[str] = locale.get("relative-type-regex", {}).get(rf"\1 {unit} ago", [])
    units, agos = (
        "|".join(re.escape(word) for word in locale.get(name, ()) if len(word) > 1) for name in (unit, "ago")
    )
    combined = (
        [rf"(\d+) ?(?:{units})\.? (?:{agos})", rf"(?:{agos}) (\d+) ?(?:{units})"] if units and agos else []
    )
    return [*spellings, *combined]


@cache
def day_words(language: str) -> dict[str, int]:
    """The words for today and yesterday, with how many days back each is."""
    return {
        word.casefold(): days
        for locale in _locales(language)
        for days in (0, 1)
        for word in locale.get("relative-type", {}).get(f"{days} day ago", ())
    }


@cache
def _month_names(language: str) -> dict[str, int]:
    return {
        _folded(name): number
        for locale in _locales(language)
        for variant in (*locale.get("locale_specific", {}).values(), locale)
        for number, month in enumerate(_MONTHS, 1)
        for name in variant.get(month, ())
    }


@cache
def _locales(language: str) -> list[dict[str, Any]]:
    found = []
    for name in _LOCALES.get(language, (language,)):
        try:
            found.append(import_module(f"dateparser.data.date_translation_data.{name}").info)
        except ModuleNotFoundError:
            continue
    return found


def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter) and letter not in ".'’")
