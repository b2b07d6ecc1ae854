"""What the page declares, unless its text shows another."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from newsmap.evidence.page import Candidate
from newsmap.extract.language import clues
from newsmap.extract.language.clues import are_close
from newsmap.extract.locales import language
from newsmap.extract.metadata import Metadata
from newsmap.extract.text import MAX_LINE, weight
from newsmap_pipelines.languages import google_code

_META_NAMES = ("og:locale", "content-language", "language", "dc.language", "dcterms.language")
_SHARED_SCRIPTS = ("LATIN", "CYRILLIC", "ARABIC", "DEVANAGARI")  # Too many languages use these.
_ENOUGH_FOR_SCRIPT = 30  # A lighter text may be one foreign name.
_ENOUGH_TO_DETECT = 80  # langdetect is sure of itself, and wrong, on less.
_ENOUGH_TO_OVERRULE = 150  # A lighter text may be one quotation.
_LETTERS_TO_OVERRULE = 3  # A name may be written in the other form of Chinese.
_SURE = 0.8  # Below this probability, langdetect is guessing.
# Shares of a text's words that are among a language's commonest.
_SHARE_TO_CONFIRM = 0.08  # Enough to confirm what the page declares.
_SHARE_OF_BEST = 0.75  # Related languages share words, so the declared one need not have the most.
_SHARE_OF_ENGLISH = 0.2  # Enough to overrule a language that langdetect does not know.
_SHARE_TO_GUESS = 0.03  # Enough to name such a language if the page declares none.
_LEAD_TO_GUESS = 1.15  # It must also have this many times the share of langdetect's choice.


def declarations(metadata: Metadata) -> list[Candidate]:
    """The language tags on the page, as written."""
    root = metadata.page.root
    found = [
        Candidate("html lang", root.get("lang") or root.get("xml:lang") or ""),
        *metadata.stated("inLanguage", "alternateName", "name"),
        *metadata.candidates(*_META_NAMES),
        Candidate("Content-Language header", metadata.page.headers.get("content-language", "")),
    ]
    return [each for each in found if len(each.value) < MAX_LINE and google_code(each.value)]


def region(declared: list[Candidate], code: str | None) -> str:
    """The country that the page names for a language, in lower case."""
    tags = (re.split("[-_]", tag.strip().lower()) for _, tag, *_ in declared if google_code(tag) == code)
    return next((part for parts in tags for part in parts[1:] if len(part) == 2), "")


def languages(declared: list[Candidate], text: str) -> list[Candidate]:
    """The candidates in Google's codes, best first. `text` is the story's, never a headline alone."""
    coded = [Candidate(rule, code) for rule, tag, *_ in declared if (code := google_code(tag))]
    if weight(text) < (_ENOUGH_TO_OVERRULE if coded else _ENOUGH_TO_DETECT):
        is_doubtful = not coded or coded[0].value == "en"
        may_tell = is_doubtful and weight(text) > _ENOUGH_FOR_SCRIPT
        found = _by_script(text, clues.script_of(text), []) if may_tell else None
    else:
        found = _of_text(text, [each.value for each in coded])
    if found is None:
        return coded
    agreeing = [each for each in coded if each.value == found.value]
    return [*agreeing, *coded] if agreeing else [found, *coded]


def _of_text(text: str, declared: list[str]) -> Candidate | None:
    """The language of the text, or None if it gives no reason to doubt the first declaration."""
    script = clues.script_of(text)
    if script not in _SHARED_SCRIPTS:
        return _by_script(text, script, declared)
    fitting = [code for code in declared if script == "LATIN" or code in clues.written_in(script)]
    if script in ("ARABIC", "DEVANAGARI"):
        return Candidate("script", fitting[0]) if fitting else _detected(text, script, {})
    shares = clues.by_words(text)
    best, top = next(iter(shares.items()), ("", 0))
    for code, own in zip(fitting, map(language, fitting), strict=True):
        word_list = code if own.common_words and own.script == script else own.common_words_from or code
        share = top if are_close(code, best) else shares.get(word_list, 0)
        if share >= max(_SHARE_TO_CONFIRM, _SHARE_OF_BEST * top):
            return Candidate("common words", code)
    if fitting and fitting[0] not in _profiles():
        # langdetect cannot judge this declaration. Only plain English under it is certain enough.
        return Candidate("common words", "en") if best == "en" and top > _SHARE_OF_ENGLISH else None
    found = _detected(text, script, shares)
    if found and (close := [code for code in fitting if are_close(code, found.value)]):
        return Candidate("common words", close[0])
    return found


def _by_script(text: str, script: str, declared: list[str]) -> Candidate | None:
    possible = clues.written_in(script)
    if not possible or script in _SHARED_SCRIPTS:
        return None
    (best, most), *others = clues.letter_counts(text, script).most_common(2)
    if others and most - others[0][1] > (_LETTERS_TO_OVERRULE if set(declared) & set(possible) else 0):
        return Candidate("script", best)
    return Candidate("script", next((code for code in declared if code in possible), possible[0]))


def _detected(text: str, script: str, shares: dict[str, float]) -> Candidate | None:
    """langdetect's result, unless letters or words point to a language that it does not know."""
    from langdetect import LangDetectException

    if code := clues.by_letters(text, script):
        return Candidate("letters", code)
    detector = _detector(script).create()
    detector.append(text[: clues.SAMPLE])
    try:
        likeliest = detector.get_probabilities()[:1]
    except LangDetectException:
        return None
    code = next((str(each.lang) for each in likeliest if each.prob > _SURE), None)
    best, top = next(iter(shares.items()), ("", 0))
    is_ahead = top >= _SHARE_TO_GUESS and top > _LEAD_TO_GUESS * shares.get(code or "", 0)
    if is_ahead and best not in _profiles():
        return Candidate("common words", best)
    return Candidate("langdetect", code) if code else None


@cache
def _profiles() -> dict[str, Path]:
    """The languages that langdetect knows."""
    from langdetect.detector_factory import PROFILES_DIRECTORY

    return {each.name: each for each in sorted(Path(PROFILES_DIRECTORY).iterdir())}


@cache
def _detector(script: str) -> Any:
    """Seeded, and with its profiles in a fixed order, so that every run on every machine agrees."""
    from langdetect import DetectorFactory

    # Only the script's own languages, which halves the time and memory of loading.
    own = [file for code, file in _profiles().items() if language(code).script == script]
    factory = DetectorFactory()
    factory.load_json_profile([each.read_bytes() for each in own])
    factory.set_seed(0)
    return factory
