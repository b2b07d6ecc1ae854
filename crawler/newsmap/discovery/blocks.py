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


@dataclass(frozen=True, slots=True)
class Link:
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


def link_of(element: HtmlElement, url: str) -> Link:
    marks = " ".join(element.get(name, "") for name in ("rel", "class", "title", "aria-label"))
    text = " ".join("".join(islice(element.itertext(), 20)).split())
    if not text and (picture := element.find("img")) is not None:
        text, marks = picture.get("alt", ""), f"{marks} {picture.get('src', '').rpartition('/')[2]}"
    return Link(url, text[:200], marks.lower())


def blocks_of(anchors: list[tuple[HtmlElement, Link]]) -> Iterator[LinkBlock]:
    links = [link for _, link in anchors]
    headlines = _headlines(anchors)
    # How many headlines precede each link. Those between the teasers of a list are their tags and authors.
    headlines_before = list(accumulate(link.url in headlines for link in links))
    numbers: defaultdict[str, Iterator[int]] = defaultdict(count)
    for (box, kind), members in _boxes(anchors, headlines).items():
        urls = tuple(dict.fromkeys(links[each].url for each in members))
        ancestors = [box, *box.iterancestors()]
        position = f"{'<'.join(map(_style, ancestors[:3]))} {kind}"
        block = LinkBlock(urls, position, number=next(numbers[position]))
        if urls[0] in headlines:
            yield replace(block, teasers=True)
        elif any(each.tag == "nav" for each in ancestors):
            yield block
        elif is_index(urls[0]) or _is_scattered([headlines_before[each] for each in members]):
            yield replace(block, indexes=True)
        else:
            yield replace(
                block, teasers=kind.endswith("S") or (len(headlines) < _BLOCK_SIZE and kind[-1] not in "w/")
            )


def _headlines(anchors: list[tuple[HtmlElement, Link]]) -> set[str]:
    """The links with a long text, and those with a short one that are set in the same way."""
    styles = defaultdict(list)
    for element, link in anchors:
        styles[tuple(map(_style, (element, *islice(element.iterancestors(), 3))))].append(link)
    alike = (
        links for links in styles.values() if sum(link.is_headline for link in links) * 3 >= len(links) * 2
    )
    return {link.url for _, link in anchors if link.is_headline} | {
        link.url for links in alike for link in links
    }


def _style(element: HtmlElement) -> str:
    return f"{element.tag!s}.{''.join(element.get('class', '').split()[:1])}"


def _is_scattered(headlines_before: list[int]) -> bool:
    return len(set(headlines_before)) >= _BLOCK_SIZE


def _boxes(
    anchors: list[tuple[HtmlElement, Link]], headlines: set[str]
) -> dict[tuple[HtmlElement, str], list[int]]:
    """The numbers of the links, by box and by kind: headline or not, and the shape of the URL."""
    kinds = {link.url: "headline " * (link.url in headlines) + shape(link.url) for _, link in anchors}
    around = [list(islice(element.iterancestors(), _BOX_DEPTH)) or [element] for element, _ in anchors]
    held: defaultdict[tuple[HtmlElement, str], set[str]] = defaultdict(set)
    for (_, link), boxes in zip(anchors, around, strict=True):
        for box in boxes:
            held[box, kinds[link.url]].add(link.url)

    members = defaultdict(list)
    for number, ((_, link), boxes) in enumerate(zip(anchors, around, strict=True)):
        kind = kinds[link.url]
        box = next((box for box in boxes if len(held[box, kind]) >= _BLOCK_SIZE), boxes[-1])
        members[box, kind].append(number)
    return members
