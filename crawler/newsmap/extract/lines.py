"""A page as the lines that a reader sees. Walking the whole tree is slow, so it happens only on demand."""

from functools import cached_property
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from newsmap.extract.text import INLINE_TAGS, SEAM, UNSEEN_TAGS, joined, tidy

_LINE_LIMIT = 5000  # No story starts below this.


class Line(NamedTuple):
    text: str
    block: HtmlElement
    """The innermost element that is not inline."""
    holder: HtmlElement
    """The element with the longest piece of the text."""
    is_link: bool
    """Whether most of the text is in links."""
    link: HtmlElement | None
    """The link with the longest piece of the text."""


class _Piece(NamedTuple):
    text: str
    holder: HtmlElement
    link: HtmlElement | None


class Flow:
    def __init__(self, root: HtmlElement) -> None:
        self.root = root
        body = root.find("body")
        self.body = root if body is None else body
        self._spans: dict[HtmlElement, range] = {}

    def span(self, element: HtmlElement) -> range:
        """The numbers of the lines that `element` has a part in."""
        end = len(self.lines)
        known = (self._spans.get(each) for each in (element, *element.iterancestors()))
        return self._spans.get(element) or next((each for each in known if each is not None), range(end, end))

    @cached_property
    def lines(self) -> list[Line]:
        lines: list[Line] = []
        pieces: list[_Piece] = []
        blocks, starts, link = [self.root], [], None
        # From the root, because libxml2 keeps in the head some tags that make a browser start the body.
        walk = etree.iterwalk(self.root, events=("start", "end", "comment"))
        for event, element in walk:
            tag = element.tag
            is_block = event != "comment" and tag not in INLINE_TAGS and tag not in UNSEEN_TAGS
            if is_block and pieces:
                lines += _joined(pieces, blocks[-1])
                pieces = []
            if event == "start":
                starts.append(len(lines))
                link = element if tag == "a" and element.get("href") else link
                blocks += [element] * is_block
                if tag in UNSEEN_TAGS or len(lines) > _LINE_LIMIT:
                    walk.skip_subtree()
                    continue
                text, holder = element.text, element
            else:
                if event == "end":
                    self._spans[element] = range(starts.pop(), len(lines) + bool(pieces))
                    link = None if tag == "a" else link
                    del blocks[len(blocks) - is_block :]
                text, holder = element.tail, element.getparent()
            if text and holder is not None and (pieces or not text.isspace()):
                pieces.append(_Piece(text, holder, link))
        return lines


def _joined(pieces: list[_Piece], block: HtmlElement) -> list[Line]:
    if len(pieces) == 1:
        [(text, holder, link)] = pieces
        return [Line(text, block, holder, link is not None, link)] if (text := tidy(text)) else []
    sizes = [len(each.text.strip()) for each in pieces]
    longest = pieces[sizes.index(max(sizes))]
    is_link = sum(size for size, each in zip(sizes, pieces, strict=True) if each.link is not None) * 2 > sum(
        sizes
    )
    link = max(pieces, key=lambda each: (each.link is not None, len(each.text.strip()))).link
    text = joined(
        f"{SEAM}{text}{SEAM}" if holder.tag in ("span", "time") else text for text, holder, _ in pieces
    )
    return [Line(text, block, longest.holder, is_link, link)] if text else []
