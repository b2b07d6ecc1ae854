"""The lines around a story, and the dates in them that are the story's own."""

import re
from functools import cached_property
from itertools import islice, takewhile

from lxml.html import HtmlElement

from newsmap.extract.dates import forms, wording
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.dates.wording import Setting, ShownDate
from newsmap.extract.structure.boilerplate import BOX_LEVELS, ancestry, class_words, is_in_site_header
from newsmap.extract.structure.layout import OPENING
from newsmap.extract.structure.lines import Line
from newsmap.extract.structure.teasers import Teasers
from newsmap.extract.text import MAX_ELEMENTS, MAX_ITEMS, SHORT_LINE, is_hidden, text_of
from newsmap.site_model.titles import word_count

_DATA_STAMPS = ("data-datetime", "data-timestamp", "data-time", "data-date", "data-published")
_YEAR = re.compile(r"\d{4}")
UPDATE_CLASS = re.compile("updat|modif|edited")
_OTHER_CLASS = re.compile(
    r"\b(?:today|current ?(?:date|time)|weather|(?:wp|image|photo) (?:caption|credit))\b"
)
_TEASER_CLASS = re.compile("related|recommend|popular|trending|latest|recent|ticker|prev|next|more")
_FOREIGN_CLASS = re.compile(f"[ck]omment|{_TEASER_CLASS.pattern}")

ADJACENT_LINES = 3  # A date this close to the headline or the last paragraph belongs to it, in any box.
NEAR_LINES = 8  # A date further than this above the headline or below the story's box is not the story's.
BYLINE_LINES = 12  # Authors and share buttons may fill this many lines beside a story's date.
DATE_WORDS = 6  # A heading of more words is a headline that mentions a date.
_DATE_PARTS = 3  # The day, the month and the year.
_LONGEST_PART = 14  # The characters of "September 2030".
_LINK_WORDS = 3  # A story's link to itself may add "on Sunday at" to its date.
_LABEL_WORDS = 3  # As in "Last updated on".


