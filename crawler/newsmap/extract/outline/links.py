"""A page's links, with the title and the date that each gives to its target."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.extract.outline.shown_dates import DateLine
from newsmap.extract.outline.slots import slot_of
from newsmap.extract.structure.boilerplate import BOX_LEVELS, ancestry
from newsmap.extract.structure.lines import Document, Line
from newsmap.extract.text import HEADINGS, MAX_LINE, SMALL_BOX, joined
from newsmap.site_model.titles import SECTION_WORDS, word_count

_ITEM_TAGS = ("article", "li", "tr")
_NEAR_TITLE = 3  # A label and an author may stand between a teaser's title and its date.


class TitleLink(NamedTuple):
    at: int
    link: HtmlElement
    title: str
    is_heading: bool


def heading_of(line: Line) -> HtmlElement | None:
    block, parent = line.block, line.block.getparent()
    return (
        block if block.tag in HEADINGS else parent if parent is not None and parent.tag in HEADINGS else None
    )


def link_groups(doc: Document) -> dict[str, list[TitleLink]]:
    """By slot. A link that wraps a whole teaser counts once, with its heading or its first long line."""
    best: dict[HtmlElement, tuple[TitleLink, HtmlElement]] = {}
    unlinked = defaultdict(list)
    for at, line in enumerate(doc.lines):
        heading = heading_of(line)
        if line.link is None:
            if heading is not None:
                unlinked[slot_of(heading)].append((at, heading))
            continue
        text = (
            line.text if len(line.pieces) == 1 else joined(p.text for p in line.pieces if p.link is line.link)
        )
        found = TitleLink(at, line.link, text[:MAX_LINE], heading is not None)
        if line.link not in best or rank(found)[:2] > rank(best[line.link][0])[:2]:
            best[line.link] = found, line.link if heading is None else heading
    groups = defaultdict(list)
    for found, element in best.values():
        groups[slot_of(element)].append(found)
    for slot, headings in unlinked.items():
        if len(headings) > 1 and len(titled := list(_read_more_links(doc, headings))) > 1:
            groups[slot] = sorted(groups[slot] + titled, key=lambda each: each.at)
    return groups


def rank(found: TitleLink) -> tuple[bool, bool, int]:
    """Of several texts for one target, the highest is its title."""
    return found.is_heading, word_count(found.title) > SECTION_WORDS, len(found.title)


def _read_more_links(doc: Document, headings: list[tuple[int, HtmlElement]]) -> Iterator[TitleLink]:
    """Where a teaser's title is no link, it has one with the same words as in the other teasers, or none."""
    boxes = _boxes([heading for _, heading in headings])
    links = [list(islice(box.iter("a"), SMALL_BOX)) for box in boxes]
    words = {link: " ".join(link.text_content().split()) for each in links for link in each}
    targets = Counter(text for text, _ in {(text, link.get("href")) for link, text in words.items()})
    for (at, _), own in zip(headings, links, strict=True):
        for link in [each for each in own if targets[words[each]] > 1][-1:]:
            yield TitleLink(at, link, doc.lines[at].text[:MAX_LINE], True)


def _boxes(titles: Sequence[HtmlElement]) -> list[HtmlElement]:
    """The largest element around each title that holds no other."""
    chains = [ancestry(each, BOX_LEVELS + 2) for each in titles]
    held = Counter(box for chain in chains for box in chain)
    return [next((box for box in reversed(chain) if held[box] == 1), chain[0]) for chain in chains]


def dates_beside(doc: Document, group: list[TitleLink], dates: list[DateLine]) -> list[DateLine | None]:
    """The date of each teaser: the first in its own box or, in a list without boxes, the one next to it."""
    alone = group[0].link
    boxes = (
        _boxes([each.link for each in group])
        if group[1:]
        else [next(alone.iterancestors(*_ITEM_TAGS), alone)]
    )
    numbers, found = [each.at for each in dates], []
    for title, span in zip(group, map(doc.span, boxes), strict=True):
        inside = dates[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]
        found.append(next((each for each in inside if not _is_in_title(each, title)), None))
    if not any(found):
        return _between(group, dates) if group[1:] else found
    # A box may be a whole column. So a date counts if it is near, or stands where other teasers have theirs.
    uses = Counter(slot_of(each.element) for each in found if each)
    return [
        date if date and (uses[slot_of(date.element)] > 1 or abs(date.at - title.at) <= _NEAR_TITLE) else None
        for title, date in zip(group, found, strict=True)
    ]


def _is_in_title(date: DateLine, title: TitleLink) -> bool:
    """A date within a title is its subject. One in an element of its own is not."""
    return date.at == title.at and bool(date.text) and date.text in title.title and date.element is title.link


def _between(group: list[TitleLink], dates: list[DateLine]) -> list[DateLine | None]:
    """Dates stand all above or all below their titles. One above may head all the titles of its day."""
    titles = [each.at for each in group]
    dates = [each for each in dates if each.at not in titles]
    inner = Counter(slot_of(each.element) for each in dates if titles[0] < each.at < titles[-1])
    own = [each for slot, _ in inner.most_common(1) for each in dates if slot_of(each.element) == slot]
    gap = max(later - earlier for earlier, later in pairwise(titles))
    is_above = any(titles[0] - _NEAR_TITLE <= each.at < titles[0] for each in own)
    is_below = any(titles[-1] < each.at < titles[-1] + gap for each in own)
    numbers = [each.at for each in own]
    if is_above == is_below:
        return [None] * len(group)
    if is_above:
        return [own[bisect_left(numbers, at) - 1] for at in titles]
    following = [own[bisect_left(numbers, at) :][:1] for at in titles]
    ends = [*titles[1:], titles[-1] + gap]
    return [each[0] if each and each[0].at < end else None for each, end in zip(following, ends, strict=True)]
