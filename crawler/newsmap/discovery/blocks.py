"""A page's links, in the blocks that a reader sees: the teasers, the menu, the "most read" box."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, count, islice

from lxml.html import HtmlElement

from newsmap.discovery.url_patterns import is_index, shape

_BLOCK_SIZE = 3  # A block's box is the nearest element that holds this many links of one shape.
_BOX_DEPTH = 10  # No box is looked for further up from a link.
_HEADLINE_BYTES = 24  # Counting bytes lets short headlines in Chinese or Japanese pass.
_Place = tuple[HtmlElement, str]  # A box, and a kind of link: headline or not, and the shape of its URL.


@dataclass(frozen=True, slots=True)
class Anchor:
    url: str
    text: str = ""
    marks: str = ""
    """Its `rel`, class, title and label, in lower case."""

    @property
    def is_headline(self) -> bool:
        return len(self.text.encode()) >= _HEADLINE_BYTES


@dataclass(frozen=True, slots=True)
class LinkBlock:
    """Links of one shape in one box, in the page's order."""

    urls: tuple[str, ...]
    position: str
    """Names its place in the template, so it is the same for this box on other pages."""
    teasers: bool = False
    """Whether they look like links to stories."""
    indexes: bool = False
    """Whether they look like tags or authors, outside the menu."""
    number: int = 0
    """How many blocks with the same `position` come before it."""

    @property
    def key(self) -> str:
        return f"{self.position} {self.number}"


def anchor_of(element: HtmlElement, url: str) -> Anchor:
    marks = " ".join(element.get(name, "") for name in ("rel", "class", "title", "aria-label"))
    text = " ".join("".join(islice(element.itertext(), 20)).split())
    if not text and (picture := element.find("img")) is not None:
        text, marks = picture.get("alt", ""), f"{marks} {picture.get('src', '').rpartition('/')[2]}"
    return Anchor(url, text[:200], marks.lower())


def blocks_of(anchors: dict[HtmlElement, Anchor]) -> Iterator[LinkBlock]:
    headlines = _headlines(anchors)
    # How many headlines precede each link. Those between the teasers of a list are their tags and authors.
    preceding = dict(
        zip(anchors, accumulate(link.url in headlines for link in anchors.values()), strict=True)
    )
    numbers: defaultdict[str, Iterator[int]] = defaultdict(count)
    for (box, kind), members in _boxes(anchors, headlines).items():
        urls = tuple(dict.fromkeys(anchors[element].url for element in members))
        ancestors = [box, *box.iterancestors()]
        position = f"{'<'.join(map(_style, ancestors[:3]))} {kind}"
        block = LinkBlock(urls, position, number=next(numbers[position]))
        if urls[0] in headlines:
            yield replace(block, teasers=True)
        elif any(ancestor.tag == "nav" for ancestor in ancestors):
            yield block
        elif is_index(urls[0]) or len({preceding[element] for element in members}) >= _BLOCK_SIZE:
            yield replace(block, indexes=True)
        else:
            may_be_stories = len(headlines) < _BLOCK_SIZE and kind[-1] not in "w/"
            yield replace(block, teasers=kind.endswith("S") or may_be_stories)


def _headlines(anchors: dict[HtmlElement, Anchor]) -> set[str]:
    """The links with a long text, and those with a short one that are set in the same way."""
    styles = defaultdict(list)
    for element, link in anchors.items():
        styles[tuple(map(_style, (element, *islice(element.iterancestors(), 3))))].append(link)
    headlines: set[str] = set()
    for links in styles.values():
        long = [link for link in links if link.is_headline]
        headlines.update(link.url for link in (links if len(long) * 3 >= len(links) * 2 else long))
    return headlines


def _style(element: HtmlElement) -> str:
    return f"{element.tag!s}.{''.join(element.get('class', '').split()[:1])}"


def _boxes(anchors: dict[HtmlElement, Anchor], headlines: set[str]) -> dict[_Place, list[HtmlElement]]:
    kinds = {link.url: "headline " * (link.url in headlines) + shape(link.url) for link in anchors.values()}
    held: defaultdict[_Place, set[str]] = defaultdict(set)
    places_of = {}
    for element, link in anchors.items():
        boxes = list(islice(element.iterancestors(), _BOX_DEPTH)) or [element]
        places_of[element] = [(box, kinds[link.url]) for box in boxes]
        for place in places_of[element]:
            held[place].add(link.url)
    members = defaultdict(list)
    for element, places in places_of.items():
        nearest = next((place for place in places if len(held[place]) >= _BLOCK_SIZE), places[-1])
        members[nearest].append(element)
    return members
