"""The lines of a page that may be its headline."""

from collections.abc import Container, Iterator
from itertools import groupby, islice

from lxml.html import HtmlElement

from newsmap.extract.dates import wording
from newsmap.extract.headline.headings import LONGEST_HEADLINE, Heading, Headings
from newsmap.extract.headline.typography import prominent_lines
from newsmap.extract.outline.links import heading_of
from newsmap.extract.outline.slots import Numbering, name_of, slot_of
from newsmap.extract.structure.boilerplate import ancestry, class_words, is_inside
from newsmap.extract.structure.lines import Line, Piece
from newsmap.extract.text import MAX_ELEMENTS, MAX_ITEMS, text_of, tidy
from newsmap.site_model.outline import ShownText
from newsmap.site_model.titles import key, word_count

_KEPT = 10
_KEPT_IF_CONFIRMED = 3  # Where metadata names the same headline, the others hardly matter.
_PROMINENT = 2
_HEADINGS_READ = 25
_LINES_ABOVE = 20  # Bylines and share buttons may fill so many lines between a headline and its text.


def shown_texts(
    headings: Headings, chosen: Heading | None, text_start: int | None, dated: Container[int]
) -> tuple[ShownText, ...]:
    """The one that the page's own rules have chosen, and then the others by how likely they are."""
    doc, title = headings.doc, key(headings.metadata.title)
    chosen_at = doc.span(chosen.element).start if chosen else 0
    is_confirmed = chosen is not None and headings.is_described and key(chosen.text) in headings.keys
    text_start = chosen_at if is_confirmed else MAX_ELEMENTS if text_start is None else text_start
    prominent = [] if is_confirmed else [id(line) for line in prominent_lines(doc.lines)[:_PROMINENT]]
    ranked = []
    end, most_headings = max(chosen_at, text_start) + 2, 0 if is_confirmed else _HEADINGS_READ
    for at, line, heading, slot in _numbered_lines(
        headings, chosen_at if chosen else None, end, most_headings
    ):
        text = line.text if heading is None or at == chosen_at else text_of(heading)
        if chosen and at == chosen_at:
            rank, text = (0, 0), chosen.text
        elif (is_confirmed and heading is None) or not key(text) or _is_navigation(line.holder):
            continue
        elif id(line) in prominent:
            rank = (1, prominent.index(id(line)))
        elif word_count(text) > 1 and key(text) in title:
            rank = (2, at)
        elif heading is not None:
            rank = (3, abs(text_start - at))
        elif at >= text_start - _LINES_ABOVE and at not in dated and not wording.is_prose(text):
            rank = (4, -at)
        else:
            continue
        ranked.append((rank, slot, text[:LONGEST_HEADLINE], line))
    ranked.sort(key=lambda each: each[0])
    kept = ranked[: _KEPT_IF_CONFIRMED if is_confirmed else _KEPT]
    return tuple(ShownText(slot, text, _parts(line)) for _, slot, text, line in kept)


def _numbered_lines(
    headings: Headings, chosen_at: int | None, end: int, most_headings: int
) -> Iterator[tuple[int, Line, HtmlElement | None, str]]:
    """The headings, and the short lines before `end` that are no links, each with its slot."""
    numbering = Numbering()
    seen: set[HtmlElement] = set()
    for at, line in islice(enumerate(headings.doc.lines), MAX_ITEMS):
        if at >= end and len(seen) >= most_headings:
            return
        if len(line.text) > LONGEST_HEADLINE or (heading := heading_of(line)) in seen:
            continue
        if heading is not None:
            seen.add(heading)
            leads_away = line.is_link and headings.target(Heading(line.holder, line.text)) is not None
            yield at, line, heading, numbering.next(slot_of(heading) + " link" * leads_away)
        elif at == chosen_at or (at < end and not line.is_link):
            yield at, line, None, numbering.next(slot_of(_outside_link(_holder(line.pieces))))


def _holder(pieces: list[Piece]) -> HtmlElement:
    """The smallest element that holds all of a line."""
    first, *others = dict.fromkeys(each.holder for each in pieces if not each.text.isspace())
    if not others:
        return first
    chains = [set(ancestry(each)) for each in others]
    return next(box for box in ancestry(first) if all(box in chain for chain in chains))


def _outside_link(element: HtmlElement) -> HtmlElement:
    return ancestry(element, 1)[-1] if element.tag == "a" else element


def _is_navigation(element: HtmlElement) -> bool:
    return is_inside(element, "nav") or any(
        "breadcrumb" in class_words(each) for each in ancestry(element, 3)
    )


def _parts(line: Line) -> tuple[tuple[str, str], ...]:
    holder = _holder(line.pieces)

    def child(piece: Piece) -> HtmlElement:
        return next((each for each in ancestry(piece.holder) if each.getparent() is holder), holder)

    runs = ((each, tidy("".join(p.text for p in run))) for each, run in groupby(line.pieces, child))
    parts = tuple(("" if each is holder else name_of(each), text) for each, text in runs if text)
    return parts if len(parts) > 1 else ()
