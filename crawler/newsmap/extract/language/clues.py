"""Quick signs of a language: its script, its own letters and its commonest words."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache

from newsmap.extract.locales import all_languages, language
from newsmap.extract.text import SHORT_LINE

SAMPLE = 900  # More characters than this do not change the result.
_MOSTLY_ASCII = 1.15  # With fewer bytes per character, the script is Latin.
_KANA_SHARE = 0.1  # Japanese has more kana than this per Chinese character. Chinese only quotes them.
_LETTERS_PER_HIT = 500  # A language's own letters must be commoner than those of a foreign name.
_MAX_REPEATS = 5  # One word that is repeated often is a name or a unit.


def are_close(one: str, other: str) -> bool:
    """Whether a few words cannot tell two languages apart. What the page declares then decides."""
    groups = ({each.code, *each.close_to.split()} for each in all_languages().values() if each.close_to)
    return one == other or any({one, other} <= group for group in groups)


def script_of(text: str) -> str:
    """The script of most of the letters. Names and brands are in Latin everywhere, so that counts less."""
    if len(text.encode(errors="replace")) < _MOSTLY_ASCII * len(text):
        return "LATIN"
    counts = Counter(map(_script, text[:: len(text) // SHORT_LINE + 1]))
    counts["LATIN"] //= 2
    del counts[""]
    script = max(counts, key=counts.__getitem__)
    return "HIRAGANA" if script == "CJK" and counts["HIRAGANA"] > _KANA_SHARE * counts["CJK"] else script


@lru_cache(maxsize=8192)
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0] if letter.isalpha() else ""
    return "HIRAGANA" if name == "KATAKANA" else name


@cache
def written_in(script: str) -> list[str]:
    """The languages of a script, its default language first."""
    own = [each for each in all_languages().values() if each.script == script]
    return [each.code for each in sorted(own, key=lambda each: not each.default_for_script)]


def letter_counts(text: str, script: str) -> Counter[str]:
    """How many of its own letters each language of a script has in `text`."""
    lower = text.lower()
    return Counter({code: sum(map(lower.count, language(code).letters)) for code in written_in(script)})


def by_letters(text: str, script: str) -> str | None:
    by_chance = 2 + len(text) / _LETTERS_PER_HIT
    found = [code for code, count in letter_counts(text, script).items() if count > by_chance]
    beaten = {other for code in found for other in language(code).letters_win_over.split()}
    return next((code for code in found if code not in beaten), None)


def by_words(text: str) -> dict[str, float]:
    """The languages whose commonest words are in `text`, with their share of it, the largest first."""
    words = [word.strip(".,") for word in text[:SAMPLE].lower().split()]
    hits: Counter[str] = Counter()
    for word, count in Counter(words).items():
        for code in _users().get(word, ()):
            hits[code] += min(count, _MAX_REPEATS)
    return {code: hits[code] / len(words) for code in sorted(hits, key=lambda code: (-hits[code], code))}


@cache
def _users() -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for code, each in all_languages().items():
        for word in each.common_words.split():
            users.setdefault(word, []).append(code)
    return users
