"""A page's links, in the groups that a reader sees: the teasers, the menu, the "most read" box."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from newsmap.discovery.addresses import is_index, shape
from newsmap_pipelines.urls import normalize

MAX_LINKS = 20_000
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
        url = normalize(href, base) if href and not href.startswith("#") else None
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
    return Link(url, " ".join("".join(islice(element.itertext(), 20)).split())[:200], marks.lower())


def _stand_ins(root: HtmlElement) -> Iterator[str | None]:
    yield from (frame.get("src") for frame in root.iter("frame"))
    for meta in root.iter("meta"):
        if meta.get("http-equiv", "").lower() == "refresh" and (
            to := _REFRESH.match(meta.get("content", ""))
        ):
            yield to[1]


def _groups(anchors: list[tuple[HtmlElement, Link]]) -> Iterator[Group]:
    kinds = {link.url: ("index " if is_index(link.url) else "") + shape(link.url) for _, link in anchors}
    held: defaultdict[tuple[HtmlElement, str], set[str]] = defaultdict(set)
    for element, link in anchors:
        for box in islice(element.iterancestors(), _BOX_DEPTH):
            held[box, kinds[link.url]].add(link.url)

    members: defaultdict[tuple[HtmlElement, str], list[Link]] = defaultdict(list)
    for element, link in anchors:
        kind, boxes = kinds[link.url], list(islice(element.iterancestors(), _BOX_DEPTH)) or [element]
        box = next((box for box in boxes if len(held[box, kind]) >= _GROUP_SIZE), boxes[-1])
        members[box, kind].append(link)

    for (box, kind), links in members.items():
        urls = tuple(dict.fromkeys(link.url for link in links))
        headlines = {link.url for link in links if link.is_headline}
        lineage = [box, *box.iterancestors()]
        place = "<".join(f"{each.tag!s}.{''.join(each.get('class', '').split()[:1])}" for each in lineage[:3])
        in_menu = any(each.tag == "nav" for each in lineage)
        index = kind.startswith("index")
        teasers = len(headlines) * 2 > len(urls) or (not index and not in_menu and kind[-1] not in "w/")
        yield Group(urls, f"{place} {kind}", teasers=teasers, indexes=index and not in_menu and not teasers)
