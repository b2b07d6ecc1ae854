"""Every date that a page shows or marks up in its body, with what its markup and its wording say of it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.evidence.features import present, size
from newsmap.evidence.times import closeness
from newsmap.evidence.titles import word_count
from newsmap.extract.dates.forms import UPDATED
from newsmap.extract.dates.parser import DateParser, Found
from newsmap.extract.elements import ancestry, class_words, is_inside
from newsmap.extract.layout import Layout
from newsmap.extract.locales import words
from newsmap.extract.text import MAX_ITEMS, SHORT_LINE, text_of

_DATA_STAMPS = ("data-datetime", "data-timestamp", "data-time", "data-date", "data-published")
_STAMPS = dict.fromkeys(("datetime", "content", *_DATA_STAMPS, "title"))  # The best first.
_PUBLICATION = re.compile(r"atePublished|dateCreated|dc(?:terms)?:(?:date|issued)\b")
_CLASSES = {
    "date_class": words(r"date|time|{date_classes}"),
    "byline_class": words(r"byline|meta\b|submitted|author|info\b"),
    "publication_class": words(r"publish|posted|created|\b(?:entry|post|article) date"),
    "event_class": words(r"event|\b(?:when|dt(?:start|end)|(?:start|end) ?date|date (?:start|end))\b"),
    "clock_class": words(r"\b(?:today|current ?(?:date|time)|weather|clock)\b"),
}
UPDATE_CLASS = re.compile("updat|modif|edited|lastmod")
_CHANGE_CLASS = re.compile("modif|edited|lastmod")
# hAtom has themes add "updated" to the one date that they show.
_DATE_TOO = re.compile(r"\bdate\b|publish|post|meta")
_YEAR = re.compile(r"\d{4}")
_DIGIT = re.compile(r"\d")
_LONGEST_BYLINE = 250  # Of a longer line only the start and the end are read.
_LONGEST_PART = 14  # The characters of "September 2030".

_PUBLISHED = words("{published}")
_UPDATED_BEHIND = words(r"\D{0,3}{updated_behind}")
_TODAY = words("{today_is}")
_THIS_STORY = words("{this_story}")
_OF_COMMENT = words(r"(?:{comments}|comment|reply)(?: \w+)? ?[:：] *$")
_SENTENCE_END = re.compile(r"(?:[^\W\d]{3}|\d{4})[.!?。]$")
_BYLINE = words(r"(?:^|[\d,] )(?:{by}|{maybe_by})\b")
# A byline may end with a full stop, but has one clause.
_CREDIT = words("{written_by} [^,]*(?:,|, on|, {before_date})? ")
_FIELDS = re.compile(r"[|·•–—]| [-/]+ ")
_PLACE = words(r"(?:.{0,40}[,.(\[/|–-] ?(?:{before_date} )?)?", re.NOFLAG)
_ONE_NAME = words(r"[^\W\d]{4,} (?:{before_date} )?")  # A shorter word is rather "on" or "bis".
_SIGNED = re.compile(r"[.!?“”\"»«] ?[(\[](?:[\w./]+,? ){0,2}$")
_ADDRESS_BEFORE = re.compile(r"(?:://|www\.|\b10\.\d{4,}/)\S*$")
_FILE_AFTER = re.compile(r"[\w-]*\.(?:pdf|docx?|jpe?g|png|zip)\b")
_SPAN_BEFORE = re.compile(r"(?<![\d:.])(?:\d\d?\.(?:\d\d?\.(?:\d{4})?)? ?(?:[–-]|[a-z]{1,3}) ?|\d\d?[–-])$")
_SPAN_AFTER = re.compile(r" ?[–-] ?\d\d?\.\d\d?\.\d{4}")
_LABEL = re.compile(r"(\w+) ?[:：] *$")
_DASH = re.compile(r" ?[)\]|/•·–—-]")
_LABEL_DISTANCE = 50  # A label further before a date is about something else.


class ShownDate(NamedTuple):
    line: int
    element: HtmlElement
    value: str
    features: list[str]
    text: str = ""
    """As it is written, unless an attribute gives it."""


def shown_dates(layout: Layout, parser: DateParser) -> list[ShownDate]:
    """The dates in the page's order. One that is both written and given in an attribute counts once."""
    reader = _Reader(layout, parser)
    stamped = list(islice(reader.stamped(), MAX_ITEMS))
    found = {(date.element, date.value): date for date in stamped}
    stamps = {date.element: date for date in stamped}
    for date in islice(reader.written(), MAX_ITEMS):
        twin = next((stamps[box] for box in ancestry(date.element, 2) if box in stamps), None)
        is_more_exact = twin is not None and "T" in date.value and "T" not in twin.value
        if twin is None or is_more_exact or not closeness(date.value, twin.value):
            found.setdefault((date.element, f"{date.line} {date.value}"), date)
    return sorted(found.values(), key=lambda date: date.line)


