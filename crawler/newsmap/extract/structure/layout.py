"""The parts of a page as seen from its headline: the story, and what is beside it."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.extract.structure.boilerplate import ancestry, class_words, is_boilerplate
from newsmap.extract.structure.lines import Document, Line
from newsmap.extract.text import weight, word_set

PARAGRAPH = 60  # The weight from which a line is prose and no label.
OPENING = 3  # The byline and the lead picture stand above this paragraph, after a summary and a caption.
WHOLE_PAGE_TAGS = word_set("html body center table tbody")

STORY_WEIGHT = 600  # The weight from which some paragraphs are surely a story.
_TEXT_KEPT = 1500  # No rule needs more of the text.


class Position(NamedTuple):
    steps: int
    """How far up from the headline the first element is that holds both."""
    is_boilerplate: bool
    """Whether the way there leads through boilerplate."""


class Paragraph(NamedTuple):
    block: HtmlElement
    text: str
    weight: int


class Layout:
    """Nothing that holds the headline is boilerplate, whatever its class says."""

    def __init__(self, doc: Document, heading: HtmlElement | None) -> None:
        self.doc, self.heading = doc, heading
        self.ancestors = ancestry(doc.body if heading is None else heading)
        """The headline and all that holds it."""
        self._places = {element: Position(steps, False) for steps, element in enumerate(self.ancestors)}

    def place(self, element: HtmlElement) -> Position:
        path = []
        while (place := self._places.get(element)) is None:
            path.append(element)
            if (parent := element.getparent()) is None:
                return Position(len(self.ancestors) - 1, True)
            element = parent
        for each in reversed(path):
            if not place.is_boilerplate and is_boilerplate(each):
                place = Position(place.steps, True)
            self._places[each] = place
        return place

    def is_own_text(self, line: Line) -> bool:
        return not line.is_link and not self.place(line.holder).is_boilerplate

    def is_in_masthead(self, element: HtmlElement) -> bool:
        """On a page that is all one box, whatever opens it or is well above the headline."""
        if self.heading is None or self.story_box.tag not in WHOLE_PAGE_TAGS:
            return False
        return self.doc.span(element).start <= max(0, self.doc.span(self.heading).start - 2)

    def is_on_top_of_story(self, element: HtmlElement) -> bool:
        """Whether it stands right above the headline, in a box that holds nothing but the story."""
        if self.heading is None or self.outer_box.tag in WHOLE_PAGE_TAGS:
            return False
        is_before = any(each in ancestry(element) for each in self.story_box.itersiblings(preceding=True))
        return is_before and self.doc.span(self.outer_box).start == self.doc.span(self.heading).start

    @cached_property
    def start(self) -> int:
        """The number of the first line after the headline."""
        return 0 if self.heading is None else self.doc.span(self.heading).stop

    @cached_property
    def story_level(self) -> int:
        """The steps up from the headline to the smallest element that also holds the story's text."""
        weights: Counter[int] = Counter()
        for each in self._prose:
            weights[self.place(each.block).steps] += each.weight
        held, enough = 0, min(STORY_WEIGHT, weights.total() / 2)
        for steps, element in enumerate(self.ancestors):
            held += weights[steps]
            is_closed = element.tag in ("article", "main") or (element.tag == "td" and held > 2 * PARAGRAPH)
            if held and (held >= enough or is_closed):
                return steps
        tags = (each.tag for each in self.ancestors)
        return next((at for at, tag in enumerate(tags) if tag in ("article", "main", "body")), 0)

    @property
    def story_box(self) -> HtmlElement:
        """The story's box."""
        return self.ancestors[self.story_level]

    @property
    def outer_box(self) -> HtmlElement:
        """What holds the story's box."""
        return self.ancestors[: self.story_level + 2][-1]

    @cached_property
    def story(self) -> list[Paragraph]:
        return [each for each in self._prose if self.place(each.block).steps <= self.story_level]

    @cached_property
    def text(self) -> str:
        """The start of the story's main run of text, without the boxes and captions between."""
        runs: dict[tuple[object, str], list[str]] = {}
        for block, text, _ in self.story:
            parent = block.getparent()
            box = parent if block.tag == "p" and parent is not None else block
            runs.setdefault((box.tag, class_words(box)), []).append(text)
        return max(map(" ".join, runs.values()), key=len, default="")[:_TEXT_KEPT]

    @property
    def text_length(self) -> int:
        """The weight of the whole story. `story` ends early, so the paragraphs beside its last are added."""
        rest = self.story[-1].block.itersiblings("p") if self.story else ()
        return sum(each.weight for each in self.story) + sum(weight(_prose_of(each)) for each in rest)

    @cached_property
    def _prose(self) -> list[Paragraph]:
        """The running text after the headline. Paragraph tags are quick to find; other markup is not."""
        tagged = self._tagged_prose()
        if sum(each.weight for each in tagged) >= STORY_WEIGHT:
            return tagged
        lines = (each for each in self.doc.lines[self.start :] if _is_sentence(each.text))
        own = filter(self.is_own_text, lines)
        return [Paragraph(each.block, each.text, weight(each.text)) for each in own]

    def _tagged_prose(self) -> list[Paragraph]:
        found, total, has_begun = [], 0, self.heading is None
        for each in self.doc.body.iter("p", str(self.ancestors[0].tag)):
            has_begun |= each is self.heading
            is_later = has_begun and each is not self.heading and each.tag == "p"
            if is_later and not self.place(each).is_boilerplate and (text := _prose_of(each)):
                found.append(Paragraph(each, text, weight(text)))
                if (total := total + len(text)) > _TEXT_KEPT:
                    break
        return found


def _is_sentence(text: str) -> bool:
    return weight(text) >= (PARAGRAPH / 3 if text[-1] in ".!?。" else PARAGRAPH)


def _prose_of(paragraph: HtmlElement) -> str:
    """The text of a `<p>`, unless it is short, mostly a link or has a script in it."""
    text = paragraph.text or ""
    if len(paragraph):
        text = paragraph.text_content()
        linked = sum(len(link.text_content()) for link in paragraph.iter("a"))
        if linked * 2 > len(text) or next(paragraph.iter("script", "style"), None) is not None:
            return ""
    text = " ".join(text.split())
    return text if weight(text) >= PARAGRAPH else ""