class DateContext:
    def __init__(self, teasers: Teasers, parser: DateParser) -> None:
        self.teasers, self.parser = teasers, parser
        self.layout, self.doc = teasers.layout, teasers.layout.doc

    @cached_property
    def headline(self) -> range:
        """The headline's lines. Where none is shown, a place some lines above the story is used."""
        if self.layout.heading is not None:
            return self.doc.span(self.layout.heading)
        start = max(0, self.story[0] - NEAR_LINES) if self.story else 0
        return range(start, start)

    @cached_property
    def story_box(self) -> range:
        return self.doc.span(self.layout.story_box)

    @cached_property
    def story(self) -> list[int]:
        """The story's lines of running text."""
        return [at for at in self._prose if at < self.end]

    @cached_property
    def end(self) -> int:
        """The line at which the readers' comments begin, or the page ends."""
        lines = self.doc.lines
        later = range(self._prose[0], len(lines)) if self._prose else ()
        return next((at for at in later if _opens_comments(lines[at])), len(lines))

    @cached_property
    def byline(self) -> range:
        """The lines from the headline to the end of the opening."""
        start = self.headline.stop
        opening = self.story[:OPENING]
        stop = min(self.story_box.stop, start + MAX_ELEMENTS)
        stop = opening[-1] + (len(opening) < OPENING) if opening else stop
        return range(start, min(max(stop, start + 2), start + MAX_ITEMS, self.end))

    def dates_in(self, at: int, *, is_signature: bool = False) -> list[ShownDate]:
        """The dates in a line that may be the publication's, those for machines first."""
        line = self.doc.lines[at]
        text = self.text_at(at)
        stamped = (
            self.stamped.get(at) or [each for each in (line.holder, line.block) if _has_stamp(each, text)][:1]
        )
        if not stamped and not forms.may_hold_date(text):
            return []
        above = self.label_above(at)
        found = [each for element in stamped for each in self._stamped_date(element, at)]
        if line.block.tag not in ("h1", "h2", "h3") or word_count(line.text) <= DATE_WORDS:
            for mention in wording.mentions(text, above, self.parser):
                holder = line.holder_of(mention.text)
                classes = self.classes(holder)
                shown = wording.as_shown_date(mention, classes, self.parser, is_signature=is_signature)
                found += (
                    [shown]
                    if shown and self.is_own(holder) and not _is_cited(shown, mention.text, holder)
                    else []
                )
        return found if found and not self.teasers.own_line(at) else []

    def text_at(self, at: int) -> str:
        """A line's text, or the whole date if its day, month and year stand below each other from here."""
        lines = self.doc.lines
        if len(lines[at].text) <= _LONGEST_PART:
            texts = (each.text for each in lines[at : at + _DATE_PARTS])
            parts = list(takewhile(lambda text: len(text) <= _LONGEST_PART, texts))
            for count in range(2, len(parts) + 1):
                text = " ".join(parts[:count])
                found = self.parser.find(text) if _YEAR.search(text) else []
                is_whole = any(each.end - each.start == len(text) for each in found)
                if is_whole and not any(map(self.parser.find, parts[:count])):
                    return text
        return lines[at].text

    def stamp(self, element: HtmlElement) -> str | None:
        """The date that an element gives to machines."""
        written = filter(None, map(element.get, ("datetime", "content", *_DATA_STAMPS, "title")))
        return next(filter(None, map(self.parser.value, written)), None)

    def classes(self, element: HtmlElement) -> str:
        """Those of an element and its nearest boxes, unless these are the story's."""
        story_boxes = self.layout.ancestors[1:BOX_LEVELS]
        return " ".join(class_words(each) for each in ancestry(element, 2) if each not in story_boxes)

    def is_marked_update(self, element: HtmlElement) -> bool:
        """By its markup, unless readers are told that it is the publication."""
        own = f"{class_words(element)} {element.get('itemprop', '').lower()}"
        if not UPDATE_CLASS.search(own) or re.search("publish|entry date", own):
            return False
        line = "".join(each.text for each in self.doc.lines[self.doc.span(element).start :][:1])
        is_only_date = not is_hidden(element) and len(self.parser.find(line)) == 1
        return not (is_only_date and wording.says_publication(line) and not forms.UPDATED().search(line))

    def is_own(self, element: HtmlElement) -> bool:
        """Whether an element speaks of this story's publication, and not of an update or another story."""
        if self.is_marked_update(element):
            return False
        if (
            element.tag == "figcaption"
            or self._is_quoted(element)
            or _OTHER_CLASS.search(self.classes(element))
        ):
            return False
        if self._is_under_headline(element) or self._is_at_edge_of_story(element):
            return True
        heading = self.layout.heading
        if is_in_site_header(element) and (heading is None or not is_in_site_header(heading)):
            return False
        # Themes hide the dates that they mark up for machines.
        box = ancestry(element, 1)[-1] if is_hidden(element) else element
        return not self.layout.place(box).is_boilerplate and not self.teasers.contain(element)

    def is_foreign(self, element: HtmlElement, classes: re.Pattern[str] = _FOREIGN_CLASS) -> bool:
        """Whether it is hidden, or in a box of comments or of other stories."""
        boxes = takewhile(lambda each: each not in self.layout.ancestors, ancestry(element))
        return any(classes.search(class_words(each)) or is_hidden(each) for each in boxes)

    @cached_property
    def _prose(self) -> list[int]:
        lines = self.doc.lines
        later = range(max(self.story_box.start, self.layout.start), self.story_box.stop)
        return [at for at in later if wording.is_prose(lines[at].text) and self.layout.is_own_text(lines[at])]

    @cached_property
    def stamped(self) -> dict[int, list[HtmlElement]]:
        found: dict[int, list[HtmlElement]] = {}
        for element in islice(self.doc.root.iter("time", "abbr"), MAX_ITEMS):
            found.setdefault(self.doc.span(element).start, []).append(element)
        return found

    def label_above(self, at: int) -> str:
        """A word such as "Updated" may have a line to itself."""
        text = self.doc.lines[at - 1].text if at and at - 1 not in self.headline else ""
        return text if word_count(text) <= _LABEL_WORDS and not re.search(r"\d", text) else ""

    def label_of(self, element: HtmlElement, at: int) -> str:
        """The words before the date that an element in line `at` shows."""
        text, line = text_of(element), "".join(each.text for each in self.doc.lines[at : at + 1])
        return f"{self.label_above(at)} {line[: max(0, line.find(text))]}" + re.split(r"\d", text)[0]

    def _stamped_date(self, element: HtmlElement, at: int) -> list[ShownDate]:
        text, line, before = text_of(element), self.doc.lines[at], self.label_of(element, at)
        is_in_sentence = text and wording.is_prose(line.text) and len(line.text) > len(text) + SHORT_LINE
        if is_in_sentence or wording.says_update(before) or not (value := self.stamp(element)):
            return []
        setting = Setting.CALLED_PUBLISHED if wording.says_publication(before) else Setting.SET_APART
        return [ShownDate(value, setting, wording.label_in(before))] if self.is_own(element) else []

    def _is_quoted(self, element: HtmlElement) -> bool:
        """Whether it is the link to the source of a quotation, such as an embedded post."""
        box = element.getparent() if element.tag == "a" else None
        quotes = (each for each in (() if box is None else ancestry(box, 1)) if each.tag == "blockquote")
        return any(each not in self.layout.ancestors for each in quotes)

    def _is_under_headline(self, element: HtmlElement) -> bool:
        """Between the headline and the text, a box that passes for a sidebar or a teaser is the byline."""
        start, at = self.headline.stop, self.doc.span(element).start
        stop = self.story[:2][-1] if self.story else start
        if self.layout.heading is None or not start <= at < min(stop, start + BYLINE_LINES):
            return False
        if any(map(self.teasers.is_bold_title, range(start, at + 2))):
            return False
        # Readers' comments never stand right under the headline, but their count does.
        is_first = bool(self.story) and at < min(self.story[0], start + ADJACENT_LINES)
        return not self.is_foreign(element, _TEASER_CLASS if is_first else _FOREIGN_CLASS)

    def _is_at_edge_of_story(self, element: HtmlElement) -> bool:
        """Within a box that holds only the story, a menu above the headline or a footer is the story's."""
        if not self.story or self.layout.heading is None or self.story_box.start == 0:
            return False
        at, top, last = self.doc.span(element).start, self.headline.start, self.story[-1]
        is_near = top - ADJACENT_LINES <= at < top or last < at <= last + ADJACENT_LINES
        is_inside = at in self.story_box and self.story_box.start >= top - NEAR_LINES
        return is_near and is_inside and not self.is_foreign(element) and not self.teasers.contain(element)


def _has_stamp(element: HtmlElement, text: str) -> bool:
    """Whether an attribute may give the date, as the tooltip of "3 days ago" does."""
    is_tooltip = (
        "title" in element.attrib and not _YEAR.search(text) and wording.has_date_class(class_words(element))
    )
    return is_tooltip or not set(element.keys()).isdisjoint(("datetime", *_DATA_STAMPS))


def _is_cited(date: ShownDate, written: str, holder: HtmlElement) -> bool:
    """Whether the date is one of the words of a link, which name another page."""
    if holder.tag != "a" or date.setting is not Setting.AMONG_WORDS:
        return False
    return word_count(text_of(holder).replace(written, " ")) > _LINK_WORDS


def _opens_comments(line: Line) -> bool:
    """A link or a span with the same words is a button in a toolbar."""
    return not line.is_link and line.holder.tag != "span" and wording.says_comments(line.text)
