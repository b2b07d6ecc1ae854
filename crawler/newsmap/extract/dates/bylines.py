"""The dates that a page shows, judged by where they stand. Each public function is one rule."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from newsmap.extract.dates import forms, wording
from newsmap.extract.dates.context import BYLINE_LINES, DATE_WORDS, NEAR_LINES, DateContext
from newsmap.extract.structure.layout import WHOLE_PAGE_TAGS
from newsmap.extract.text import MAX_ELEMENTS, MAX_ITEMS, SHORT_LINE, SMALL_BOX, text_of, word_count
from newsmap.site_model.evidence import Candidate, Rule

_PROPERTIES = etree.XPath("descendant::*/@itemprop"), etree.XPath("descendant::*/@property")
_PUBLICATION = re.compile(r"atePublished|dateCreated|dc(?:terms)?:(?:date|issued)\b")
_ADJACENT_LINES = 3  # A date this close to the headline or the last paragraph belongs to it, in any box.
_STORY_FOOTER = re.compile("(?:entry|post|article) ?(?:date|meta|footer|info)")


def marked(page: DateContext) -> Iterator[Candidate]:
    """Microdata, RDFa and microformats, the nearest to the headline first."""
    head = page.doc.root.find("head")
    names = (name for find in _PROPERTIES for name in find(page.doc.root))
    found = [name.getparent() for name in names if _PUBLICATION.search(name)]
    found += filter(_is_marked, islice(page.doc.root.iter("time", "abbr"), MAX_ELEMENTS))
    own = [each for each in found[:MAX_ELEMENTS] if each.getparent() is head or page.is_own(each)]
    own.sort(key=lambda each: (each.get("itemprop") == "dateCreated", page.layout.place(each).steps))
    for value in islice(filter(None, (_value_of(page, each) for each in own)), 1):
        yield Candidate("marked as published", value)


def under_headline(page: DateContext) -> Iterator[Candidate]:
    return _best(page, "byline", page.byline)


def in_heading(page: DateContext) -> Iterator[Candidate]:
    heading = page.layout.heading
    parts = () if heading is None else heading.iterdescendants("time", "span", "small")
    for part in islice(parts, SMALL_BOX):
        if word_count(text_of(part)) <= DATE_WORDS and (value := _value_of(page, part)):
            yield Candidate("date in the heading", value)


def over_headline(page: DateContext) -> Iterator[Candidate]:
    """The masthead's date stands here too, so today counts only within the story's own box."""
    layout, start = page.layout, page.headline.start
    for at in reversed(range(max(start - NEAR_LINES, 0), start)):
        steps = layout.place(page.doc.lines[at].holder).steps
        if steps > layout.story_level + 1 and at < start - _ADJACENT_LINES:
            return
        for value, is_labelled in page.dates_in(at):
            if is_labelled or not page.parser.is_now(value) or _is_story_box(page, steps):
                yield Candidate("date above the headline", value)
                return


def under_story(page: DateContext) -> Iterator[Candidate]:
    """A signature within the story's box or, with a label, just after it."""
    last = page.story[-1] if page.story else page.headline.stop
    lines = range(page.byline.stop, min(max(page.story_box.stop, last + NEAR_LINES), page.end))
    near = range(last - _ADJACENT_LINES, min(last + 1 + BYLINE_LINES, page.story_box.stop))
    closing = (at for at in lines if at in near or _is_labelled(page, at))
    return _best(page, "date under the story", closing, is_signature=True)


def dateline(page: DateContext) -> Iterator[Candidate]:
    for at in page.story[:2]:
        if value := wording.dateline(page.doc.lines[at].text, page.parser):
            yield Candidate("dateline", value)


def only_date(page: DateContext) -> Iterator[Candidate]:
    """The one date that stands by itself in the story's box."""
    if page.layout.heading is not None and page.story_box.start > 0:
        lines = (at for at in page.story_box[:MAX_ITEMS] if at < page.end)
        values = [value for at in lines for value, _ in page.dates_in(at, is_signature=True)]
        if len({value[:10] for value in values}) == 1:
            yield Candidate("only date in the story's box", values[0])


def relative(page: DateContext) -> Iterator[Candidate]:
    for at in page.byline[:NEAR_LINES]:
        line = page.doc.lines[at]
        value = wording.relative(line.text, page.parser)
        if value and page.is_own(line.holder) and not page.teasers.own_line(at):
            yield Candidate(Rule.RELATIVE_TIME, value)
            return


def _best(
    page: DateContext, rule: str, lines: Iterable[int], *, is_signature: bool = False
) -> Iterator[Candidate]:
    """The first date in these lines, or one that is called the publication, in up to two spellings."""
    found = [each for at in lines for each in page.dates_in(at, is_signature=is_signature)]
    values = [each.value for each in found if each.is_labelled] or [each.value for each in found]
    return (Candidate(rule, value) for value in values[:2] if value[:10] == values[0][:10])


def _is_marked(element: HtmlElement) -> bool:
    return element.get("pubdate") is not None or "published" in element.get("class", "")


def _value_of(page: DateContext, element: HtmlElement) -> str | None:
    text = text_of(element)
    is_plain = len(text) <= SHORT_LINE and not wording.says_update(text)
    return page.stamp(element) or (page.parser.value(text) if is_plain else None)


def _is_story_box(page: DateContext, steps: int) -> bool:
    """Whether the box so many steps up starts with the story, and is not the whole page."""
    layout = page.layout
    box = layout.ancestors[max(steps, layout.story_level)]
    outermost = layout.story_level + (layout.story_box.tag not in ("article", "td"))
    if box.tag in WHOLE_PAGE_TAGS or steps > outermost:
        return False
    starts_at_headline = page.doc.span(box).start >= max(1, page.headline.start - _ADJACENT_LINES)
    return starts_at_headline or box.tag in ("article", "main")


def _is_labelled(page: DateContext, at: int) -> bool:
    line = page.doc.lines[at]
    if not forms.may_hold_date(line.text) and not any(each.holder.tag == "time" for each in line.pieces):
        return False
    is_in_footer = _STORY_FOOTER.search(page.classes(line.holder))
    return bool(is_in_footer) or wording.says_publication(line.text[: wording.LONGEST_BYLINE])
