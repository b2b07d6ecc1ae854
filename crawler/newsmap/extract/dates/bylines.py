"""The dates that a page shows, judged by where they stand. Each public function is one rule."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from newsmap.extract.dates import forms, wording
from newsmap.extract.dates.context import (
    ADJACENT_LINES,
    BYLINE_LINES,
    DATE_WORDS,
    NEAR_LINES,
    UPDATE_CLASS,
    DateContext,
)
from newsmap.extract.dates.wording import Setting, ShownDate
from newsmap.extract.structure.boilerplate import is_in_site_header, is_inside
from newsmap.extract.structure.layout import WHOLE_PAGE_TAGS
from newsmap.extract.structure.teasers import LIST_ITEMS
from newsmap.extract.text import MAX_ELEMENTS, MAX_ITEMS, SHORT_LINE, SMALL_BOX, text_of
from newsmap.site_model.evidence import Candidate, Rule
from newsmap.site_model.titles import word_count

_PROPERTIES = etree.XPath("descendant::*/@itemprop"), etree.XPath("descendant::*/@property")
_PUBLICATION = re.compile(r"atePublished|dateCreated|dc(?:terms)?:(?:date|issued)\b")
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
        yield Candidate(Rule.MARKED_DATE, value)


def under_headline(page: DateContext) -> Iterator[Candidate]:
    return _best(page, Rule.BYLINE, page.byline)


def in_heading(page: DateContext) -> Iterator[Candidate]:
    heading = page.layout.heading
    parts = () if heading is None else heading.iterdescendants("time", "span", "small")
    for part in islice(parts, SMALL_BOX):
        if word_count(text_of(part)) <= DATE_WORDS and (value := _value_of(page, part)):
            yield Candidate(Rule.DATE_IN_HEADING, value)


def over_headline(page: DateContext) -> Iterator[Candidate]:
    """The masthead's date stands here too, so today counts only within the story's own box."""
    layout, start = page.layout, page.headline.start
    for at in reversed(range(max(start - NEAR_LINES, 0), start)):
        steps = layout.place(page.doc.lines[at].holder).steps
        if steps > layout.story_level + 1 and at < start - ADJACENT_LINES:
            return
        for value, setting, _ in _without_updates(page.dates_in(at)):
            if (
                setting is Setting.CALLED_PUBLISHED
                or not page.parser.is_now(value)
                or _is_story_box(page, steps)
            ):
                yield Candidate(Rule.DATE_ABOVE, value)
                return


def under_story(page: DateContext) -> Iterator[Candidate]:
    """A signature within the story's box or, with a label, just after it."""
    last = page.story[-1] if page.story else page.headline.stop
    lines = range(page.byline.stop, min(max(page.story_box.stop, last + NEAR_LINES), page.end))
    near = range(last - ADJACENT_LINES, min(last + 1 + BYLINE_LINES, page.story_box.stop))
    closing = (at for at in lines if at in near or _is_labelled(page, at))
    return _best(page, Rule.DATE_BELOW, closing, is_signature=True)


def dateline(page: DateContext) -> Iterator[Candidate]:
    for at in page.story[:2]:
        if value := wording.dateline(page.doc.lines[at].text, page.parser):
            yield Candidate(Rule.DATELINE, value)


def sign_off(page: DateContext) -> Iterator[Candidate]:
    for at in page.story[-1:]:
        if value := wording.sign_off(page.doc.lines[at].text, page.parser):
            yield Candidate(Rule.DATE_BELOW, value)


def only_date(page: DateContext) -> Iterator[Candidate]:
    """The one date that stands by itself in the story's box."""
    if page.layout.heading is not None and page.story_box.start > 0:
        lines = (at for at in page.story_box[:MAX_ITEMS] if at < page.end)
        values = [value for at in lines for value, *_ in page.dates_in(at, is_signature=True)]
        if len({value[:10] for value in values}) == 1:
            yield Candidate(Rule.ONLY_DATE, values[0])