class _Reader:
    def __init__(self, layout: Layout, parser: DateParser) -> None:
        self._layout, self._doc, self._lines, self._parser = layout, layout.doc, layout.lines, parser

    def stamped(self) -> Iterator[ShownDate]:
        """The dates that attributes give to machines."""
        for element in filter(_has_stamp, self._doc.elements):
            written = filter(None, map(element.get, _STAMPS))
            if not (value := next(filter(None, map(self._parser.value, written)), None)):
                continue
            at, text = self._doc.span(element).start, text_of(element)
            line = self._lines[at].text if text and at < len(self._lines) else ""
            before, _, after = line.partition(text) if text and text in line else ("", "", "")
            label = re.split(r"\d{4}|\d:\d\d", before)[-1] + _DIGIT.split(text)[0]
            features = present("in_attribute", *_line_features(before, after), not_shown=not text)
            label = self._label_behind(line, after) or (label if before else self._above(at) + label)
            yield self._date(at, element, value, features, label)

    def written(self) -> Iterator[ShownDate]:
        for at, line in enumerate(self._lines):
            if not _DIGIT.search(line.text):
                continue
            text, end = self._text_at(at), 0
            for found in self._find(text, at):
                before, written, after = text[: found.start], text[found.start : found.end], text[found.end :]
                label, end = text[end : found.start] if end else self._above(at) + before, found.end
                label = self._label_behind(text, after) or label
                if not _is_a_part(before, after):
                    holder = line.holder_of(written)
                    is_own = (before or after) and text_of(holder).strip("()[] ") == written
                    features = present(in_an_element_of_its_own=is_own and not self._layout.is_prose(at))
                    if not features or line.heading is None:  # The rest of a heading is no sentence.
                        features += _line_features(before[-200:], after[:400])
                    date = self._date(at, holder, found.value, features + found.form.split(), label)
                    yield date._replace(text=written)
            if not end and len(text) < SHORT_LINE and (value := self._relative(text, at)):
                before, _, after = _DIGIT.sub("\0", text, 1).partition("\0")
                features = ["relative", *_line_features(before, after.lstrip("0123456789"))]
                yield self._date(at, line.holder, value, features, before)

    def _find(self, text: str, at: int) -> list[Found]:
        if len(text) <= _LONGEST_BYLINE:
            return self._parser.find(text)
        body, skipped = self._layout.text, len(text) - SHORT_LINE // 2
        is_opening = at in body[:2] or at in body[-1:] or self._layout.prose_above[at] == 0
        found = self._parser.find(text[:SHORT_LINE]) if is_opening else []
        last = self._parser.find(text[skipped:]) if at in body[-1:] else []
        return found + [date._replace(start=date.start + skipped, end=date.end + skipped) for date in last]

    def _relative(self, text: str, at: int) -> str | None:
        """The time in a line such as "3 hours ago". That is slow to read, so only above the text."""
        is_apart = at > self._layout.text_start or self._layout.is_aside(self._lines[at].holder)
        return None if is_apart else self._parser.relative(text)

    def _text_at(self, at: int) -> str:
        """A line's text, or the whole date if its day, month and year stand below each other."""
        if len(self._lines[at].text) <= _LONGEST_PART:
            for start, stop in ((at, at + 2), (at, at + 3), (at - 1, at + 2)):
                texts = (line.text for line in self._lines[max(start, 0) : stop])
                parts = list(takewhile(lambda text: len(text) <= _LONGEST_PART, texts))
                text = " ".join(parts)
                is_own = start == at or (parts and not _DIGIT.search(parts[0]))
                found = self._parser.find(text) if is_own and len(parts) > 1 and _YEAR.search(text) else []
                is_whole = any(date.end - date.start == len(text) for date in found)
                if is_whole and not any(map(self._parser.find, parts)):
                    return text
        return self._lines[at].text

    def _label_behind(self, line: str, after: str) -> str:
        """A date's label, if the line has several dates whose labels follow them, as in Japanese."""
        dates = self._parser.find(line) if len(line) <= SHORT_LINE and _UPDATED_BEHIND().search(line) else []
        if len(dates) < 2 or not _UPDATED_BEHIND().match(line, dates[-1].end):
            return ""
        end = len(line) - len(after)
        label = line[end : next((date.start for date in dates if date.start >= end), None)]
        return "" if _label_features(line[: dates[0].start]) else label

    def _above(self, at: int) -> str:
        """The line above, if it may be a label such as "Updated"."""
        line = self._lines[at - 1] if 0 < at <= len(self._lines) else None
        text = line.text if line and line.heading is None else ""
        return f"{text} " if 0 < word_count(text) <= 3 and not _DIGIT.search(text) else ""

    def _date(self, at: int, element: HtmlElement, value: str, features: list[str], label: str) -> ShownDate:
        near = ancestry(element, 1)
        properties = " ".join(map(_properties, near))
        icons = (icon for icon in element[:1] if isinstance(icon.tag, str))
        tooltip = " ".join(box.get("title", "") for box in (*near, *icons))
        link = next((box for box in ancestry(element, 2) if box.tag == "a" and box.get("href")), None)
        leads_away = link is not None and not self._doc.is_own(link)
        is_published = _PUBLICATION.search(properties) or element.get("pubdate") is not None
        labels = _label_features(label)
        called = labels or _label_features(_DIGIT.split(tooltip)[0])
        if "in_a_sentence" in features and word_count(label) > 7:  # It may be about the story's subject.
            called = [name for name in called if name != "called_published"]
        features = [*features, *called, *_of_classes(element, is_labelled=bool(labels))]
        features += present(
            time_element=any(box.tag == "time" for box in near),
            marked_published=is_published,
            marked_modified="Modified" in properties and not is_published,
            links_to_its_page=link is not None and not leads_away,
            within_a_link=leads_away and element is link and word_count(text_of(element)) > 6,
            links_away=leads_away,
        )
        return ShownDate(at, element, value, features)


