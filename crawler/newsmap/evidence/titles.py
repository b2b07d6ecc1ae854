"""The site's name, and how to take it off a title without cutting a headline."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from newsmap_pipelines.urls import origin, site_key

SECTION_WORDS = 2  # A section's name has no more words.
HEADLINE_WORDS = 4  # A link of so many words may be a headline.
_SHORTEST_PART = 12  # Bytes of a key. A shorter text may start or end another by chance.
_MAX_SPLITS = 12  # A title with more parts is a list of keywords.
_NOT_LETTERS = re.compile(r"[\W_]+")
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")
_SEPARATOR = re.compile(
    r"(\s+(?:[-–—―·•»«›‹/~>*]{1,2}|::)\s+|\s*[|｜│ㅣ]+\s*|\s?:\s+|(?<=[^\x00-\u2e7f])[-_])"
)


@lru_cache(maxsize=1024)
def key(text: str) -> str:
    """What stays of `text` when case, spacing and punctuation do not count."""
    return _NOT_LETTERS.sub(_marks, unicodedata.normalize("NFKC", text).casefold())


def _marks(match: re.Match[str]) -> str:
    """The combining marks in a match. The vowel signs of Indic scripts tell words apart."""
    return "" if match[0].isascii() else "".join(c for c in match[0] if unicodedata.category(c)[0] == "M")


def words_in(text: str) -> list[str]:
    """In scripts without spaces, two characters count as one."""
    return text.split() if text.isascii() else _WORD.findall(text)


def word_count(text: str) -> int:
    return len(words_in(text))


def likeness(one: str, other: str) -> float:
    """How much two keys have in common, from 0 to 1, by their runs of three letters."""
    if one == other:
        return 1.0
    ours, theirs = _runs(one), _runs(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) + 1)


@lru_cache(maxsize=16)
def _runs(text: str) -> frozenset[str]:
    return frozenset(text[at : at + 3] for at in range(len(text) - 2))


def is_same_title(one: str, other: str) -> bool:
    """Whether two keys are equal, but for a label or a date at one end, or a cut that shortens one."""
    short, long = sorted((one, other), key=len)
    is_part = len(short.encode()) >= _SHORTEST_PART and 3 * len(short) > len(long)
    return bool(short) and (short == long or (is_part and (long.startswith(short) or long.endswith(short))))


def name_keys(url: str, names: Iterable[str | None]) -> frozenset[str]:
    """The keys under which a site may appear in a title: its names, their parts, and its host."""
    return _name_keys(origin(url), frozenset(filter(None, names)))


@lru_cache(maxsize=64)
def _name_keys(site: str, names: frozenset[str]) -> frozenset[str]:
    labels = site_key(site).partition(":")[0].split(".")
    hosts = ["".join(labels), "".join(labels[1:]) * (len(labels) > 2), max(labels[:-1] or [""], key=len)]
    spellings = [*names, *(parts(name)[0] for name in names), *map(without_parentheses, names)]
    keys = {key(name) for name in spellings} | {key(host) for host in hosts if not host.isdigit()}
    keys |= {name.removeprefix("the") for name in keys} | {f"the{name}" for name in keys}
    return frozenset(keys - {"", "the"})


def without_parentheses(name: str) -> str:
    return re.sub(r"\s*[(（][^()（）]*[)）]", "", name).strip()


def parts(title: str) -> list[str]:
    """The stretches of `title` between dashes, bars and the like."""
    return _SEPARATOR.split(title)[::2]


def splits(title: str) -> list[tuple[str, str, str]]:
    """Each way to part `title` in two, from the left: what is before, the separator and what is after."""
    return [
        (title[: match.start()], match[0].strip(), title[match.end() :])
        for match in _SEPARATOR.finditer(title)
        if match.start() > 0 and match.end() < len(title)
    ][:_MAX_SPLITS]


def without_names(title: str, names: Collection[str]) -> str:
    """`title` less a start or an end that is one of the keys `names`."""
    for before, separator, after in splits(title):
        if separator != ":" and (key(after) in names or key(parts(after)[0]) in names):
            return without_names(before, names)
    for before, _, after in reversed(splits(title)):
        if key(before) in names:
            return after
    return title
