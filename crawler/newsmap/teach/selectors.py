"""The selectors that give a wanted value on one page."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice, product
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.config.selectors import SelectorRule, compile_selector, owner_of
from newsmap.extract.dates.forms import UPDATED
from newsmap.extract.dates.shown import UPDATE_CLASS
from newsmap.extract.elements import ancestry, class_words, slot_of
from newsmap.extract.image_files import PHOTO_FORMAT
from newsmap.extract.selectors import select
from newsmap.extract.text import MAX_LINE, MAX_VALUE, text_of, tidy
from newsmap.teach.locators import Locator, locators
from newsmap.teach.sample import FetchedPage
from newsmap.teach.values import Span, Wanted
from newsmap_pipelines.errors import NewsmapError

_READ_ANYWAY = ("datetime", "content", "src", "srcset", "href")  # A selector for the element reads these.
_ATTRIBUTE = re.compile(r"datetime|content|title|value|data-[a-z-]+")
_OF_A_PICTURE = re.compile(r"src|srcset|style|poster")
_LABEL = re.compile(r"[^\d'\"]{2,30}")
_LAST_WORD = re.compile(r"[^\W\d]+\W{0,4}$")
_SMALL = 30  # An element with more descendants holds more than one value.
_MOST_PLACES, _MOST_PER_PLACE = 16, 60
_NEARLY, _UPDATE = 12, 30  # Costs.
_HIDDEN = {"headline": 100, "published": 4, "image": 0}  # The headline is the one that readers see.


class Selector(NamedTuple):
    rule: SelectorRule
    nodes: str
    """The same without the string functions around it."""
    cost: float

    @property
    def goes_by_words(self) -> bool:
        """Those may be a label, or a part of this one story."""
        return bool(re.search(r"""(?:\(\.|\)), ['"]\W*\w""", self.rule.selector))


class Context(NamedTuple):
    """What tells a value's place from the others."""

    slot: str
    label: str


class _Place(NamedTuple):
    element: HtmlElement
    step: str
    """From the element to the text, in XPath."""
    text: str
    span: Span
    label: str
    """The text before this one."""


def selectors_for(wanted: Wanted, page: FetchedPage) -> list[Selector]:
    """The sturdiest first. Raises `NewsmapError` if the page lacks the value."""
    found: dict[SelectorRule, Selector] = {}
    places = sorted(
        _places(wanted, page), key=lambda place: len(place.text) - place.span.end + place.span.start
    )
    if wanted.field == "published" and any("publish" in _meta_names(place) for place in places):
        places = [
            own
            for own in places
            if "publish" in (names := _meta_names(own)) or not UPDATE_CLASS.search(names)
        ]
    for place in places[:_MOST_PLACES]:
        proposed = sorted(_selectors(wanted, place), key=lambda own: own.cost)
        working = filter(None, (_tried(own, wanted, place, page) for own in proposed))
        found |= {own.rule: own for own in islice(working, _MOST_PER_PLACE) if own.rule not in found}
    if not found:
        shown = [
            own.value
            for own in page.reading.candidates[wanted.field]
            if own.is_shown and "|" not in own.value
        ]
        hint = "".join(f" The closest is “{close}”." for close in get_close_matches(wanted.typed, shown, n=1))
        raise NewsmapError(f"“{wanted.typed}” is not on {page.url}.{hint}")
    exact = [own for own in found.values() if wanted.field == "headline" and _is_exact(own, wanted, page)]
    return sorted(exact or found.values(), key=lambda own: (own.cost, len(own.rule.selector)))


def _meta_names(place: _Place) -> str:
    """A theme may call its only date updated, but a meta tag means what it says."""
    return " ".join(place.element.values()).lower() if place.element.tag == "meta" else ""


def _is_exact(selector: Selector, wanted: Wanted, page: FetchedPage) -> bool:
    chosen = select(page.tree, selector.rule, page.parser)
    return chosen is not None and wanted.distance(chosen[0]) == 0


def context_of(selector: Selector, page: FetchedPage) -> Context | None:
    """That of the node which gives the selector's value."""
    nodes = compile_selector(selector.nodes)(page.tree.root)
    chosen = select(page.tree, selector.rule, page.parser)
    is_cut = selector.nodes != selector.rule.selector
    for node in nodes if chosen else ():
        element = owner_of(node)
        if chosen and element is not None and (is_cut or element is owner_of(chosen[1])):
            is_tail = getattr(node, "is_tail", False)
            text = text_of(node) if isinstance(node, HtmlElement) else tidy(node)
            label = text_of(element) if is_tail else _text_before(element)
            own = re.split(r"\d", text)[0] if selector.rule.field == "published" else ""
            label = next((words for words in (own, label) if ":" in words and _LABEL.fullmatch(words)), "")
            return Context(slot_of(ancestry(element, int(is_tail))[-1]), label.partition(":")[0])
    return None


def _tried(selector: Selector, wanted: Wanted, place: _Place, page: FetchedPage) -> Selector | None:
    """With the cost of all that speaks against it, or None if it gives another value."""
    chosen = select(page.tree, selector.rule, page.parser)
    if chosen is None or (distance := wanted.distance(chosen[0])) is None:
        return None
    nodes = compile_selector(selector.nodes)(page.tree.root)
    owner = owner_of(nodes[0] if selector.nodes != selector.rule.selector else chosen[1])
    if owner is None or place.element not in ancestry(owner, int("text()" in selector.nodes)):
        return None  # It has found the value elsewhere, by chance.
    cost = selector.cost + _NEARLY * distance + 3 * min(len(nodes) - 1, 3)
    if place.element.tag in ("meta", "title", "script"):
        cost += _HIDDEN[wanted.field] + (_NEARLY if place.element.tag == "script" else 0)
    if wanted.field == "published":
        words = (place.text[: place.span.start] or place.label)[-30:]
        names = (
            f"{words} {class_words(place.element)} {' '.join(place.element.values())} {place.step}".lower()
        )
        is_update = (UPDATED().search(words) or UPDATE_CLASS.search(names)) and "publish" not in names
        form, is_day_first = selector.rule.date_format or "", page.profile.day_first
        is_unusual = form[:2] == {True: "%m", False: "%d", None: None}[is_day_first]
        cost += _UPDATE * bool(is_update) + _UPDATE * is_unusual - bool(form)
    return selector._replace(cost=cost)


def _places(wanted: Wanted, page: FetchedPage) -> Iterator[_Place]:
    for element in page.tree.root.iter("*"):
        for step, text in _texts(element, is_picture=wanted.field == "image"):
            for span in wanted.spans(text):
                yield _Place(element, step, text, span, _label(element, step))


def _texts(element: HtmlElement, *, is_picture: bool) -> Iterator[tuple[str, str]]:
    for name, value in element.items():
        if _ATTRIBUTE.fullmatch(name) or (is_picture and _may_be_picture(name, value)):
            yield f"/@{name}", tidy(value[:MAX_VALUE])
    if is_picture or element.tag == "style":
        return
    is_small = next(islice(element.iter(), _SMALL, None), None) is None
    if is_small and (len(text := text_of(element)) <= MAX_LINE or not len(element)):
        yield "", text
    texts = element.xpath("text()[normalize-space()]") if len(element) else []
    for number, text in enumerate(texts, 1):
        yield f"/text()[normalize-space()][{number}]", tidy(text[:MAX_VALUE])
        if number == len(texts):
            yield "/text()[normalize-space()][last()]", tidy(text[:MAX_VALUE])


def _may_be_picture(attribute: str, value: str) -> bool:
    return bool(PHOTO_FORMAT.search(value) if attribute == "href" else _OF_A_PICTURE.fullmatch(attribute))


def _label(element: HtmlElement, step: str) -> str:
    if not step.startswith("/text()"):
        return _text_before(element)
    return _last_text(element.xpath(f".{step}/preceding::text()[position() < 6]"))


def _text_before(element: HtmlElement) -> str:
    return _last_text(element.xpath("preceding::text()[position() < 6]"))


def _last_text(texts: list[str]) -> str:
    return next(filter(None, map(tidy, reversed(texts))), "")


def _selectors(wanted: Wanted, place: _Place) -> Iterator[Selector]:
    def made(selector: str, nodes: str, cost: float) -> Selector:
        return Selector(SelectorRule(wanted.field, selector, None, place.span.date_format), nodes, cost)

    element, step = place.element, place.step
    cuts = list(_cuts(wanted.field, place))
    for locator in locators(element):
        nodes = f"//{locator.xpath}{step}"
        if step[2:] in ("", *_READ_ANYWAY) or element.tag == "img":
            yield made(locator.css, locator.css, locator.cost)
        if step:
            plain = f"{locator.css}::attr({step[2:]})" if "@" in step else nodes
            yield made(plain, plain, locator.cost + (1 if "@" in step else 6))
        yield from (made(cut.replace("\0", nodes), nodes, locator.cost + 4) for cut in cuts)
    for labelled in _by_label(wanted.field, place):
        yield made(labelled.xpath, labelled.xpath, labelled.cost)
        yield from (
            made(cut.replace("\0", labelled.xpath), labelled.xpath, labelled.cost + 1) for cut in cuts
        )


def _by_label(field: str, place: _Place) -> Iterator[Locator]:
    """A word such as "Published:" stays beside its value wherever a new layout puts both."""
    if "@" in place.step or field == "image":
        return
    word = _LAST_WORD.search(place.text[: place.span.start].rstrip())
    if field == "published" and word and _can_be_quoted(word[0]):
        box = "script" if place.element.tag == "script" else "body"
        yield Locator("", f"//{box}//text()[contains(., {_quoted(word[0])})]", 3)
    if _LABEL.fullmatch(place.label) and re.search(r"\w", place.label):
        label = f"//text()[starts-with(normalize-space(), '{place.label.rstrip(' :')}')]"
        for cost, which in enumerate(("[1]", "[position() < 3]"), 3):
            yield Locator(
                "",
                f"{label}/following::text()[normalize-space()]{which}",
                cost + 4 * (":" not in place.label),
            )


def _cuts(field: str, place: _Place) -> Iterator[str]:
    """String functions that leave the value of a text, which is written as a null character."""
    before, after = place.text[: place.span.start], place.text[place.span.end :]
    word = _LAST_WORD.search(before.rstrip() if field == "published" else before)
    is_label = word and (field == "published" or not word[0].strip().isalpha())
    starts = [word[0]] if word and is_label else []
    starts += re.findall(r"[^\w\s]+\s*$| [^\w\s]+ ", before[-3:])
    ends = re.findall(r"^[.?!’”»]*(\s*[^\w\s]+\s?)", after) if field != "published" else []
    for start, end in product(["", *starts], ["", *ends]):
        text = "normalize-space(\0)"
        text = f"substring-after({text}, {_quoted(start)})" if start else text
        text = f"substring-before({text}, {_quoted(end)})" if end else text
        if (start or end) and _can_be_quoted(start) and _can_be_quoted(end):
            yield text


def _can_be_quoted(text: str) -> bool:
    return not {"'", '"'} <= set(text)


def _quoted(text: str) -> str:
    return f'"{text}"' if "'" in text else f"'{text}'"
