"""The parts of a page as seen from its headline: the story, and the furniture around it."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.extract.lines import Flow
from newsmap.extract.text import UNSEEN_TAGS, is_hidden, weight

PARAGRAPH = 60  # The weight from which a line is prose and no label.

WHOLE_PAGE_TAGS = frozenset({"html", "body", "center", "table", "tbody"})

_FURNITURE_TAGS = UNSEEN_TAGS | {"nav", "aside", "dialog"}
_FURNITURE_ROLES = frozenset({"navigation", "complementary", "contentinfo", "dialog", "alertdialog"})
_FURNITURE = re.compile(
    r"""\b(?:comments?|comment(?:list|s?area)|kommentare?|comentarios|commentaires|respond|disqus|sidebar\w*
    |related\w*|recommend\w*|popular|trending|most\ (?:read|viewed|popular)|(?:read|see)\ (?:also|next)
    |more\ (?:stories|news|articles)|(?:latest|recent)\ (?:news|posts?|stories|articles)|nav|navi|navigation
    |navbar|menu|ticker|promo|newsletter|cookies?|consent|modal|popup|outbrain|taboola|advert\w*|ads?
    |author\ bio|widget\ area|prev|previous|next)\b""",
    re.X,
)
_FOOTER = re.compile(r"(?<!entry )(?<!post )(?<!article )(?<!story )\bfooter\b")
# Classes that describe the whole page or the story's topics, and not the element that carries them.
_STATES = re.compile(
    r"(?<!\S)(?:tag|category|author-(?!b))\S*|\S*(?<![a-z])(?:has|with|no|without)[-_]\S*|\S*[:\[]\S*"
)
_SITE_HEADER = re.compile(r"\s*(?:(?:site header|header|masthead|banner)\s*)+")
_WORD_BREAK = re.compile(r"[-_\d]+|(?<=[a-z])(?=[A-Z])")


def label(element: HtmlElement) -> str:
    """The words of an element's class and id, in lower case."""
    return _words(element.get("class", "")[:400], element.get("id", "")[:100])


@lru_cache(maxsize=4096)
def _words(classes: str, identifier: str) -> str:
    return _WORD_BREAK.sub(" ", _STATES.sub("", f"{classes} {identifier}")).lower()


@lru_cache(maxsize=4096)
def _names_furniture(words: str) -> bool:
    return bool(_FURNITURE.search(words) or _FOOTER.search(words))


def is_furniture(element: HtmlElement) -> bool:
    """Whether this one element is marked as navigation, comments, a sidebar or the like."""
    tag = element.tag
    if tag in _FURNITURE_TAGS or (tag == "footer" and next(element.iterancestors("article"), None) is None):
        return True
    return element.get("role") in _FURNITURE_ROLES or _names_furniture(label(element)) or is_hidden(element)


def is_near_furniture(element: HtmlElement) -> bool:
    """Before the headline is known, only the nearest classes count. Outer ones describe the whole layout."""
    near = [
        each for each in (element, *islice(element.iterancestors(), 3)) if each.tag not in ("body", "html")
    ]
    if any(is_furniture(each) or "breadcrumb" in label(each) for each in near):
        return True
    return next(element.iterancestors("nav", "aside", "footer"), None) is not None


def is_in_site_header(element: HtmlElement) -> bool:
    """Whether `element` is in the band across the top of every page, as against a story's own header."""
    if next(element.iterancestors("article", "main"), None) is not None:
        return False
    for each in islice(element.iterancestors(), 4):
        if each.get("role") == "banner" or _SITE_HEADER.fullmatch(label(each)):
            return True
        if each.tag == "header" and (
            each.find(".//nav") is not None or each.getparent() is each.getroottree().find("body")
        ):
            return True
    return False


class Place(NamedTuple):
    steps: int
    """How far up from the headline the first element is that holds both."""
    aside: bool
    """Whether the way there leads through furniture."""


class Paragraph(NamedTuple):
    block: HtmlElement
    text: str
    weight: int


