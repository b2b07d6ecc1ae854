"""A page's links, in the groups that a reader sees: the teasers, the menu, the "most read" box."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, count, islice

from lxml.html import HtmlElement

from newsmap.discovery.url_patterns import is_index, shape
from newsmap_pipelines.urls import normalize

MAX_LINKS = 20_000
MAX_LINK_LENGTH = 8192  # Servers refuse longer ones.
_GROUP_SIZE = 3  # A box is the nearest element that holds this many links of one shape.
_BOX_DEPTH = 10
_HEADLINE_BYTES = 24  # Counting bytes lets short headlines in Chinese or Japanese pass.
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_REFRESH = re.compile(r"""\s*\d+\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)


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
class Group:
    """Links of one shape in one box, in the page's order."""

    urls: tuple[str, ...]
    place: str
    """Names the spot in the template, so it is the same for this box on other pages."""
    teasers: bool = False
    """Whether they look like links to stories."""
    indexes: bool = False
    """Whether they look like tags or authors, outside the menu."""
    number: int = 0
    """How many groups with the same `place` come before it."""

    @property
    def slot(self) -> str:
        return f"{self.place} {self.number}"


@dataclass(frozen=True, slots=True)
class Links:
    all: tuple[Link, ...] = ()
    groups: tuple[Group, ...] = ()
    feeds: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()
    """The pages that a reader gets in its place: frames, and the target of a meta refresh."""


def links_of(root: HtmlElement, base: str, respell: Callable[[str], str] = str) -> Links:
    """The links of a parsed page, normalized and then passed through `respell`."""

    def address(href: str | None) -> str | None:
        is_link = href and not href.startswith("#") and len(href) <= MAX_LINK_LENGTH
        url = normalize(href or "", base) if is_link else None
        return url and respell(url)

    anchors = [
        (element, _link(element, url))
        for element in islice(root.iter("a", "area"), MAX_LINKS)
        if (url := address(element.get("href")))
    ]
    heads = [(element, url) for element in root.iter("link") if (url := address(element.get("href")))]
    following = [_link(each, url) for each, url in heads if each.get("rel", "").lower() == "next"]
    return Links(
        all=(*following, *(link for _, link in anchors)),
        groups=tuple(_groups(anchors)),
        feeds=tuple(dict.fromkeys(url for each, url in heads if each.get("type", "").lower() in _FEED_TYPES)),
        stand_ins=tuple(url for href in _stand_ins(root) if (url := address(href))),
    )


def _link(element: HtmlElement, url: str) -> Link:
    marks = " ".join(element.get(name, "") for name in ("rel", "class", "title", "aria-label"))
    text = " ".join("".join(islice(element.itertext(), 20)).split())
    if not text and (picture := element.find("img")) is not None:
        text, marks = picture.get("alt", ""), f"{marks} {picture.get('src', '').rpartition('/')[2]}"
    return Link(url, text[:200], marks.lower())


def _stand_ins(root: HtmlElement) -> Iterator[str | None]:
    yield from (frame.get("src") for frame in root.iter("frame"))
    for meta in root.iter("meta"):
        if meta.get("http-equiv", "").lower() == "refresh" and (
            to := _REFRESH.match(meta.get("content", ""))
        ):
            yield to[1]


def _groups(anchors: list[tuple[HtmlElement, Link]]) -> Iterator[Group]:
    links = [link for _, link in anchors]
    headlines = _headlines(anchors)
    # How many headlines precede each link. Those between the teasers of a list are their tags and authors.
    headlines_before = list(accumulate(link.url in headlines for link in links))
    numbers: defaultdict[str, Iterator[int]] = defaultdict(count)
    for (box, kind), positions in _boxes(anchors, headlines).items():
        urls = tuple(dict.fromkeys(links[each].url for each in positions))
        lineage = [box, *box.iterancestors()]
        place = f"{'<'.join(map(_style, lineage[:3]))} {kind}"
        group = Group(urls, place, number=next(numbers[place]))
        if urls[0] in headlines:
            yield replace(group, teasers=True)
        elif any(each.tag == "nav" for each in lineage):
            yield group
        elif is_index(urls[0]) or _is_strewn([headlines_before[each] for each in positions]):
            yield replace(group, indexes=True)
        else:
            yield replace(
                group, teasers=kind.endswith("S") or (len(headlines) < _GROUP_SIZE and kind[-1] not in "w/")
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


def _is_strewn(headlines_before: list[int]) -> bool:
    return len(set(headlines_before)) >= _GROUP_SIZE


def _boxes(
    anchors: list[tuple[HtmlElement, Link]], headlines: set[str]
) -> dict[tuple[HtmlElement, str], list[int]]:
    """The positions of the links, by box and by kind: headline or not, and the shape of the address."""
    kinds = {link.url: "headline " * (link.url in headlines) + shape(link.url) for _, link in anchors}
    around = [list(islice(element.iterancestors(), _BOX_DEPTH)) or [element] for element, _ in anchors]
    held: defaultdict[tuple[HtmlElement, str], set[str]] = defaultdict(set)
    for (_, link), boxes in zip(anchors, around, strict=True):
        for box in boxes:
            held[box, kinds[link.url]].add(link.url)

    positions = defaultdict(list)
    for position, ((_, link), boxes) in enumerate(zip(anchors, around, strict=True)):
        kind = kinds[link.url]
        box = next((box for box in boxes if len(held[box, kind]) >= _GROUP_SIZE), boxes[-1])
        positions[box, kind].append(position)
    return positions
