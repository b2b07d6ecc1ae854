"""The dates that a page shows, judged by where they stand and what they are called."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile

from lxml import etree
from lxml.html import HtmlElement

from newsmap.extract.dates import wording
from newsmap.extract.dates.choice import RELATIVE
from newsmap.extract.dates.spelling import DateReader
from newsmap.extract.dates.wording import Shown
from newsmap.extract.evidence import Candidate
from newsmap.extract.layout import WHOLE_PAGE_TAGS, is_in_site_header, label
from newsmap.extract.phrases import COMMENTS
from newsmap.extract.teasers import Teasers
from newsmap.extract.text import is_hidden, text_of, word_count

_MARKED = etree.XPath(
    "//@itemprop[contains(., 'atePublished')]/.. | //@property[contains(., 'atePublished') or contains(., ':date')]/.."
    " | //@pubdate/.. | (//time | //abbr | //span)[contains(@class, 'published')]"
)
_STAMPED = etree.XPath(
    "//time | //abbr[@title] | //@data-timestamp/.. | //@data-time/.. | //@data-date/.. | //@data-datetime/.."
)
_STAMPS = ("datetime", "content", "data-datetime", "data-timestamp", "data-time", "data-date", "title")
_UPDATE_CLASS = re.compile(r"updat|modif|edited")
_OTHER_CLASS = re.compile(
    r"\b(?:today|current ?(?:date|time)|weather|(?:wp|image|photo|media) (?:caption|credit))\b"
)
_FOREIGN_CLASS = re.compile("comment|related|recommend|popular|trending|latest|recent|ticker|prev|next|more")
_STORY_FOOTER = re.compile(r"(?:entry|post|article) ?(?:date|meta|footer|info)")


class Bylines:
    """Each public method is one rule."""

    def __init__(self, teasers: Teasers, reader: DateReader) -> None:
        self.teasers, self.layout, self.reader = teasers, teasers.layout, reader
        self._flow = teasers.layout.flow

    def marked(self) -> Iterator[Candidate]:
        """Microdata, RDFa and microformats, the nearest to the headline first."""
        head = self._flow.root.find("head")
        elements = [
            each for each in _MARKED(self._flow.root)[:60] if each.getparent() is head or self._is_own(each)
        ]
        values = map(self._value_of, sorted(elements, key=lambda each: self.layout.place(each).steps))
        return (Candidate("marked as published", value) for value in islice(filter(None, values), 1))

    def under_headline(self) -> Iterator[Candidate]:
        yield from self._best("byline", self._byline_lines)
        if self.layout.heading is not None:
            for part in islice(self.layout.heading.iterdescendants("time", "span", "small"), 12):
                if word_count(text_of(part)) <= 5 and (value := self._value_of(part)):
                    yield Candidate("date in the heading", value)

    def over_headline(self) -> Iterator[Candidate]:
        """The masthead's date stands here too, so today counts only within the story's own box."""
        start = self._headline.start
        for at in range(start - 1, max(start - 9, -1), -1):
            if (
                self.layout.place(self._flow.lines[at].holder).steps > self.layout.reach + 1
                and at < start - 3
            ):
                return
            for value, is_called in self._dates_in(at):
                if is_called or not self.reader.is_now(value) or self._is_in_story_box(at):
                    yield Candidate("date above the headline", value)
                    return

    def under_story(self) -> Iterator[Candidate]:
        """A signature within the story's box or, with a label, just after it."""
        frame, end = (
            self._flow.span(self.layout.frame),
            self._story[-1] if self._story else self._headline.stop,
        )
        lines = range(self._byline_lines.stop, min(max(frame.stop, end + 6), self._end))
        closing = (at for at in lines if (at in frame and end - 3 <= at <= end + 12) or self._is_labelled(at))
        return self._best("date under the story", closing, is_signature=True)

    def dateline(self) -> Iterator[Candidate]:
        for at in self._story[:2]:
            if value := wording.dateline(self._flow.lines[at].text, self.reader):
                yield Candidate("dateline", value)

    def elsewhere(self) -> Iterator[Candidate]:
        """The only date that stands by itself in the story's box."""
        frame = self._flow.span(self.layout.frame)
        if self.layout.heading is not None and frame.start > 0:
            lines = range(frame.start, min(frame.stop, self._end, frame.start + 300))
            values = [value for at in lines for value, _ in self._dates_in(at, is_signature=True)]
            if len({value[:10] for value in values}) == 1:
                yield Candidate("only date in the story's box", values[0])

    def relative(self) -> Iterator[Candidate]:
        for at in self._byline_lines[:8]:
            if (value := wording.relative(self._flow.lines[at].text, self.reader)) and self._is_own_line(at):
                yield Candidate(RELATIVE, value)
                return

    @cached_property
    def _headline(self) -> range:
        """The headline's lines. Where none is shown, the place some lines above the story stands in."""
        if self.layout.heading is not None:
            return self._flow.span(self.layout.heading)
        start = max(0, self._story[0] - 6) if self._story else 0
        return range(start, start)

    @cached_property
    def _prose(self) -> list[int]:
        frame, lines = self._flow.span(self.layout.frame), self._flow.lines
        return [
            at
            for at in range(max(frame.start, self.layout.start), frame.stop)
            if wording.is_prose(lines[at].text)
            and not lines[at].is_link
            and not self.layout.place(lines[at].holder).aside
        ]

    @cached_property
    def _end(self) -> int:
        """The line at which the readers' comments begin, or the page ends."""
        lines = self._flow.lines
        later = range(self._prose[0] if self._prose else len(lines), len(lines))
        headings = (at for at in later if len(lines[at].text) < 120 and not lines[at].is_link)
        return next(
            (
                at
                for at in headings
                if COMMENTS.fullmatch(lines[at].text)
                and at > self.layout.start + 1
                and lines[at].holder.tag != "span"
            ),
            len(lines),
        )

    @cached_property
    def _story(self) -> list[int]:
        """The numbers of the story's lines of running text."""
        return [at for at in self._prose if at < self._end]

    @cached_property
    def _byline_lines(self) -> range:
        """From the headline to the third paragraph, since a summary and a caption may precede the byline."""
        start, frame = self._headline.stop, self._flow.span(self.layout.frame)
        stop = (
            self._story[2]
            if len(self._story) > 2
            else min(frame.stop, self._story[-1] + 1 if self._story else frame.stop)
        )
        return range(start, min(max(stop, start + 2), start + 60, self._end))

    def _best(self, rule: str, lines: Iterable[int], *, is_signature: bool = False) -> Iterator[Candidate]:
        """The first date in these lines, or one that is called the publication, in up to two spellings."""
        found = [each for at in lines for each in self._dates_in(at, is_signature=is_signature)]
        values = [each.value for each in found if each.is_called] or [each.value for each in found]
        return (Candidate(rule, value) for value in values[:2] if value[:10] == values[0][:10])

    def _dates_in(self, at: int, *, is_signature: bool = False) -> list[Shown]:
        line = self._flow.lines[at]
        above = self._flow.lines[at - 1].text if at else ""
        above = above if word_count(above[:80]) <= 3 and not re.search(r"\d", above) else ""
        found = []
        for element in self._stamped.get(at, ()):
            shown = text_of(element)
            before = f"{above} {line.text[: max(0, line.text.find(shown))]}{shown[:20]}"
            is_in_sentence = shown and wording.is_prose(line.text) and len(line.text) > len(shown) + 80
            if (
                not (is_in_sentence or wording.says_update(before))
                and self._is_own(element)
                and (value := self._stamp(element))
            ):
                found.append(Shown(value, wording.says_publication(before)))
        if line.block.tag not in ("h1", "h2", "h3") or word_count(line.text) <= 6:
            written = wording.dates_in(
                line.text, above, self._labels(line.holder), self.reader, is_signature=is_signature
            )
            found += written if written and self._is_own(line.holder) else ()
        return found if found and not self.teasers.claim(at) else []

    def _is_in_story_box(self, at: int) -> bool:
        """Whether a line above the headline opens the same box as the story, and that is not the whole page."""
        steps = self.layout.place(self._flow.lines[at].holder).steps
        box = self.layout.spine[max(steps, self.layout.reach)]
        if (
            steps > self.layout.reach + (self.layout.frame.tag not in ("article", "td"))
            or box.tag in WHOLE_PAGE_TAGS
        ):
            return False
        start = self._flow.span(box).start
        return box.tag in ("article", "main") or 0 < start >= self._headline.start - 3

    def _is_labelled(self, at: int) -> bool:
        line = self._flow.lines[at]
        return wording.says_publication(line.text[:250]) or bool(
            _STORY_FOOTER.search(self._labels(line.holder))
        )

    def _labels(self, element: HtmlElement) -> str:
        near = (element, *islice(element.iterancestors(), 2))
        return " ".join(label(each) for each in near if each not in self.layout.spine[1:4])

    @cached_property
    def _stamped(self) -> dict[int, list[HtmlElement]]:
        """The elements with a date for machines, by line."""
        found: dict[int, list[HtmlElement]] = {}
        for element in _STAMPED(self._flow.root)[:300]:
            found.setdefault(self._flow.span(element).start, []).append(element)
        return found

    def _stamp(self, element: HtmlElement) -> str | None:
        return next(filter(None, (self.reader.value(element.get(name, "")) for name in _STAMPS)), None)

    def _value_of(self, element: HtmlElement) -> str | None:
        text = text_of(element)
        return self._stamp(element) or (
            None if len(text) > 80 or wording.says_update(text) else self.reader.value(text)
        )

    def _is_own_line(self, at: int) -> bool:
        return self._is_own(self._flow.lines[at].holder) and not self.teasers.claim(at)

    def _is_own(self, element: HtmlElement) -> bool:
        """Whether an element speaks of this story's publication, and not of an update or another story."""
        own = f"{label(element)} {element.get('itemprop', '').lower()}"
        if _UPDATE_CLASS.search(own) and not re.search("publish|entry date", own):
            return False
        if element.tag == "figcaption" or _OTHER_CLASS.search(self._labels(element)):
            return False
        if is_in_site_header(element) and (
            self.layout.heading is None or not is_in_site_header(self.layout.heading)
        ):
            return False
        return (
            not self.layout.place(element).aside or self._is_beside_headline(element)
        ) and not self.teasers.hold(element)

    def _is_beside_headline(self, element: HtmlElement) -> bool:
        """Between the headline and the text, a box that is called a sidebar or a menu may hold the byline."""
        start = self._headline.stop
        stop = min(self._story[1] if len(self._story) > 1 else start + 3, start + 12)
        if self.layout.heading is None or not start <= self._flow.span(element).start < stop:
            return False
        boxes = takewhile(lambda each: each not in self.layout.spine, (element, *element.iterancestors()))
        return not any(_FOREIGN_CLASS.search(label(each)) or is_hidden(each) for each in boxes)
