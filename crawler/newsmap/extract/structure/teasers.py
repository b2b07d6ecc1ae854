"""The parts of a page that present other pages. Their dates, pictures and text are not the story's."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import groupby, islice, pairwise
from urllib.parse import unquote

from lxml.html import HtmlElement

from newsmap.extract import locales
from newsmap.extract.page import Page
from newsmap.extract.structure.boilerplate import BOX_LEVELS, ancestry, class_words, classes_near
from newsmap.extract.structure.layout import PARAGRAPH, Layout
from newsmap.extract.structure.lines import Line
from newsmap.extract.text import HEADINGS, MAX_ELEMENTS, SHORT_LINE, SMALL_BOX, text_of, weight
from newsmap.site_model.titles import word_count

_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif)(?:\?|$)|attachment", re.I)
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d[./]\d\d?[./]\d\d")
_BYLINE_CLASS = re.compile(r"byline|\bmeta|author|posted|share|social")
_NO_STORY = locales.words(
    r"\b(?:author|{author_classes}|tags?|categor\w+|profile|staff|people|mailto|share\w*)\b"
)
_ARROWS = " .…»›>)]"

_MAX_TITLES = 50  # This many titles make a listing, whatever follows.
LIST_ITEMS = 3  # This many teasers or links make a list.
_TITLE_WEIGHT = 25  # A shorter link is rather an item of a menu.
_LINK_WEIGHT = 35  # A shorter link makes its box a teaser only if it is bold or a heading.
_LONGEST_TEASER = 700  # A box with more text is a part of the story.
_DATE_DIGITS = 6  # A link with this many digits is the story's date, and no title.
_READ_MORE_WORDS = 4  # A longer link at the end of a paragraph is a part of the sentence.


class Teasers:
    def __init__(self, layout: Layout, page: Page) -> None:
        self.layout, self._page, self._doc = layout, page, layout.doc
        self._boxes: dict[HtmlElement, bool] = {}

    def contain(self, element: HtmlElement) -> bool:
        """Whether `element` is in a small box that presents another page."""
        for box in ancestry(element, BOX_LEVELS):
            if box in self.layout.ancestors:
                break
            if box not in self._boxes:
                self._boxes[box] = self._is_teaser(box)
            if self._boxes[box]:
                return True
        return False

    def own_line(self, at: int) -> bool:
        """Whether a line is a teaser's title, or stands right under one."""
        if self.is_bold_title(at - 1):
            return True
        return self._is_title(at) and (_is_set_off(self._doc.lines[at].link) or self._is_in_series(at))

    def is_bold_title(self, at: int) -> bool:
        return self._is_title(at) and self._doc.lines[at].is_link and _is_set_off(self._doc.lines[at].link)

    @cached_property
    def titles(self) -> list[int]:
        """The lines after the headline that are titles of other pages."""
        later = range(self.layout.start, len(self._doc.lines))
        return list(islice(filter(self._is_title, later), _MAX_TITLES))

    @cached_property
    def own_prose(self) -> dict[int, int]:
        """The weight of each line of running text that is not the summary under a title."""
        found, titles, is_summary = {}, set(self.titles), False
        end = self.titles[-1] if len(titles) == _MAX_TITLES else None
        for at, line in enumerate(self._doc.lines[self.layout.start : end], self.layout.start):
            size = weight(line.text)
            if at in titles:
                is_summary = line.is_link or size < PARAGRAPH
            elif size >= PARAGRAPH and self.layout.is_own_text(line):
                found[at], is_summary = 0 if is_summary else size, False
        return found

    @cached_property
    def have_all_dates(self) -> bool:
        """Whether the page starts with summaries that end in the same "Read more", each with one date."""
        later = self._doc.lines[self.layout.start : self.layout.start + MAX_ELEMENTS]
        lines = [each for each in later if not self.layout.place(each.holder).is_boilerplate]
        endings: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for at, (above, line) in enumerate(pairwise(lines), 1):
            if line.link is not None and (words := _ending(line, above)) and self._leads_away(line.link):
                endings[words].setdefault(line.link.get("href", ""), at)
        ends = list(max(endings.values(), key=len, default={}).values())
        dated = [at for at, line in enumerate(lines) if _is_dated(line, SHORT_LINE)]
        counts = [sum(start < at <= end for at in dated) for start, end in pairwise([-1, *ends[:LIST_ITEMS]])]
        return len(counts) >= 2 and set(counts) == {1}

    def _is_title(self, at: int) -> bool:
        lines = self._doc.lines
        if not self.layout.start <= at < len(lines) or (link := lines[at].link) is None:
            return False
        if self.layout.place(lines[at].holder).is_boilerplate:
            return False
        is_like_one = _looks_like_title(lines[at], link, lines[at + 1 : at + 2]) or self._is_in_series(at)
        return is_like_one and self._leads_away(link)

    def _is_in_series(self, at: int) -> bool:
        """Whether a line is one of several in a row that each have a link and a date."""
        lines = self._doc.lines[max(self.layout.start, at + 1 - LIST_ITEMS) : at + LIST_ITEMS]
        alike = [each.link is not None and _is_dated(each, 2 * SHORT_LINE) for each in lines]
        return any(is_alike and len(list(run)) >= LIST_ITEMS for is_alike, run in groupby(alike))

    def _is_teaser(self, box: HtmlElement) -> bool:
        if box.tag == "a":
            has_content = box.find(".//img") is not None or weight(text_of(box)) > PARAGRAPH
            return has_content and self._leads_away(box)
        links = list(islice(box.iter("a"), SMALL_BOX + 1))
        if max(len(links), len(box)) > SMALL_BOX or _BYLINE_CLASS.search(class_words(box)):
            return False
        has_title = any(_is_title_link(each) and self._leads_away(each) for each in links)
        return has_title and len(text_of(box)) < _LONGEST_TEASER

    def _leads_away(self, link: HtmlElement) -> bool:
        href = link.get("href", "#").strip()
        if href.startswith("#") or _NO_STORY().search(marks := f"{href} {link.get('rel')}"):
            return False
        if _PICTURE.search(href) or _PICTURE.search(marks):
            return False
        target = self._page.link(href)
        return target is not None and _bare(target) != _bare(self._page.url)


