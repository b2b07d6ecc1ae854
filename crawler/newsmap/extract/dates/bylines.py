"""The dates that a page shows, judged by where they stand. Each public function is one rule."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from newsmap.extract.dates import forms, wording
from newsmap.extract.dates.choice import RELATIVE
from newsmap.extract.dates.surroundings import Surroundings
from newsmap.extract.evidence import Candidate
from newsmap.extract.structure.layout import WHOLE_PAGE_TAGS
from newsmap.extract.text import text_of, word_count

_PROPERTIES = etree.XPath("descendant::*/@itemprop"), etree.XPath("descendant::*/@property")
_PUBLICATION = re.compile(r"atePublished|dateCreated|dc(?:terms)?:(?:date|issued)\b")
_STORY_FOOTER = re.compile("(?:entry|post|article) ?(?:date|meta|footer|info)")


def marked(page: Surroundings) -> Iterator[Candidate]:
    """Microdata, RDFa and microformats, the nearest to the headline first."""
    head = page.flow.root.find("head")
    names = (name for find in _PROPERTIES for name in find(page.flow.root))
    found = [name.getparent() for name in names if _PUBLICATION.search(name)]
    found += filter(_is_marked, islice(page.flow.root.iter("time", "abbr"), 100))
    own = [each for each in found[:60] if each.getparent() is head or page.is_own(each)]
    own.sort(key=lambda each: (each.get("itemprop") == "dateCreated", page.layout.place(each).steps))
    for value in islice(filter(None, (_value_of(page, each) for each in own)), 1):
        yield Candidate("marked as published", value)


def under_headline(page: Surroundings) -> Iterator[Candidate]:
    return _best(page, "byline", page.byline)


def in_heading(page: Surroundings) -> Iterator[Candidate]:
    heading = page.layout.heading
    for part in () if heading is None else islice(heading.iterdescendants("time", "span", "small"), 12):
        if word_count(text_of(part)) <= 5 and (value := _value_of(page, part)):
            yield Candidate("date in the heading", value)


def over_headline(page: Surroundings) -> Iterator[Candidate]:
    """The masthead's date stands here too, so today counts only within the story's own box."""
    layout, start = page.layout, page.headline.start
    for at in reversed(range(max(start - 8, 0), start)):
        steps = layout.place(page.flow.lines[at].holder).steps
        if steps > layout.reach + 1 and at < start - 3:
            return
        for value, is_called in page.dates_in(at):
            if is_called or not page.reader.is_now(value) or _is_story_box(page, steps):
                yield Candidate("date above the headline", value)
                return


def under_story(page: Surroundings) -> Iterator[Candidate]:
    """A signature within the story's box or, with a label, just after it."""
    last = page.story[-1] if page.story else page.headline.stop
    lines = range(page.byline.stop, min(max(page.frame.stop, last + 6), page.end))
    near = range(last - 3, min(last + 13, page.frame.stop))
    closing = (at for at in lines if at in near or _is_labelled(page, at))
    return _best(page, "date under the story", closing, is_signature=True)


def dateline(page: Surroundings) -> Iterator[Candidate]:
    for at in page.story[:2]:
        if value := wording.dateline(page.flow.lines[at].text, page.reader):
            yield Candidate("dateline", value)


def only_date(page: Surroundings) -> Iterator[Candidate]:
    """The one date that stands by itself in the story's box."""
    if page.layout.heading is not None and page.frame.start > 0:
        lines = (at for at in page.frame[:300] if at < page.end)
        values = [value for at in lines for value, _ in page.dates_in(at, is_signature=True)]
        if len({value[:10] for value in values}) == 1:
            yield Candidate("only date in the story's box", values[0])


def relative(page: Surroundings) -> Iterator[Candidate]:
    for at in page.byline[:8]:
        line = page.flow.lines[at]
        value = wording.relative(line.text, page.reader)
        if value and page.is_own(line.holder) and not page.teasers.claim(at):
            yield Candidate(RELATIVE, value)
            return


def _best(
    page: Surroundings, rule: str, lines: Iterable[int], *, is_signature: bool = False
) -> Iterator[Candidate]:
    """The first date in these lines, or one that is called the publication, in up to two spellings."""
    found = [each for at in lines for each in page.dates_in(at, is_signature=is_signature)]
    values = [each.value for each in found if each.is_called] or [each.value for each in found]
    return (Candidate(rule, value) for value in values[:2] if value[:10] == values[0][:10])


def _is_marked(element: HtmlElement) -> bool:
    return element.get("pubdate") is not None or "published" in element.get("class", "")


def _value_of(page: Surroundings, element: HtmlElement) -> str | None:
    text = text_of(element)
    is_plain = len(text) <= 80 and not wording.says_update(text)
    return page.stamp(element) or (page.reader.value(text) if is_plain else None)


def _is_story_box(page: Surroundings, steps: int) -> bool:
    """Whether the box so many steps up starts with the story, and is not the whole page."""
    layout = page.layout
    box = layout.spine[max(steps, layout.reach)]
    if box.tag in WHOLE_PAGE_TAGS or steps > layout.reach + (layout.frame.tag not in ("article", "td")):
        return False
    return box.tag in ("article", "main") or page.flow.span(box).start >= max(1, page.headline.start - 3)


def _is_labelled(page: Surroundings, at: int) -> bool:
    line = page.flow.lines[at]
    if not forms.may_hold_date(line.text) and not any(each.holder.tag == "time" for each in line.pieces):
        return False
    return wording.says_publication(line.text[:250]) or bool(_STORY_FOOTER.search(page.classes(line.holder)))
