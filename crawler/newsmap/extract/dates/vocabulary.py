"""The words around dates. Month names and local habits come from dateparser's locale data."""

import re
import unicodedata
from datetime import timedelta, timezone, tzinfo
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from typing import Any
from zoneinfo import ZoneInfo

from newsmap.extract.text import word_set

UPDATED = re.compile(
    r"""updated|update(?=\W*$|:)|modifi|edited(?!\ by)|revised|aktuali[sz]|geändert|änderung|bearbeitet
    |\bstand\b|mise?\ à\ jour|\bmàj\b|actuali[sz]|atualiz|aggiorn|bijgewerkt|gewijzigd|uppdater|oppdater
    |opdater|päivitet|frissít|güncelle|ažurir|diperbarui|cập\ nhật|обновл|оновл|ενημέρωση|עודכן|تحديث|अपडेट
    |更新|수정|업데이트""",
    re.I | re.X,
)
PUBLISHED = re.compile(
    r"""publi(?:sh(?!er)|ca[tcdç]|é|c?e[er]|[sz]i?er|k[ao])|posted|created|written|released|filed
    |veröffentlich|erstellt|geschrieben|erschienen|verfasst|gepostet|pubblicat|geplaatst|julkaistu|udgivet
    |yayın|giriş|objavljen|dodano|diterbitkan|опублик|опублік|публикац|δημοσι|פורסם|نشر|प्रकाशित
    |发布|發布|發佈|公開|配信|掲載|입력|등록""",
    re.I | re.X,
)
TODAY = re.compile(r"\btoday(?:'s date| is|:)|heute ist|hoy es|hoje é|nous sommes le|oggi è|сегодня:", re.I)
ABOUT_ITSELF = re.compile(
    r"(?:this|dieser|der|cet|est[ae]|questo|dit) (?:entr|post|art[ií]|story|beitrag|eintrag|bericht)", re.I
)
COMMENTS = re.compile(
    r"""(?:\d+\ |readers?.?\ |your\ |leser|post\ a\ |add\ a\ |leave\ a\ )?
    (?:comments?|responses?|repl(?:y|ies)|kommentare?r?|commentaires?|coment[aá]rios?|commenti|reacties
    |komentarze|комментари\w+|yorumlar|コメント)(?:\ (?:to|on|zu)\ .*|[\W\d]*)""",
    re.I | re.X,
)

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_LOCALES = {"no": "nb nn", "sr": "sr sr-Latn", "zh-cn": "zh", "zh-tw": "zh-Hant", "tl": "fil"}
_DAY_FIRST_ENGLISH = word_set("gb uk ie au nz in pk za ng ke gh sg my mt")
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


def zone_named(name: str, region: str) -> tzinfo | None:
    if name in _AMERICAN:
        return ZoneInfo(f"America/{_AMERICAN[name]}")
    hours = next((hours for hours, names in _OFFSETS.items() if name in names.split()), None)
    hours = _LOCAL_OFFSETS.get(region, {}).get(name, hours)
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
    """Read from their files, because importing dateparser takes as long as reading fifty pages."""
    spec = find_spec("dateparser")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "data" / "date_translation_data"
    files = (folder / f"{name}.py" for name in _LOCALES.get(language, language).split())
    return [run_path(str(file))["info"] for file in files if file.exists()]


def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter) and letter not in ".'’")