def _is_dated(line: Line, longest: int) -> bool:
    return len(line.text) < longest and bool(_DATE.search(line.text))


def _bare(url: str) -> str:
    return unquote(url).partition("//")[2].removeprefix("www.").rstrip("/")


def _is_set_off(link: HtmlElement | None) -> bool:
    """Whether a link is a heading, or bold."""
    around = () if link is None else (*ancestry(link, 2), *link[:1])
    return any(each.tag in HEADINGS or each.tag == "b" for each in around)


def _is_title_link(link: HtmlElement) -> bool:
    text = text_of(link)
    if _NO_STORY().search(classes_near(link, 1)) or sum(map(str.isdigit, text)) >= _DATE_DIGITS:
        return False
    return word_count(text) >= 2 if _is_set_off(link) else weight(text) >= _LINK_WEIGHT


def _looks_like_title(line: Line, link: HtmlElement, following: list[Line]) -> bool:
    """A short link is a title only above a summary or a date. Otherwise it is an item of a menu."""
    text = line.text if line.is_link else text_of(link)
    if (
        text.endswith((":", "："))
        or not line.text.startswith(text)
        or (rest := line.text[len(text) :].lstrip())[:1].islower()
    ):
        return False
    if line.block.tag in HEADINGS or weight(text) >= _TITLE_WEIGHT:
        return True
    after = [rest, *(each.text for each in following if not each.is_link)]
    has_more = any(weight(each) >= PARAGRAPH / 2 or _DATE.search(each) for each in after)
    return has_more and word_count(text) >= 2


def _ending(line: Line, above: Line) -> str:
    """The few linked words that close a paragraph, within it or on the line below."""
    if line.link is None or weight((above if line.is_link else line).text) < PARAGRAPH:
        return ""
    words = text_of(line.link).rstrip(_ARROWS)
    is_last = line.text.rstrip(_ARROWS).endswith(words)
    return words if is_last and word_count(words) <= _READ_MORE_WORDS else ""
