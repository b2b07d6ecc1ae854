"""Whether the words around a date make it the date of publication."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple, Protocol

from newsmap.extract.dates.forms import UPDATED
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.locales import words
from newsmap.extract.text import SHORT_LINE, weight
from newsmap.site_model.titles import word_count

_PUBLISHED = words("{published}")
_TODAY = words("{today_is}")
_THIS_STORY = words("{this_story}")
_COMMENTS = words(r"(?:\d+ )?{comments}[\W\d]*")
_DATE_CLASS = words(r"date|time|publish|posted|byline|meta\b|created|submitted|{date_classes}")
_SENTENCE_END = re.compile(r"(?:[^\W\d]{3}|\d{4})[.!?。]$")
_BYLINE = words(r"^(?:{by}|{maybe_by})\b|[|·•–—]")
_FIELD_SIGNS = (" - ", " / ", " // ")
_PLACE = words(r"(?:.{0,40}[,.(\[/|–-] ?(?:{before_date} )?)?", re.NOFLAG)
_ONE_NAME = words(r"[^\W\d]{4,} (?:{before_date} )?")  # A shorter word is rather "on" or "bis".
_SIGNED = re.compile(r"[.!?“”\"»«] ?[(\[](?P<signature>[^()\[\]]+)[)\]]$")
_ADDRESS_BEFORE = re.compile(r"(?:://|www\.|\b10\.\d{4,}/)\S*$")
_FILE_AFTER = re.compile(r"[\w-]*\.(?:pdf|docx?|jpe?g|png|zip)\b")
_SPAN_BEFORE = re.compile(r"(?<![\d:.])(?:\d\d?\.(?:\d\d?\.(?:\d{4})?)? ?(?:[–-]|[a-z]{1,3}) ?|\d\d?[–-])$")
_SPAN_AFTER = re.compile(r" ?[–-] ?\d\d?\.\d\d?\.\d{4}")
_LABEL = re.compile(r"(\w+) ?[:：] *$")
_DASH = re.compile(r" ?[)\]|/•·–—-]")

LONGEST_BYLINE = 250  # A date in a longer line is a part of the text.
_LABEL_DISTANCE = 50  # A label further before a date is about something else.
_LONG_LINE = 160  # A heavier line is running text, however it ends.
_SENTENCE = 40  # So is a line heavier than this that ends like a sentence.

# How many other words may share a line with the date. The better the other signs, the more.
_WORDS_WITH_DATE_CLASS = 30
_WORDS_IN_BYLINE = 14
_WORDS_IN_PLAIN_LINE = 8
_WORDS_IN_SIGNATURE = 5
_WORDS_IN_SENTENCE = 2


class Mention(NamedTuple):
    value: str
    text: str
    line: str
    before: str
    """What stands between the previous date and this one."""


class Setting(IntEnum):
    """How surely a line presents its date as the story's."""

    AMONG_WORDS = 0  # As in a subtitle.
    SET_APART = 1  # By a class, as a byline or by standing alone.
    CALLED_PUBLISHED = 2


class ShownDate(NamedTuple):
    value: str
    setting: Setting
    label: str = ""
    """The words before it, if they end in a colon."""


class Labelled(Protocol):
    @property
    def value(self) -> str: ...
    @property
    def label(self) -> str: ...


def mentions(line: str, above: str, parser: DateParser) -> Iterator[Mention]:
    """The dates in a short line that are not called an update. `above` is a label on the line before."""
    previous = 0
    for value, start, end in parser.find(line) if len(line) <= LONGEST_BYLINE else ():
        before, previous = line[previous:start] if previous else f"{above} {line[:start]}", end
        if not says_update(before) and not _TODAY().search(before) and not _is_a_part(line, start, end):
            yield Mention(value, line[start:end], line, before)


def as_shown_date(
    mention: Mention, classes: str, parser: DateParser, *, is_signature: bool
) -> ShownDate | None:
    """The date, unless it is part of a sentence."""
    value, text, line, before = mention
    if _is_called_published(line, before):
        return ShownDate(value, Setting.CALLED_PUBLISHED)
    is_classed = has_date_class(classes)
    if not parser.is_plausible(value) and not is_classed:
        return None
    if is_classed:
        allowed = _WORDS_WITH_DATE_CLASS
    elif is_signature:
        # A site's footer gives today's date in just the form of a signature.
        if "©" in line or (parser.is_now(value) and not _BYLINE().match(line)):
            return None
        allowed = _WORDS_IN_SIGNATURE
    elif _BYLINE().search(line) or _is_a_field(mention):
        allowed = _WORDS_IN_BYLINE
    else:
        allowed = _WORDS_IN_SENTENCE if _SENTENCE_END.search(line) else _WORDS_IN_PLAIN_LINE
    others = word_count(re.sub(r"[\W\d]+", " ", line.replace(text, " ")))
    is_byline = allowed >= _WORDS_IN_BYLINE and others <= _WORDS_IN_BYLINE
    is_apart = is_byline or others < _WORDS_IN_SENTENCE or label_in(before)
    setting = Setting.SET_APART if is_apart else Setting.AMONG_WORDS
    return ShownDate(value, setting, label_in(before)) if others <= allowed else None


