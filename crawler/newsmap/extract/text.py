"""Text as a reader sees it."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from newsmap.evidence.features import word_set

SPAN_EDGE = "\0"  # Where a span starts or ends. No page holds this character once it is parsed.
UNSEEN_TAGS = word_set("script style noscript template svg title select textarea button iframe object rt rp")
HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
INLINE_TAGS = word_set(
    """a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q rb ruby s
    samp small span strike strong sub sup time tt u var wbr"""
)

# Safety limits. Real pages stay below them, and a broken page cannot make a rule slow or the state large.
MAX_VALUE = 8000  # Characters of one attribute or piece of text.
MAX_LINE = 400  # Characters of a title, a class list or a date's value.
MAX_ELEMENTS = 100  # Elements that a rule looks into.
MAX_ITEMS = 400  # Things that a rule only steps through.
MAX_PLACES = 12  # Headings, dates or teasers kept with their place on the page.
MAX_CANDIDATES = 5  # Values kept for a field.

SHORT_LINE = 100  # A line of fewer characters may be a label or a date, and not running text.
SMALL_BOX = 12  # A heading or a teaser has at most this many parts.
_DENSE_WEIGHT = 3  # A Chinese, Japanese or Korean character says as much as three letters.

_UNWRITABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff\ufffe\uffff]"
)
_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
DIRECTION_MARKS = re.compile(rf"(?<![\d{_MARKS}])[{_MARKS}]+|[{_MARKS}]+(?![\d{_MARKS}])")
"""Those that programs put inside dates, but not those that keep two numbers apart."""
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_FORMATTING = re.compile(
    r"</?(?:em|i|b|u|strong|span|su[bp]|cite|p|a|font)(?:\s[^<>]*)?>|<!\[CDATA\[|\]\]>", re.I
)
_BREAK = re.compile(r"<br\s*/?>", re.I)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_SPOKEN_ONLY = re.compile(r"sr-only|screen-?reader|visually-?_?hidden|a11y-hidden|offscreen", re.I)
_NOTICE = re.compile(r"java ?script|\bjs\b|browser", re.I)  # Nearly every language asks for it by name.
_DENSE = re.compile(".{0,11}[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def tidy(text: str) -> str:
    """`text` on one line, without invisible characters or those that XML forbids."""
    return " ".join((text if text.isprintable() else _UNWRITABLE.sub("", text)).split())


def unescaped(text: str) -> str:
    """A metadata value without the entities and tags that templates leave in it."""
    for _ in range(2 if "&" in text else 0):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return tidy(_FORMATTING.sub("", _BREAK.sub(" ", text)) if "<" in text else text)


def is_hidden(element: HtmlElement) -> bool:
    style = element.get("style")
    return element.get("hidden") is not None or bool(style and _HIDDEN_STYLE.search(style))


def shows_no_text(element: HtmlElement) -> bool:
    """Whether readers see none of it. Three of the unseen tags may hold content, or lack their end tag."""
    if element.tag not in ("noscript", "object", "button"):
        return element.tag in UNSEEN_TAGS
    if next(element.iter("article", "main"), None) is not None:
        return False
    text = " ".join("".join(islice(element.itertext(), MAX_ITEMS)).split())
    is_content = element.tag == "noscript" or next(element.iter("h1"), None) is not None
    return weight(text) < MAX_LINE and not (is_content and text and not _NOTICE.search(text))


def text_of(element: HtmlElement) -> str:
    """What a small element shows."""
    if len(element):
        return joined(islice(_pieces(element), MAX_ITEMS))
    return tidy((element.text or "")[:MAX_VALUE])


def joined(pieces: Iterable[str]) -> str:
    """One text. A `SPAN_EDGE` before a capital, a digit or a quote is a space, as style sheets make it."""
    first, *others = "".join(pieces).split(SPAN_EDGE)
    spaced, last = [first], first[-1:]
    for part in filter(None, others):
        starts_anew = part[0].isupper() or part[0].isdigit() or part[0] in "„«“"
        is_acronym = last.isupper() and part[0].isupper()
        is_apart = starts_anew and (last.isalnum() or last in ":.!?") and not is_acronym
        spaced.append(f" {part}" if is_apart else part)
        last = part[-1]
    return tidy("".join(spaced))


def _pieces(element: HtmlElement) -> Iterator[str]:
    walk = etree.iterwalk(element, events=("start", "end", "comment"))
    for event, node in walk:
        if event != "comment" and node.tag not in INLINE_TAGS and node.tag not in UNSEEN_TAGS:
            yield " "
        elif node.tag in ("span", "time", "small"):
            yield SPAN_EDGE
        if event != "start":
            yield "" if node is element else (node.tail or "")[:MAX_VALUE]
        elif node is not element and _is_unseen(node):
            walk.skip_subtree()
        else:
            yield (node.text or "")[:MAX_VALUE]


def _is_unseen(element: HtmlElement) -> bool:
    """Whether it is hidden, or only for screen readers. Their colon after a kicker is worth keeping."""
    is_spoken = _SPOKEN_ONLY.search(element.get("class", "")) and (element.text or "").strip() != ":"
    return shows_no_text(element) or is_hidden(element) or bool(is_spoken)


def weight(text: str) -> int:
    """The length of `text` in letters, or in what is worth a letter."""
    return len(text) * _DENSE_WEIGHT if _DENSE.match(text) else len(text)
