"""The parts of a page that present other pages. Their dates, pictures and text are not the story's."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import islice, pairwise

from lxml.html import HtmlElement

from newsmap.extract.layout import PARAGRAPH, Layout, label
from newsmap.extract.lines import Line
from newsmap.extract.page import Page
from newsmap.extract.text import weight, word_count
from newsmap_pipelines.urls import absolute

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif)(?:\?|$)|attachment", re.I)
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d[./]\d\d?[./]\d\d")
_BYLINE_CLASS = re.compile(r"byline|\bmeta|author|posted|share|social")
_NO_TITLE = re.compile(r"\b(?:author|autor|tags?|categor\w+|profile|staff|people|mailto|share\w*)\b", re.I)


class Teasers:
    def __init__(self, layout: Layout, page: Page) -> None:
        self.layout, self.page = layout, page
        self._boxes: dict[HtmlElement, bool] = {}

    def hold(self, element: HtmlElement) -> bool:
        """Whether `element` is in a small box that presents another page."""
        for box in (element, *islice(element.iterancestors(), 4)):
            if box in self.layout.spine:
                break
            if box not in self._boxes:
                self._boxes[box] = self._is_teaser(box)
            if self._boxes[box]:
                return True
        return False

    def claim(self, at: int) -> bool:
        """Whether a line is a teaser's title, or stands right under one."""
        lines = self.layout.flow.lines
        is_under = at - 1 in self._title_set and lines[at - 1].is_link and _is_set_off(lines[at - 1].link)
        return is_under or (at in self._title_set and (_is_set_off(lines[at].link) or self._is_in_series(at)))

    @cached_property
    def titles(self) -> list[int]:
        """The lines after the headline, outside the furniture, that are titles of other pages."""
        lines, start = self.layout.flow.lines, self.layout.start
        return [
            at
            for at, line in enumerate(lines[start:], start)
            if line.link is not None
            and not self.layout.place(line.holder).aside
            and (_looks_like_title(line, line.link, lines[at + 1 : at + 2]) or self._is_in_series(at))
            and self._leads_away(line.link)
        ]

    @cached_property
    def _title_set(self) -> set[int]:
        return set(self.titles)

    def _is_in_series(self, at: int) -> bool:
        """Whether a line is one of three in a row that each have a link and a date."""
        lines = self.layout.flow.lines[max(self.layout.start, at - 2) : at + 3]
        alike = (
            "x" if line.link is not None and len(line.text) < 200 and _DATE.search(line.text) else " "
            for line in lines
        )
        return "xxx" in "".join(alike)

    @cached_property
    def date_them_all(self) -> bool:
        """Whether the page is summaries that end in the same "Read more", with a date for each and no other."""
        lines = [
            line
            for line in self.layout.flow.lines[self.layout.start :]
            if not self.layout.place(line.holder).aside
        ]
        endings: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for at, (before, line) in enumerate(pairwise(lines), 1):
            text = "" if line.link is None else " ".join(line.link.text_content().split())
            if (
                line.link is not None
                and 0 < word_count(text) <= 4
                and line.text.rstrip(" .»>)]").endswith(text.rstrip(" .»>)]"))
            ):
                if weight((before if line.is_link else line).text) >= PARAGRAPH and self._leads_away(
                    line.link
                ):
                    endings[text].setdefault(line.link.get("href", ""), at)
        ends = list(max(endings.values(), key=len, default={}).values())
        dated = [at for at, line in enumerate(lines) if len(line.text) < 100 and _DATE.search(line.text)]
        return len(ends) >= 2 and all(
            sum(start < at <= end for at in dated) == 1 for start, end in pairwise([-1, *ends[:3]])
        )

    @cached_property
    def own_prose(self) -> dict[int, int]:
        """The weight of each line of running text that is not the summary under a title."""
        found, is_summary = {}, False
        for at, line in enumerate(self.layout.flow.lines[self.layout.start :], self.layout.start):
            if at in self._title_set:
                is_summary = line.is_link or weight(line.text) < PARAGRAPH
            elif (
                weight(line.text) >= PARAGRAPH
                and not line.is_link
                and not self.layout.place(line.holder).aside
            ):
                found[at], is_summary = 0 if is_summary else weight(line.text), False
        return found

    def _is_teaser(self, box: HtmlElement) -> bool:
        if box.tag == "a":
            return (box.find(".//img") is not None or weight(box.text_content()) > 60) and self._leads_away(
                box
            )
        if (
            len(box) > 12
            or _BYLINE_CLASS.search(label(box))
            or len(links := list(islice(box.iter("a"), 9))) > 8
        ):
            return False
        has_title = any(_is_title_link(each) and self._leads_away(each) for each in links)
        return has_title and len(" ".join(box.text_content().split())) < 700

    def _leads_away(self, link: HtmlElement) -> bool:
        href = link.get("href", "#").strip()
        if href.startswith("#") or _PICTURE.search(href) or _NO_TITLE.search(f"{href} {link.get('rel')}"):
            return False
        target = absolute(href, self.page.base_url)
        return target is not None and _bare(target) != _bare(self.page.url)


def _bare(url: str) -> str:
    return url.partition("//")[2].removeprefix("www.").rstrip("/")


def _is_set_off(link: HtmlElement | None) -> bool:
    """Whether a link is a heading, or bold."""
    around = () if link is None else (*islice(link.iterancestors(), 2), *link[:1])
    return any(each.tag in _HEADINGS or each.tag == "b" for each in around)


def _is_title_link(link: HtmlElement) -> bool:
    text = " ".join(link.text_content().split())
    if (
        _NO_TITLE.search(" ".join(map(label, (link, *islice(link.iterancestors(), 1)))))
        or len(re.findall(r"\d", text)) >= 6
    ):
        return False
    return word_count(text) >= 2 if _is_set_off(link) else weight(text) >= 35


def _looks_like_title(line: Line, link: HtmlElement, following: list[Line]) -> bool:
    """A short link is a title only above a summary or a date. Otherwise it is an item of a menu."""
    text = line.text if line.is_link else " ".join(link.text_content().split())
    if not line.text.startswith(text) or (rest := line.text[len(text) :].lstrip())[:1].islower():
        return False
    if line.block.tag in _HEADINGS or weight(text) >= 25:
        return True
    after = [rest, *(each.text for each in following if not each.is_link)]
    return word_count(text) >= 2 and any(weight(each) >= 30 or _DATE.search(each) for each in after)