def has_date_class(classes: str) -> bool:
    return bool(_DATE_CLASS().search(classes))


def publication(line: str, above: str, parser: DateParser) -> Mention | None:
    """The first date in a line that is called the publication."""
    if says_this_story(line):
        line = line[:LONGEST_BYLINE]  # Sentences about categories and feeds follow.
    return next(
        (each for each in mentions(line, above, parser) if _is_called_published(line, each.before)), None
    )


def label_in(before: str) -> str:
    return label[1] if (label := _LABEL.search(before[-_LABEL_DISTANCE:])) else ""


def is_update_of(date: Labelled, other: Labelled) -> bool:
    """Of two dates with different labels, in whatever language, the later one is the update."""
    return bool(date.label and other.label) and date.label != other.label and date.value > other.value


def dateline(text: str, parser: DateParser) -> str | None:
    """A date that opens a paragraph, as in "BERLIN, 10 March 2030 – The council"."""
    for value, start, end in parser.find(text[:SHORT_LINE])[:1]:
        before = text[:start]
        if says_update(before) or _is_a_part(text, start, end) or not parser.is_plausible(value):
            return None
        if _PLACE().fullmatch(before):
            return value if _ends_dateline(before, text[end:]) else None
        if _ONE_NAME().fullmatch(before) and _DASH.match(text, end):
            return value
    return None


def sign_off(text: str, parser: DateParser) -> str | None:
    """A date in brackets after the last sentence, as in "It opens in May. (al, 10 March 2030)"."""
    signed = _SIGNED.search(text[-SHORT_LINE:])
    for mention in mentions(signed["signature"], "", parser) if signed else ():
        if word_count(mention.line.replace(mention.text, "")) <= _WORDS_IN_SENTENCE:
            return mention.value
    return None


def relative(line: str, parser: DateParser) -> str | None:
    text = UPDATED().split(line[:LONGEST_BYLINE])[0]
    is_sentence = _SENTENCE_END.search(text) and not _BYLINE().search(text)
    is_label = not is_sentence and word_count(text) <= _WORDS_IN_BYLINE
    return parser.relative(text) if is_label and re.search(r"\d", text) else None


def is_prose(line: str) -> bool:
    size = weight(line)
    return size > _LONG_LINE or (size > _SENTENCE and bool(_SENTENCE_END.search(line[-len("2030.") :])))


def says_update(before: str) -> bool:
    """Whether the last label before a date is one for an update."""
    updates = [each.end() for each in UPDATED().finditer(before, max(0, len(before) - _LABEL_DISTANCE))]
    return bool(updates) and not _PUBLISHED().search(before, updates[-1])


def says_publication(text: str) -> bool:
    return bool(_PUBLISHED().search(text))


def says_this_story(line: str) -> bool:
    return bool(_THIS_STORY().match(line))


def says_comments(line: str) -> bool:
    return len(line) < SHORT_LINE and bool(_COMMENTS().fullmatch(line))


def _ends_dateline(before: str, after: str) -> bool:
    """Without a sign after it, a date may be a part of the sentence: "On Monday, 4 March Ann Lee said"."""
    if _DASH.match(after) or after.lstrip().startswith((":", "(")):
        return True
    starts_sentence = after.lstrip('. „“"«»')[:1].isupper()
    return starts_sentence and (after.startswith(". ") or word_count(before) <= 1)


def _is_a_field(mention: Mention) -> bool:
    """Whether the date is the first or last of several fields with signs between them."""
    before, _, after = mention.line.partition(mention.text)
    return (not before and after.startswith(_FIELD_SIGNS)) or (not after and before.endswith(_FIELD_SIGNS))


def _is_a_part(line: str, start: int, end: int) -> bool:
    """Whether the date is in an address or a file's name, or in a span of days."""
    is_in_address = _ADDRESS_BEFORE.search(line[:start]) or _FILE_AFTER.match(line, end)
    return bool(is_in_address or _SPAN_BEFORE.search(line[:start]) or _SPAN_AFTER.match(line, end))


def _is_called_published(line: str, before: str) -> bool:
    """In a sentence, the word may as well be about a report that the story covers."""
    if says_this_story(line):
        return says_publication(line)
    label = _PUBLISHED().search(before, max(0, len(before) - _LABEL_DISTANCE))
    return label is not None and (not _SENTENCE_END.search(line) or word_count(before[: label.start()]) <= 1)
