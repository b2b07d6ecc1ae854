"""What the user's selectors find. It is not weighed. Where they find nothing, the usual candidates count."""

from collections.abc import Iterable

from lxml.etree import XPathError
from lxml.html import HtmlElement

from newsmap.config.reading import compile_selector
from newsmap.evidence.page import FIXED, Candidate
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.images import source_of
from newsmap.extract.layout import Layout
from newsmap.extract.linked_data import several
from newsmap.extract.page import Page
from newsmap.extract.text import MAX_ELEMENTS, MAX_VALUE, text_of, tidy
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.languages import google_code

Match = HtmlElement | str


def headline(layout: Layout, selector: str | None) -> list[Candidate]:
    """With its place on the page, since the date and the picture are looked for around it."""
    for match in _matches(layout.doc.page, selector):
        if text := _text(match, "content"):
            element = match if isinstance(match, HtmlElement) else getattr(match, "getparent", lambda: None)()
            if element is None or element.tag in ("meta", "title"):
                return [Candidate("headline_selector", text, FIXED)]
            at, box = layout.doc.span(element).start, layout.doc.span(layout.box_of(element))
            found = layout.placed("headline_selector", text, [FIXED], element, at)
            return [found._replace(box=(box.start, box.stop))]
    return []


def published(page: Page, selector: str | None, parser: DateParser) -> list[Candidate]:
    texts = (_text(each, "datetime", "content") for each in _matches(page, selector))
    return _first("published_selector", (parser.value(text) or parser.relative(text) for text in texts))


def language(page: Page, selector: str | None) -> list[Candidate]:
    tags = (_text(each, "lang", "content") for each in _matches(page, selector))
    return _first("language_selector", map(google_code, tags))


def image(page: Page, selector: str | None) -> list[Candidate]:
    matches = _matches(page, selector)
    sources = (each if isinstance(each, str) else source_of(next(each.iter("img"), each)) for each in matches)
    return _first("image_selector", (page.source(each) for each in sources if each.strip()))


def _matches(page: Page, selector: str | None) -> list[Match]:
    try:
        found = compile_selector(selector)(page.root) if selector else []
    except XPathError as error:  # A fault inside a predicate shows only once an element gets that far.
        raise UsageError(f"The selector {selector!r} is no valid XPath: {error}.") from None
    return [each for each in several(found)[:MAX_ELEMENTS] if isinstance(each, Match)]


def _text(match: Match, *attributes: str) -> str:
    if isinstance(match, str):
        return tidy(match)[:MAX_VALUE]
    return (tidy(next(filter(None, map(match.get, attributes)), "")) or text_of(match))[:MAX_VALUE]


def _first(slot: str, values: Iterable[str | None]) -> list[Candidate]:
    return next(([Candidate(slot, value, FIXED)] for value in values if value), [])