def only_time(page: DateContext) -> Iterator[Candidate]:
    """The page's one `<time>`, even in a side column."""
    found = [(at, each) for at, elements in page.stamped.items() for each in elements if each.tag == "time"]
    for at, element in found if len(found) == 1 and page.story and page.layout.heading is not None else ():
        if (
            at >= page.end < len(page.doc.lines)
            or page.teasers.contain(element)
            or _is_foreign(page, element)
        ):
            return
        is_update = page.is_marked_update(element) or wording.says_update(page.label_of(element, at))
        is_sitewide = is_in_site_header(element) or is_inside(element, "footer")
        if not is_update and not is_sitewide and (value := _value_of(page, element)):
            yield from (
                [] if "T" in value and page.parser.is_now(value) else [Candidate(Rule.ONLY_TIME, value)]
            )


def only_labelled(page: DateContext) -> Iterator[Candidate]:
    """The one day that the page calls a publication, even in a side column or a footer."""
    if page.layout.heading is None or not page.story:
        return
    found = []
    for at, line in enumerate(page.doc.lines[: page.end]):
        if forms.may_hold_date(line.text) and (
            mention := wording.publication(line.text, page.label_above(at), page.parser)
        ):
            holder = line.holder_of(mention.text)
            is_other = (
                page.is_foreign(holder) or page.teasers.contain(holder) or page.teasers.is_bold_title(at - 1)
            )
            is_own = wording.says_this_story(line.text) or not is_other
            found.append((mention.value, is_own and not page.parser.is_now(mention.value)))
    if len({value[:10] for value, _ in found}) == 1:
        yield from [Candidate(Rule.ONLY_LABELLED, value) for value, is_own in found if is_own][:1]


def atom_date(page: DateContext) -> Iterator[Candidate]:
    """hAtom requires the class "updated", so themes add it to the classes of the one date that they show."""
    lines = (at for at in page.byline[:BYLINE_LINES] if page.layout.heading is not None)
    found = [
        (at, each)
        for at in lines
        for each in wording.mentions(page.doc.lines[at].text, page.label_above(at), page.parser)
    ]
    for at, mention in found if len(found) == 1 else ():
        holder = page.doc.lines[at].holder_of(mention.text)
        is_atom = "updated" in holder.get("class", "").split()
        others = f"{page.classes(holder).replace('updated', '', 1)} {holder.get('itemprop', '').lower()}"
        is_date = wording.has_date_class(others) and not UPDATE_CLASS.search(others)
        if is_atom and is_date and not page.is_foreign(holder) and not page.teasers.contain(holder):
            yield Candidate(Rule.BYLINE, mention.value)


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
    """The first of the surest dates in these lines, in up to two spellings."""
    found = _without_updates([each for at in lines for each in page.dates_in(at, is_signature=is_signature)])
    surest = max((each.setting for each in found), default=None)
    values = [each.value for each in found if each.setting is surest]
    if is_signature and len({value[:10] for value in values}) >= LIST_ITEMS:
        return iter(())  # Those of replies or of a calendar.
    return (Candidate(rule, value) for value in values[:2] if value[:10] == values[0][:10])


def _without_updates(found: list[ShownDate]) -> list[ShownDate]:
    by_label = {each.label: each for each in found if each.setting is not Setting.CALLED_PUBLISHED}
    first_two = list(by_label.values())[:2]
    updates = {each.label for each in first_two for other in first_two if wording.is_update_of(each, other)}
    return [each for each in found if each.label not in updates]


def _is_foreign(page: DateContext, element: HtmlElement) -> bool:
    """Whether it is a comment's, or stands beside a link."""
    is_linked = any(line.link is not None for line in page.doc.lines[page.doc.span(element).start :][:1])
    return is_linked or page.is_foreign(element)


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
    starts_at_headline = page.doc.span(box).start >= max(1, page.headline.start - ADJACENT_LINES)
    return starts_at_headline or box.tag in ("article", "main")


def _is_labelled(page: DateContext, at: int) -> bool:
    line = page.doc.lines[at]
    if not forms.may_hold_date(line.text) and not any(each.holder.tag == "time" for each in line.pieces):
        return False
    is_in_footer = _STORY_FOOTER.search(page.classes(line.holder))
    return bool(is_in_footer) or wording.says_publication(line.text[: wording.LONGEST_BYLINE])