class Layout:
    """Nothing that holds the headline is furniture, whatever its class says."""

    def __init__(self, flow: Flow, heading: HtmlElement | None) -> None:
        self.flow, self.heading = flow, heading
        start = flow.body if heading is None else heading
        self.spine = [start, *start.iterancestors()]
        self._places = {element: Place(steps, False) for steps, element in enumerate(self.spine)}

    def place(self, element: HtmlElement) -> Place:
        path = []
        while (place := self._places.get(element)) is None:
            path.append(element)
            if (parent := element.getparent()) is None:
                return Place(len(self.spine) - 1, True)
            element = parent
        for each in reversed(path):
            if not place.aside and is_furniture(each):
                place = Place(place.steps, True)
            self._places[each] = place
        return place

    @cached_property
    def start(self) -> int:
        """The number of the first line after the headline."""
        return 0 if self.heading is None else self.flow.span(self.heading).stop

    @cached_property
    def _prose(self) -> list[Paragraph]:
        """The running text after the headline. Paragraph tags are quick to find; other markup is not."""
        tagged = self._tagged_prose()
        if sum(each.weight for each in tagged) >= 600:
            return tagged
        return [
            Paragraph(line.block, line.text, size)
            for line in self.flow.lines[self.start :]
            if (size := weight(line.text)) >= PARAGRAPH / 3
            and (size >= PARAGRAPH or line.text[-1] in ".!?。")
            and not line.is_link
            and not self.place(line.holder).aside
        ]

    def _tagged_prose(self) -> list[Paragraph]:
        found, started, total = [], self.heading is None, 0
        for each in self.flow.body.iter("p", "p" if self.heading is None else self.heading.tag):
            if each is self.heading:
                started = True
            elif started and each.tag == "p" and not self.place(each).aside and (text := _own_prose(each)):
                found.append(Paragraph(each, text, weight(text)))
                if (total := total + len(text)) > 1800:  # Enough for every purpose.
                    break
        return found

    @cached_property
    def reach(self) -> int:
        """The steps up from the headline to the smallest element that also holds the story's text."""
        weights: Counter[int] = Counter()
        for each in self._prose:
            weights[self.place(each.block).steps] += each.weight
        held, enough = 0, min(600, weights.total() / 2)
        for steps, element in enumerate(self.spine):
            held += weights[steps]
            if held and (
                held >= enough or element.tag in ("article", "main") or (element.tag == "td" and held > 150)
            ):
                return steps
        closed = (steps for steps, each in enumerate(self.spine) if each.tag in ("article", "main", "body"))
        return next(closed, 0)

    @property
    def frame(self) -> HtmlElement:
        return self.spine[self.reach]

    @cached_property
    def story(self) -> list[Paragraph]:
        return [each for each in self._prose if self.place(each.block).steps <= self.reach]

    @cached_property
    def text(self) -> str:
        """The start of the story's main run of text, without the boxes and captions between."""
        weights: Counter[tuple[object, str]] = Counter()
        for each in self.story:
            weights[_kind(each.block)] += each.weight
        main = max(weights, key=weights.__getitem__, default=None)
        return " ".join(each.text for each in self.story if _kind(each.block) == main)[:1500]

    def is_in_masthead(self, element: HtmlElement) -> bool:
        """On a page that is all one box, whatever is well above the headline."""
        if self.heading is None or self.frame.tag not in WHOLE_PAGE_TAGS:
            return False
        top, own = self.flow.span(self.heading).start, self.flow.span(element).start
        return own <= (top - 2 if top > 1 else top) and own < self.start


def _own_prose(paragraph: HtmlElement) -> str:
    """The text of a `<p>`, unless it is short, mostly a link, or more than one line."""
    if not len(paragraph):
        text = paragraph.text or ""
    elif next(paragraph.iter("script", "style"), None) is not None:
        return ""
    else:
        text = paragraph.text_content()
        if sum(len(link.text_content()) for link in paragraph.iter("a")) * 2 > len(text):
            return ""
    text = " ".join(text.split())
    return text if weight(text) >= PARAGRAPH else ""


def _kind(block: HtmlElement) -> tuple[object, str]:
    parent = block.getparent() if block.tag == "p" else block
    return (block.tag, "") if parent is None else (parent.tag, label(parent))