def _of_classes(element: HtmlElement, *, is_labelled: bool) -> list[str]:
    near, around = class_words(element, 1), class_words(element, 2)
    is_update = UPDATE_CLASS.search(near)
    return [name for name, pattern in _CLASSES.items() if pattern().search(around)] + present(
        hint_of_an_update=is_update and "publish" not in near,
        update_class=_CHANGE_CLASS.search(near),
        only_updated_class=is_update and not _DATE_TOO.search(near) and not is_labelled,
        last_update_class=is_update and re.search(r"last|date updat", near),
    )


def _has_stamp(element: HtmlElement) -> bool:
    """Whether an attribute may give a date, as the tooltip of "3 days ago" does."""
    if not (names := _STAMPS.keys() & element.keys()) or is_inside(element, "head"):
        return False
    if element.tag in ("time", "abbr") or _PUBLICATION.search(_properties(element)):
        return True
    text = (element.text or "").strip()
    may_be_tooltip = not _YEAR.search(text) and _CLASSES["date_class"]().search(class_words(element))
    return 0 < len(text) < SHORT_LINE and bool(may_be_tooltip or names != {"title"})


def _properties(element: HtmlElement) -> str:
    return f"{element.get('itemprop')} {element.get('property')}"


@lru_cache(maxsize=256)
def _label_features(label: str) -> list[str]:
    """What a date is called by its `label`, the text between it and the date before."""
    label = label[-_LABEL_DISTANCE:]
    updated = max((match.end() for match in UPDATED().finditer(label)), default=0)
    is_published = _PUBLISHED().search(label, updated)
    return present(
        called_published=is_published,
        called_updated=updated and not is_published,
        called_today=_TODAY().search(label),
        called_a_comments=_OF_COMMENT().search(label),
        labelled=_LABEL.search(label),
    )


def _line_features(before: str, after: str) -> list[str]:
    """What the rest of a date's line, `before` and `after` it, says of it."""
    others = word_count(re.sub(r"[\W\d]+", " ", f"{before} {after}"))
    if _THIS_STORY().match(before):
        return ["said_of_this_story"]
    if others > 8 and _is_dateline(before, after):
        return ["opens_a_paragraph"]
    if after in (")", "]") and _SIGNED.search(before):
        return ["signs_a_paragraph"]
    is_credit = after == "." and _CREDIT().fullmatch(before)
    return present(
        size("words_beside", others, (1, 3, 7, 15, 30)),
        in_a_sentence=others > 2 and not is_credit and _SENTENCE_END.search(f"{before}2030{after}"[-5:]),
        in_a_byline=is_credit or _BYLINE().search(before) or _BYLINE().match(after.lstrip(" ,")),
        one_of_several_fields=_FIELDS.search(before[-3:]) or _FIELDS.match(after) or _FIELDS.match(after, 1),
        after_a_place=others > 2 and not after and before.endswith(", ") and _PLACE().fullmatch(before),
        beside_copyright="©" in before + after,
    )


def _is_a_part(before: str, after: str) -> bool:
    """Whether a date is in a URL or a file's name, or in a span of days."""
    is_in_name = _ADDRESS_BEFORE.search(before) or _FILE_AFTER.match(after)
    return bool(is_in_name or _SPAN_BEFORE.search(before[-20:]) or _SPAN_AFTER.match(after))


def _is_dateline(before: str, after: str) -> bool:
    """Whether a date opens a paragraph, as in "BERLIN, 10 March 2030 – The council"."""
    if not _PLACE().fullmatch(before):
        return bool(_ONE_NAME().fullmatch(before) and _DASH.match(after))
    if _DASH.match(after) or after.lstrip().startswith((":", "(")):
        return True
    # Without a sign after it, the date may be part of a sentence.
    return after.lstrip('. „“"«»')[:1].isupper() and (after.startswith(". ") or word_count(before) <= 1)
