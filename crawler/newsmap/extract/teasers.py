"""A page's links, with the title and the date that each gives to its target."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.evidence.page import Teaser, title_digest
from newsmap.evidence.titles import HEADLINE_WORDS, SECTION_WORDS, word_count
from newsmap.evidence.urls import SLUG, is_home
from newsmap.extract.dates.shown import ShownDate
from newsmap.extract.elements import ancestry, class_words, slot_of
from newsmap.extract.layout import TITLE, Layout
from newsmap.extract.lines import Document
from newsmap.extract.locales import words
from newsmap.extract.text import MAX_ITEMS, MAX_LINE, SHORT_LINE, SMALL_BOX, joined, text_of, weight
from newsmap_pipelines.urls import is_same_site, path_and_query

_MENUS = frozenset({"menu", "header", "footer"})
_NO_TEASER_DATE = frozenset({"called_updated", "in_a_sentence"})
_ONLY_BY_A_LINK = frozenset({"called_a_comments", "30_or_more_words_beside"})
_NO_STORY = words(r"\b(?:{tag_pages}|{author_classes}|categor\w+|staff|people|mailto|share\w*)\b")
_NEIGHBOUR = words(r"\b(?:prev|previous|next|pager|pagination)\b")
_MENU_WORDS = 6
_SHORT_LINKS = 60
_BOX_LEVELS = 6  # How deep a title may be inside its teaser.
_NEAR_TITLE = 3  # A label and an author may stand between a teaser's title and its date.


class TextLink(NamedTuple):
    """A link with the text that it gives to its target."""

    line: int
    element: HtmlElement
    title: str
    is_heading: bool

    @property
    def rank(self) -> tuple[bool, bool]:
        """Of several texts for one target, the highest is its title."""
        return self.is_heading, word_count(self.title) > SECTION_WORDS

    @property
    def is_title(self) -> bool:
        is_date = sum(map(str.isdigit, self.title)) >= 6 and len(self.title) < 2 * TITLE
        if is_date or not (self.is_heading or weight(self.title) >= TITLE):
            return False
        folder = self.element.get("href", "").rstrip("/").rpartition("/")[0].rpartition("/")[2]
        return not _NO_STORY().search(f"{folder} {self.element.get('rel')}")


class Teasers:
    def __init__(self, layout: Layout, dates: list[ShownDate]) -> None:
        self._layout, self._doc = layout, layout.doc
        dates = [date for date in dates if _may_be_a_teasers(date, layout)]
        self._links = [
            (slot, link, date)
            for slot, group in _groups(self._doc).items()
            for link, date in zip(group, _dates_beside(self._doc, group, dates), strict=True)
        ]

    def features_of_dates(self) -> dict[int, str]:
        """By their `id`, the dates beside links to other pages. One such link may be a byline's."""
        dated = [(slot, date) for slot, _, date in self._links if date]
        headed = {slot for slot, link, _ in self._links if link.is_heading and link.is_title}
        counts = Counter(slot for slot, _ in {(slot, id(date)) for slot, date in dated})
        dated.sort(key=lambda pair: counts[pair[0]])
        return {
            id(date): "beside_a_teaser" if counts[slot] > 1 or slot in headed else "beside_a_link"
            for slot, date in dated
        }

    def title_lines(self) -> list[int]:
        """Where the page's content has the titles of other pages of its site."""
        own = ((link, date) for _, link, date in self._links if not self._layout.is_aside(link.element))
        titles = (link for link, date in own if date or link.is_title)
        return sorted({link.line for link in titles if self._target(link.element)})

    def short_links(self) -> str:
        """A digest of the text of each link that may be an item of a menu, whatever its markup."""
        titles = (link.title for _, link, date in self._links if not date and not link.is_heading)
        short = dict.fromkeys(title for title in titles if word_count(title) <= _MENU_WORDS)
        return " ".join(map(title_digest, islice(short, _SHORT_LINKS)))

    def by_target(self) -> tuple[tuple[str, Teaser], ...]:
        """The best link to each page of the site, and to the home page the best of each slot."""
        ranked = ((url, link) for _, url, link in sorted(self._ranked(), key=lambda found: found[0]))
        return tuple({(url, is_home(url) and link.slot): (url, link) for url, link in ranked}.values())

    def _ranked(self) -> Iterator[tuple[tuple[int, ...], str, Teaser]]:
        """Each link with its rank. Menus and side boxes, which all pages share, only under a plain URL."""
        reads_all = "?" not in (path := path_and_query(self._doc.page.url)) and not SLUG.search(path)
        for slot, link, date in self._links:
            is_read = not self._layout.is_aside(link.element) or (
                reads_all and not _is_neighbour(link.element)
            )
            if is_read and (url := self._target(link.element)):
                in_menu = not _MENUS.isdisjoint(self._layout.regions(link.element))
                when = date.value if date and "relative" not in date.features else ""
                teaser = Teaser(slot, link.title, when, in_menu)
                yield (not in_menu, *link.rank, bool(date), len(link.title)), url, teaser
        menus = self._doc.root.iter("nav") if reads_all else ()  # Large ones have no lines.
        for element in islice((element for menu in menus for element in menu.iter("a")), MAX_ITEMS):
            if not _is_neighbour(element) and (url := self._target(element)):
                yield (False,), url, Teaser(slot_of(element), text_of(element)[:SHORT_LINE], "", True)

    def _target(self, link: HtmlElement) -> str | None:
        url = self._doc.target(link)
        is_of_site = url and is_same_site(url, self._doc.page.url or url)
        return url if is_of_site and not self._doc.is_own(link) else None


