"""Every date that a page shows on a short line, whosever it may be."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.extract.dates import forms, wording
from newsmap.extract.dates.context import DateContext
from newsmap.extract.locales import words
from newsmap.extract.text import MAX_ITEMS

_OF_COMMENT = words(r"(?:{comments}|comment|reply)(?: \w+)? ?[:：] *$")
_LABEL_LINES = 2  # Two dates of one byline are no further apart.


class DateLine(NamedTuple):
    at: int
    element: HtmlElement
    value: str
    label: str
    text: str = ""
    """As it is written, unless an attribute gives it."""


def shown_dates(page: DateContext, *, in_text: bool) -> list[DateLine]:
    """In the page's order, without those that are called an update. Reading the text is the slow part."""
    found = (
        [*_stamped(page), *_written(page)]
        if in_text
        else [each for each in _stamped(page) if page.is_own(each.element)]
    )
    found.sort(key=lambda each: each.at)
    pairs = (
        (a, b) for a, b in pairwise(found) if b.at - a.at <= _LABEL_LINES and a.element.tag == b.element.tag
    )
    updates = {one for pair in pairs for one, other in (pair, pair[::-1]) if wording.is_update_of(one, other)}
    return [each for each in found if each not in updates]


def _stamped(page: DateContext) -> Iterator[DateLine]:
    for at, elements in page.stamped.items():
        for element in elements:
            before = page.label_of(element, at)
            if (
                (value := page.stamp(element))
                and not wording.says_update(before)
                and not page.is_marked_update(element)
            ):
                yield DateLine(at, element, value, wording.label_in(before))


def _written(page: DateContext) -> Iterator[DateLine]:
    lines = enumerate(page.doc.lines)
    for at, line in islice(((at, line) for at, line in lines if forms.may_hold_date(line.text)), MAX_ITEMS):
        if wording.is_prose(line.text) and line.link is None:
            continue
        for mention in wording.mentions(line.text, page.label_above(at), page.parser):
            holder = line.holder_of(mention.text)
            if _OF_COMMENT().search(mention.before):
                continue
            if holder not in page.stamped.get(at, ()) or not page.stamp(holder):
                yield DateLine(at, holder, mention.value, wording.label_in(mention.before), mention.text)
