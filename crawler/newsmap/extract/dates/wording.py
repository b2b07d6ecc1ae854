"""Whether the words around a date make it the date of publication."""

import re
from typing import NamedTuple

from newsmap.extract.dates.spelling import DateReader
from newsmap.extract.dates.vocabulary import PUBLISHED, TODAY, UPDATED
from newsmap.extract.text import weight, word_count

_LONGEST_BYLINE = 250
_DATE_CLASS = re.compile(
    r"date|datum|time|publish|posted|byline|\bmeta|fecha|\bdata\b|created|submitted|tarih"
)
_SENTENCE_END = re.compile(r"(?:[^\W\d]{3}|\d{4})[.!?。]$")
_BYLINE = re.compile(r"^(?:by|von|par|por|di|door|av|af|автор)\b|[|·•–—]", re.I)
_ABOUT_ITSELF = re.compile(
    r"(?:this|dieser|der|cet|est[ae]|questo|dit) (?:entry|post|art[ií]\w+|story|beitrag|eintrag|entrada|bericht)\b",
    re.I,
)
_PLACE = re.compile(r"(?:.{0,40}[,(/–-] ?(?:den |le |am )?)?")
_DASH = re.compile(r" ?(?:[)\]:|/(–—-]|\. [A-ZÄÖÜ])")


class Shown(NamedTuple):
    value: str
    is_called: bool
    """Whether a label such as "Published" stands before it."""


def dates_in(line: str, above: str, classes: str, reader: DateReader, *, is_signature: bool) -> list[Shown]:
    """The dates in a line that may be the publication's. `above` is a label on the line before."""
    if len(line) > _LONGEST_BYLINE or TODAY.search(line):
        return []
    found, previous = [], 0
    for value, start, end in reader.find(line):
        before, previous = line[previous:start] if previous else f"{above} {line[:start]}", end
        others = word_count(re.sub(r"[\W\d]+", " ", f"{line[:start]} {line[end:]}"))
        if says_update(before):
            continue
        if _is_called_published(line, before):
            found.append(Shown(value, True))
        elif others <= _words_allowed(line, classes, is_signature):
            # A site's footer gives today's date in just the form of a signature.
            is_footer = (
                is_signature
                and reader.is_now(value)
                and not (_DATE_CLASS.search(classes) or _BYLINE.match(line))
            )
            found += [] if is_footer else [Shown(value, False)]
    return found


def dateline(text: str, reader: DateReader) -> str | None:
    """A date that opens a paragraph, as in "BERLIN, 10 March 2030 – The council"."""
    for value, start, end in reader.find(text[:120])[:1]:
        if _PLACE.fullmatch(text[:start]) and _DASH.match(text, end):
            return value
    return None


def relative(line: str, reader: DateReader) -> str | None:
    text = UPDATED.split(line[:_LONGEST_BYLINE])[0]
    is_label = word_count(text) <= 12 and not (_SENTENCE_END.search(line) and not _BYLINE.search(line))
    return reader.relative(text) if is_label and re.search(r"\d", text) else None


def is_prose(line: str) -> bool:
    size = weight(line)
    return size > 160 or (size > 40 and bool(_SENTENCE_END.search(line, len(line) - 5)))


def says_update(before: str) -> bool:
    """Whether the last label before a date is one for an update."""
    updates = [each.end() for each in UPDATED.finditer(before, max(0, len(before) - 50))]
    return bool(updates) and not PUBLISHED.search(before, updates[-1])


def says_publication(text: str) -> bool:
    return bool(PUBLISHED.search(text))


def _is_called_published(line: str, before: str) -> bool:
    """In a sentence, the word may as well be about a report that the story covers."""
    if _ABOUT_ITSELF.match(line):
        return says_publication(line)
    label = PUBLISHED.search(before, max(0, len(before) - 60))
    return label is not None and (not _SENTENCE_END.search(line) or word_count(before[: label.start()]) <= 1)


def _words_allowed(line: str, classes: str, is_signature: bool) -> int:
    """How many other words may stand beside a date before it is part of a sentence."""
    if _DATE_CLASS.search(classes):
        return 20
    if is_signature:
        return -1 if "©" in line else 5
    if _BYLINE.search(line):
        return 14
    return 2 if _SENTENCE_END.search(line) else 8