def _is_neighbour(link: HtmlElement) -> bool:
    """Whether it leads to the next or the previous page. Such links often stand in a `<nav>`."""
    return bool(_NEIGHBOUR().search(f"{link.get('rel')} {class_words(link, 1)}"))


def _may_be_a_teasers(date: ShownDate, layout: Layout) -> bool:
    """Whether a date's wording allows that. A long title on its line does not make it a sentence's."""
    own = layout.lines[date.line : date.line + 1]
    is_by_a_link = any(line.is_link and len(line.text) < 2 * SHORT_LINE for line in own)
    return (_NO_TEASER_DATE if is_by_a_link else _NO_TEASER_DATE | _ONLY_BY_A_LINK).isdisjoint(date.features)


def _groups(doc: Document) -> dict[str, list[TextLink]]:
    """The links by slot. One that wraps a whole teaser counts once, and one in a sentence not at all."""
    best: dict[HtmlElement, tuple[TextLink, HtmlElement]] = {}
    unlinked = defaultdict(list)
    for at, line in enumerate(doc.lines):
        heading = line.heading
        if line.link is None:
            if heading is not None:
                unlinked[slot_of(heading)].append((at, heading))
            continue
        linked = (piece.text for piece in line.pieces if piece.link is line.link)
        text = line.text if len(line.pieces) == 1 else joined(linked)
        if not (line.is_link or len(line.text) < len(text) + SHORT_LINE / 2 or line.text.startswith(text)):
            continue
        found = TextLink(at, line.link, text[:MAX_LINE], heading is not None)
        if line.link not in best or found.rank > best[line.link][0].rank:
            best[line.link] = found, line.link if heading is None else heading
    groups = defaultdict(list)
    for found, element in best.values():
        if not doc.is_own(found.element):
            groups[slot_of(element)].append(found)
    for slot, headings in unlinked.items():
        if len(headings) > 1 and len(titled := list(_read_more_links(doc, headings))) > 1:
            groups[slot] = sorted(groups[slot] + titled, key=lambda link: link.line)
    return groups


def _read_more_links(doc: Document, headings: list[tuple[int, HtmlElement]]) -> Iterator[TextLink]:
    """For titles that are no links, the link with the same words as in the other teasers, or with none."""
    boxes = _boxes([heading for _, heading in headings])
    links = [list(islice(box.iter("a"), SMALL_BOX)) for box in boxes]
    texts = {link: " ".join(link.text_content().split()) for own in links for link in own}
    targets = Counter(text for text, _ in {(text, link.get("href")) for link, text in texts.items()})
    for (at, heading), own in zip(headings, links, strict=True):
        titled = {link.get("href") for link in own if _outranks(link, texts[link], heading)}
        for link in [link for link in own if targets[texts[link]] > 1][-1:]:
            if link.get("href") not in titled:  # Otherwise the heading is a part of the summary.
                yield TextLink(at, link, doc.lines[at].text[:MAX_LINE], True)


