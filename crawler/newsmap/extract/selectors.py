"""What the user's selectors find. It is not weighed. Where they find nothing, the usual candidates count."""

from dataclasses import replace
from typing import NamedTuple

from lxml.etree import XPathError
from lxml.html import HtmlElement

from newsmap.config.reading import ReadingSettings
from newsmap.config.selectors import SelectorRule, compile_selector
from newsmap.evidence.page import FIXED, Candidate
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.images import source_of
from newsmap.extract.layout import Layout
from newsmap.extract.linked_data import several
from newsmap.extract.page import Page
from newsmap.extract.text import MAX_ELEMENTS, MAX_VALUE, text_of, tidy
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.languages import google_code

_ATTRIBUTES = {
    "headline": ("content",),
    "published": ("datetime", "content"),
    "language": ("lang", "content"),
}


class Selected(NamedTuple):
    value: str
    element: HtmlElement | None


class Selection:
    def __init__(self, layout: Layout, settings: ReadingSettings) -> None:
        self._layout, self._settings = layout, settings
        self.outcomes: dict[str, bool | None] = {}

    def candidates(self, field: str, parser: DateParser | None = None) -> list[Candidate]:
        """The value of the first selector that finds one. A headline has its place on the page."""
        layout, found, slot = self._layout, None, f"{field}_selector"
        for rule in self._settings.selectors_for(field, layout.doc.page.url):
            self.outcomes[str(rule)] = None if found else bool(found := select(layout.doc.page, rule, parser))
        if (
            not found
            or field != "headline"
            or found.element is None
            or found.element.tag in ("meta", "title")
        ):
            return [Candidate(slot, found.value, FIXED)] if found else []
        at, box = layout.doc.span(found.element).start, layout.doc.span(layout.box_of(found.element))
        return [
            layout.placed(slot, found.value, [FIXED], found.element, at)._replace(box=(box.start, box.stop))
        ]


def select(page: Page, rule: SelectorRule, parser: DateParser | None) -> Selected | None:
    """The first match that gives a value."""
    try:
        matches = several(compile_selector(rule.selector)(page.root))[:MAX_ELEMENTS]
    except XPathError as error:  # A fault inside a predicate shows only once an element gets that far.
        raise UsageError(f"The selector {rule.selector!r} is no valid XPath: {error}.") from None
    for match in (match for match in matches if isinstance(match, HtmlElement | str)):
        if (text := _text(match, rule.field)) and (value := _value(text, page, rule, parser)):
            owner = getattr(match, "getparent", lambda: None)
            return Selected(value, match if isinstance(match, HtmlElement) else owner())
    return None


def _text(match: HtmlElement | str, field: str) -> str:
    if isinstance(match, str):
        return tidy(match)[:MAX_VALUE]
    if field == "image":
        return source_of(next(match.iter("img"), match))
    return (tidy(next(filter(None, map(match.get, _ATTRIBUTES[field])), "")) or text_of(match))[:MAX_VALUE]


def _value(text: str, page: Page, rule: SelectorRule, parser: DateParser | None) -> str | None:
    if parser and rule.field == "published":
        parser = replace(parser, date_format=rule.date_format or parser.date_format)
        return parser.value(text) or parser.relative(text)
    return (
        page.source(text)
        if rule.field == "image"
        else google_code(text)
        if rule.field == "language"
        else text
    )
