"""What the user's selectors find. It comes before all rules; where they find nothing, the rules decide."""

from collections.abc import Iterable

from lxml.etree import XPathError
from lxml.html import HtmlElement

from newsmap.config.reading import compile_selector
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.image.rules import source_of
from newsmap.extract.linked_data import several
from newsmap.extract.page import Page
from newsmap.extract.text import MAX_ELEMENTS, MAX_VALUE, text_of, tidy
from newsmap.site_model.evidence import Candidate, Rule
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.languages import google_code

Match = HtmlElement | str


def headline(page: Page, selector: str | None) -> tuple[Candidate, HtmlElement | None] | None:
    """The headline, and the element that shows it."""
    for match in _matches(page, selector):
        if text := _text(match, "content"):
            element = match if isinstance(match, HtmlElement) else getattr(match, "getparent", lambda: None)()
            is_shown = element is not None and element.tag not in ("meta", "title")
            return Candidate(Rule.HEADLINE_SELECTOR, text), element if is_shown else None
    return None


def published(page: Page, selector: str | None, parser: DateParser) -> list[Candidate]:
    texts = (_text(each, "datetime", "content") for each in _matches(page, selector))
    return _first(Rule.PUBLISHED_SELECTOR, (parser.value(text) or parser.relative(text) for text in texts))


def language(page: Page, selector: str | None) -> list[Candidate]:
    tags = (_text(each, "lang", "content") for each in _matches(page, selector))
    return _first("language_selector", map(google_code, tags))


def image(page: Page, selector: str | None) -> list[Candidate]:
    matches = _matches(page, selector)
    sources = (each if isinstance(each, str) else source_of(next(each.iter("img"), each)) for each in matches)
    return _first(Rule.IMAGE_SELECTOR, (page.source(each) for each in sources if each.strip()))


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


def _first(rule: str, values: Iterable[str | None]) -> list[Candidate]:
    return next(([Candidate(rule, value)] for value in values if value), [])
