"""The displayed headline. Headings and metadata confirm each other; the first rule with a finding wins."""

from collections.abc import Iterator
from itertools import dropwhile, islice

from lxml.html import HtmlElement

from newsmap.extract.headline.headings import ALMOST_SAME, Heading, Headings
from newsmap.extract.headline.typography import TITLE_CLASS, prominence, prominent_lines
from newsmap.extract.structure.boilerplate import (
    class_words,
    is_in_site_header,
    is_inside,
    is_near_boilerplate,
)
from newsmap.extract.text import MAX_ELEMENTS, SHORT_LINE, is_hidden, text_of
from newsmap.site_model.evidence import Candidate, Rule
from newsmap.site_model.titles import SECTION_WORDS, key, splits, word_count

_H1_FIT = 0.4  # Editors reword titles for search engines, and an h1 is probably the headline anyway.
_HEADING_FIT = 0.7  # A lower heading may be a teaser on the same subject.
_LABEL_WORDS = 4  # An h1 of more words is no label of a box, even near boilerplate.
_SHORT_WORD = 3  # A word of no more letters is in any title by chance.
_MAX_H1S = 20  # A page with more gives one to each teaser.
_PREFIX = 12  # Only lines whose start is in a title are compared, which saves time.


def displayed_headline(page: Headings) -> tuple[Candidate | None, HtmlElement | None]:
    """The headline and the element that shows it. Without one, `page.declared` are all there is."""
    rules = (
        (Rule.H1_LIKE_TITLE, _confirmed_h1),
        (Rule.H1_OF_ARTICLE, _marked_h1),
        (Rule.HEADING_LIKE_TITLE, _confirmed_heading),
        (Rule.H1, _other_h1),
        (Rule.LINE_LIKE_TITLE, _confirmed_line),
        (Rule.PROMINENT_LINE, _prominent_line),
    )
    for rule, find in rules:
        for heading in find(page):
            return Candidate(rule, page.without_kicker(heading)), heading.element
    return None, None


def _confirmed_h1(page: Headings) -> Iterator[Heading]:
    return (each for each in page.like_title(page.tagged("h1"), _H1_FIT) if not _names_site(page, each))


def _marked_h1(page: Headings) -> Iterator[Heading]:
    for each in _free_h1s(page):
        is_marked = is_inside(each.element, "article") or TITLE_CLASS.search(class_words(each.element))
        if is_marked and word_count(each.text) > 1:
            yield each


def _confirmed_heading(page: Headings) -> Iterator[Heading]:
    """Far from an h1 that may be the headline, such a heading is a sticky bar or a teaser."""
    rival = next((each for each in _free_h1s(page) if word_count(each.text) >= _LABEL_WORDS), None)
    for each in page.like_title(page.tagged("h2", "h3", "h4"), _HEADING_FIT):
        if page.target(each) is None and (rival is None or _follows_closely(page, each, rival)):
            yield each


def _other_h1(page: Headings) -> Iterator[Heading]:
    """One or two words that the title lacks are rather a section's name."""
    for each in _free_h1s(page):
        words = (key(word) for word in each.text.split() if len(word) > _SHORT_WORD)
        is_in_title = any(word in title for word in words for title in page.keys)
        if is_in_title or word_count(each.text) > SECTION_WORDS:
            yield each
        elif not page.is_described and not any(_confirmed_line(page)):
            likeliest = next(_prominent_line(page), each)
            yield from [each] if likeliest.text in each.text else []


def _confirmed_line(page: Headings) -> Iterator[Heading]:
    titles = " ".join(page.titles).lower()
    lines = (each for each in page.doc.lines if each.text[:_PREFIX].lower() in titles)
    alike = (Heading(each.holder, each.text) for each in lines)
    found = [each for each in islice(alike, MAX_ELEMENTS) if page.target(each) is None]
    yield from page.like_title(sorted(found, key=lambda each: -prominence(each.element)), ALMOST_SAME)


def _prominent_line(page: Headings) -> Iterator[Heading]:
    for line in () if page.is_described else prominent_lines(page.doc.lines):
        is_heading = line.block.tag in ("h1", "h2", "h3", "h4")
        each = Heading(line.block, text_of(line.block)) if is_heading else Heading(line.holder, line.text)
        stands_alone = len(text_of(each.element)) * 2 > len(line.text) and page.target(each) is None
        if stands_alone and page.may_be_headline(each) and not is_near_boilerplate(line.holder):
            yield each


def _free_h1s(page: Headings) -> list[Heading]:
    """Those that could be a headline in other words than the title's, the likeliest first."""
    found = [
        each
        for each in page.tagged("h1")[:_MAX_H1S]
        if not (is_hidden(each.element) or is_in_site_header(each.element) or _names_site(page, each))
        and (word_count(each.text) > _LABEL_WORDS or not is_near_boilerplate(each.element))
        and page.target(each) is None
        and page.may_be_headline(each)
    ]
    return sorted(found, key=lambda each: (is_near_boilerplate(each.element), -round(page.fit(each.text), 1)))


def _names_site(page: Headings, h1: Heading) -> bool:
    """Whether the title joins this h1 to a lower heading over the text, as it joins a site to its story."""
    if (own := key(h1.text)) in page.keys:
        return False
    pairs = [{key(before), key(after)} for before, mark, after in splits(page.metadata.title) if mark != ":"]
    others = {other for pair in pairs if own in pair for other in pair - {own}}.difference(page.names)
    lower = dropwhile(lambda each: each != h1, page.tagged("h1", "h2", "h3")) if others else ()
    named = others & {key(each.text) for each in lower if not is_near_boilerplate(each.element)}
    return bool(named) and any(key(line.text) in named for line in prominent_lines(page.doc.lines))


def _follows_closely(page: Headings, lower: Heading, upper: Heading) -> bool:
    start, stop = page.doc.span(upper.element).stop, page.doc.span(lower.element).start
    has_text_between = any(len(line.text) >= SHORT_LINE for line in page.doc.lines[start:stop])
    return start <= stop and not has_text_between and not is_near_boilerplate(lower.element)