def _outranks(link: HtmlElement, text: str, heading: HtmlElement) -> bool:
    """Whether a link is a title in a higher heading, and not a section's label."""
    tag = str(ancestry(link, 1)[-1].tag)
    return "h1" <= tag < str(heading.tag) and (tag == "h1" or word_count(text) >= HEADLINE_WORDS)


def _boxes(titles: Sequence[HtmlElement]) -> list[HtmlElement]:
    """The largest element around each title that holds no other."""
    chains = [ancestry(title, _BOX_LEVELS) for title in titles]
    held = Counter(box for chain in chains for box in chain)
    return [next((box for box in reversed(chain) if held[box] == 1), chain[0]) for chain in chains]


def _dates_beside(doc: Document, group: list[TextLink], dates: list[ShownDate]) -> Sequence[ShownDate | None]:
    """The date of each teaser: one in its own box or, in a list without boxes, the one next to it."""
    if not dates or not any(link.is_title or (group[1:] and link.rank[1]) for link in group):
        return [None] * len(group)
    if group[1:]:
        boxes = _boxes([link.element for link in group])
    else:
        chain = ancestry(group[0].element, 3)
        small = [box for box in chain if len(doc.span(box)) <= 2 * _NEAR_TITLE and box.find(".//h1") is None]
        boxes = (small[-1:] if group[0].is_title else []) or chain[:1]
    numbers, held = [date.line for date in dates], []
    for link, span in zip(group, map(doc.span, boxes), strict=True):
        inside = dates[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]
        own = [date for date in inside[:SMALL_BOX] if not _is_in_title(date, link)]
        own.sort(key=lambda date: len(doc.lines[date.line].text) > SHORT_LINE)
        held.append({slot_of(date.element): date for date in reversed(own)})
    if not any(held):
        return _between(group, dates) if group[1:] else [None]
    # A summary may name other days, and a box may be a whole column. So the list's usual place counts.
    [(usual, uses)] = Counter(slot for own in held for slot in reversed(own)).most_common(1)
    if uses > 1:
        return [own.get(usual) for own in held]
    pairs = ((link, next(reversed(own.values()), None)) for link, own in zip(group, held, strict=True))
    return [date if date and abs(date.line - link.line) <= _NEAR_TITLE else None for link, date in pairs]


def _is_in_title(date: ShownDate, link: TextLink) -> bool:
    """Whether a date is a title's subject: within it, and not in an element of its own."""
    return date.element is link.element and bool(date.text) and date.text in link.title


def _between(group: list[TextLink], dates: list[ShownDate]) -> Sequence[ShownDate | None]:
    """The date of each title, if all stand on, above or below their lines. One above may head several."""
    titles = [link.line for link in group]
    by_line = {date.line: date for date in reversed(dates)}
    pairs = ((link, by_line.get(link.line)) for link in group)
    on_line = [date if date and not _is_in_title(date, link) else None for link, date in pairs]
    if any(on_line):
        return on_line
    dates = [date for date in dates if date.line not in titles]
    inner = Counter(slot_of(date.element) for date in dates if titles[0] < date.line < titles[-1])
    own = [date for slot, _ in inner.most_common(1) for date in dates if slot_of(date.element) == slot]
    gap = max(later - earlier for earlier, later in pairwise(titles))
    is_above = any(titles[0] - _NEAR_TITLE <= date.line < titles[0] for date in own)
    is_below = any(titles[-1] < date.line < titles[-1] + gap for date in own)
    numbers = [date.line for date in own]
    if is_above == is_below:
        return [None] * len(group)
    if is_above:
        return [own[bisect_left(numbers, at) - 1] for at in titles]
    cuts = [bisect_left(numbers, at) for at in (*titles, titles[-1] + gap)]
    return [own[start] if start < stop else None for start, stop in pairwise(cuts)]
