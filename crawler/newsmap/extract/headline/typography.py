"""Finding a headline by its looks, on pages that mark none up."""

import re
from collections import Counter

from lxml.html import HtmlElement

from newsmap.extract import locales
from newsmap.extract.structure.boilerplate import NEAR_LEVELS, ancestry, classes_near, is_near_boilerplate
from newsmap.extract.structure.layout import PARAGRAPH
from newsmap.extract.structure.lines import Line
from newsmap.extract.text import weight
from newsmap.site_model.titles import word_count

TITLE_CLASS = re.compile(
    r"head ?line|\b(?:entry|post|article|story|news|content|node) ?(?:title|heading|head)\b"
)

_TITLE_WORD = locales.words("title|head|{title_classes}")
_NO_HEADLINE = locales.words(r"^(?i:{by}) [A-Z]\w+ [A-Z]|©|\d\D{1,12}(?:19|20)\d\d\W*$", re.NOFLAG)
_FONT_SIZE = re.compile(r"font-size\s*:\s*(\d+(?:\.\d+)?)\s*(p[xt]|r?em|%)", re.I)
_BODY_PIXELS = 16
_UNIT_PIXELS = {"px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "%": 0.16}
_TAG_PIXELS = {"h1": 32, "h2": 24, "h3": 19, "h4": 17, "big": 19}
_FONT_PIXELS = (10, 13, 16, 18, 24, 32, 48)

_LINES_ABOVE = 12  # A headline is no further above its text.
_SENTENCE_WORDS = 3  # A line of more words that ends in a full stop is running text.
# A line's score is its size in pixels, changed by these.
_LARGEST_SIZE = 28  # Larger type is no better, since the masthead has the largest.
_SMALL_PRINT = 10  # Type of this size gains nothing from being bold.
_STRONG_SIGN = 10  # A headline's class counts for a line. A single word, or a menu below it, counts against.
_WEAK_SIGN = 3  # A class such as "title" counts for it. Each box between it and the text counts against.


def prominent_lines(lines: list[Line]) -> list[Line]:
    """The lines that stand out above the main text, by their size and their nearness to it."""
    start = start_of_text(lines)
    if start is None:
        return []
    box = lines[start].block
    steps = {element: number for number, element in enumerate(ancestry(box))}
    scored = []
    for at in range(max(0, start - _LINES_ABOVE), start + 1):
        line = lines[at]
        if (size := prominence(line.holder)) > _BODY_PIXELS and not _NO_HEADLINE().search(line.text):
            shared = next(steps[each] for each in ancestry(line.holder) if each in steps)
            is_beyond_menu = sum(each.is_link for each in lines[at + 1 : start]) >= 2
            is_label = word_count(line.text) < 2
            penalty = _WEAK_SIGN * shared + _STRONG_SIGN * (is_beyond_menu + is_label)
            scored.append((min(size, _LARGEST_SIZE) - penalty, line))
    return [line for _, line in sorted(scored, key=lambda each: -each[0])]


def prominence(element: HtmlElement) -> float:
    """About the size of an element's type in pixels, and a little more for bold or a title's class."""
    chain = ancestry(element, NEAR_LEVELS)
    is_bold = any(each.tag in ("b", "strong", "th") or "bold" in each.get("style", "") for each in chain)
    size = next(filter(None, map(_own_size, chain)), _BODY_PIXELS)
    words = classes_near(element, 1)
    by_class = _STRONG_SIGN if TITLE_CLASS.search(words) else _WEAK_SIGN if _TITLE_WORD().search(words) else 0
    return (max(size, _BODY_PIXELS - 1) + 2 if is_bold and size > _SMALL_PRINT else size) + by_class


def _own_size(element: HtmlElement) -> float | None:
    if styled := _FONT_SIZE.search(element.get("style", "")):
        return float(styled[1]) * _UNIT_PIXELS[styled[2].lower()]
    if element.tag == "font" and (size := re.match(r"\s*([+-]?)([0-7])", element.get("size", ""))):
        return _FONT_PIXELS[min(max(int(size[0]) + 3 * bool(size[1]), 1), 7) - 1]
    return _TAG_PIXELS.get(str(element.tag))


def start_of_text(lines: list[Line]) -> int | None:
    """The first line of prose in the box that has the most of it."""
    weights: Counter[HtmlElement | None] = Counter()
    starts: dict[HtmlElement | None, int] = {}
    for at, line in enumerate(lines):
        is_sentence = line.text[-1] == "." and word_count(line.text) > _SENTENCE_WORDS
        is_prose = is_sentence or weight(line.text) >= PARAGRAPH
        if is_prose and not line.is_link and "©" not in line.text and not is_near_boilerplate(line.holder):
            box = line.block.getparent() if line.block.tag == "p" else line.block
            weights[box] += weight(line.text)
            starts.setdefault(box, at)
    return starts[weights.most_common(1)[0][0]] if weights else None
