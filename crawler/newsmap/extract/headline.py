"""The headline that readers see. Headings and metadata confirm each other."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import dropwhile, islice
from typing import NamedTuple

from lxml.html import HtmlElement

from newsmap.extract.directives import canonical
from newsmap.extract.evidence import Candidate
from newsmap.extract.layout import is_in_site_header, is_near_furniture, label
from newsmap.extract.lines import Flow
from newsmap.extract.metadata import Metadata
from newsmap.extract.text import is_hidden, key, likeness, text_of, word_count
from newsmap.extract.titles import cuts, parts, without_names
from newsmap.extract.typography import TITLE_CLASS, prominence, prominent_lines
from newsmap_pipelines.urls import absolute, path_and_query

_LONGEST = 300
_META_TITLES = ("og:title", "twitter:title", "dc.title", "dcterms.title", "parsely-title", "sailthru.title")
_MASTHEAD = re.compile(r"logo|brand|masthead|\b(?:site|blog) ?(?:title|name|description)|slogan|tagline")
_KICKER = re.compile(
    r"kicker|(?:over|top) ?line|super ?title|eyebrow|dachzeile|\b(?:badge|label|date|category)\b"
)


class Shown(NamedTuple):
    element: HtmlElement
    text: str


class Headlines:
    """The search for one page's headline. `names` are the keys of its site's names."""

    def __init__(self, metadata: Metadata, flow: Flow, names: Collection[str]) -> None:
        self._metadata, self._page, self._flow, self._names = metadata, metadata.page, flow, names
        stated = [
            *metadata.stated("headline")[:1],
            *metadata.candidates(*_META_TITLES),
            *metadata.stated("name")[:1],
        ]
        self.is_described = any(key(each.value) not in names for each in stated)
        """Whether metadata other than the title names a headline."""
        self.declared = [
            each
            for each in (*stated, Candidate("title", metadata.title))
            if 0 < len(each.value) <= 2 * _LONGEST
        ]
        bare = (without_names(text, names) for text in dict.fromkeys(each.value for each in self.declared))
        self._titles = [title for title in bare if key(title) not in names]
        self._keys = {key(title) for title in self._titles} - {""}

    def displayed(self) -> tuple[Candidate, HtmlElement] | None:
        rules = (
            ("h1 like the title", self._confirmed_h1),
            ("h1 of the article", self._marked_h1),
            ("heading like the title", self._confirmed_heading),
            ("h1", self._other_h1),
            ("prominent line like the title", self._confirmed_line),
            ("prominent line", self._prominent_line),
        )
        for rule, find in rules:
            for element, text in find():
                return Candidate(rule, self._without_kicker(element, text)), element
        return None

    def _confirmed_h1(self) -> Iterator[Shown]:
        return (each for each in self._like_title(self._h1s, 0.4) if not self._names_site(each))

    def _marked_h1(self) -> Iterator[Shown]:
        for each in self._free_h1s:
            is_inside = next(each.element.iterancestors("article"), None) is not None
            if (is_inside or TITLE_CLASS.search(label(each.element))) and word_count(each.text) > 1:
                yield each

    def _confirmed_heading(self) -> Iterator[Shown]:
        """Beside an h1 that may be the headline, a heading in a sticky bar or a teaser does not count."""
        for each in self._like_title(self._headings("h2", "h3", "h4"), 0.7):
            is_rivalled = any(word_count(h1.text) > 3 for h1 in self._free_h1s)
            if self._link(each) is None and (not is_rivalled or self._is_just_below_h1(each)):
                yield each

    def _other_h1(self) -> Iterator[Shown]:
        """One or two words that the title lacks are rather a section's name."""
        for each in self._free_h1s:
            is_echoed = any(
                key(word) in title for word in each.text.split() if len(word) > 3 for title in self._keys
            )
            if (
                word_count(each.text) > 2
                or is_echoed
                or not (self.is_described or any(self._confirmed_line()) or any(self._headings("h2")))
            ) or (not self.is_described and any(
                line.element is each.element for line in islice(self._prominent_line(), 1)
            )):
                yield each

    def _confirmed_line(self) -> Iterator[Shown]:
        titles = " ".join(self._titles).lower()
        alike = (
            Shown(line.holder, line.text) for line in self._flow.lines if line.text[:12].lower() in titles
        )
        found = [
            each for each in islice(alike, 100) if self._may_be_headline(each) and self._link(each) is None
        ]
        return self._like_title(sorted(found, key=lambda each: -prominence(each.element)), 0.9)

    def _prominent_line(self) -> Iterator[Shown]:
        for line in () if self.is_described else prominent_lines(self._flow.lines):
            each = Shown(line.holder, line.text)
            is_whole = len(text_of(line.holder)) * 2 > len(line.text)
            if (
                is_whole
                and self._may_be_headline(each)
                and self._link(each) is None
                and not is_near_furniture(line.holder)
            ):
                yield each

    @cached_property
    def _h1s(self) -> list[Shown]:
        return self._headings("h1")

    @cached_property
    def _free_h1s(self) -> list[Shown]:
        """Those that could be a headline in other words than the title's, the likeliest first."""
        found = [
            each
            for each in self._h1s
            if self._link(each) is None
            and not (is_hidden(each.element) or is_in_site_header(each.element) or self._names_site(each))
            and (word_count(each.text) > 4 or not is_near_furniture(each.element))
        ]
        return sorted(
            found, key=lambda each: (is_near_furniture(each.element), -round(self._agreement(each.text), 1))
        )

    def _headings(self, *tags: str) -> list[Shown]:
        found = (Shown(element, text_of(element)) for element in islice(self._flow.root.iter(*tags), 150))
        return [each for each in found if self._may_be_headline(each)]

    def _like_title(self, found: Iterable[Shown], least: float) -> Iterator[Shown]:
        fitting = [(agreement, each) for each in found if (agreement := self._agreement(each.text)) >= least]
        if len(fitting) > 1:
            fitting.sort(key=lambda each: 0.3 * is_near_furniture(each[1].element) - each[0])
        return (each for _, each in fitting)

    def _agreement(self, text: str) -> float:
        """How well a displayed text fits the titles, from 0 to 1. It may be all but the site's name."""
        own = key(text)
        if own in self._keys:
            return 1
        return max([0.9 * (own in self._sides), *(likeness(own, title) for title in self._keys)])

    @cached_property
    def _sides(self) -> set[str]:
        """The starts and ends of the titles that are long enough to be the headline."""
        return {
            key(side)
            for title in self._titles
            for before, _, after in cuts(title)
            for side in (before, after)
            if len(side) >= 0.6 * max(map(len, parts(title))) and word_count(side) > 1
        }

    def _names_site(self, h1: Shown) -> bool:
        """Whether the title joins this h1 to a heading further down, as it joins a site to its story."""
        others = {
            key(other)
            for before, separator, after in cuts(self._metadata.title)
            for own, other in ((before, after), (after, before))
            if separator != ":"
            and key(own) == key(h1.text)
            and key(own) not in self._keys
            and key(other) not in self._names
        }
        lower = dropwhile(lambda each: each != h1, self._headings("h1", "h2", "h3")) if others else ()
        return any(
            key(each.text) in others and not is_near_furniture(each.element) and self._is_above_text(each)
            for each in lower
        )

    def _is_above_text(self, shown: Shown) -> bool:
        return any(
            self._flow.span(line.holder).start == self._flow.span(shown.element).start
            for line in prominent_lines(self._flow.lines)
        )

    def _is_just_below_h1(self, shown: Shown) -> bool:
        gap = self._flow.span(shown.element).start - self._flow.span(self._free_h1s[0].element).stop
        between = self._flow.lines[
            self._flow.span(shown.element).start - gap : self._flow.span(shown.element).start
        ]
        return (
            gap >= 0
            and not is_near_furniture(shown.element)
            and all(len(line.text) < 100 for line in between)
        )

    def _may_be_headline(self, shown: Shown) -> bool:
        element, own = shown.element, key(shown.text[:_LONGEST])
        if not own or len(shown.text) > _LONGEST or own in self._names or self._link(shown) == "/":
            return False
        if next(element.iterancestors("noscript", "template", "svg"), None) is not None:
            return False
        if self.is_described:
            return own in self._keys or not _MASTHEAD.search(label(element))
        return (
            not _MASTHEAD.search(label(element))
            and own not in self._copyright
            and not self._heads_site(shown)
        )

    def _heads_site(self, shown: Shown) -> bool:
        """A title that is the same on all pages confirms the masthead. Then the content has its own heading."""
        if next(shown.element.iterancestors("article", "main"), None) is not None:
            return False
        tags = ("h1", "h2") if is_in_site_header(shown.element) else ("h1",)
        content = islice(self._flow.root.iter("article", "main"), 1)
        return any(next(box.iter(*tags), None) is not None for box in content)

    @cached_property
    def _copyright(self) -> set[str]:
        """The keys of all that the notice at the foot of the page may call its owner."""
        notices = [
            line.text.split()
            for line in self._flow.lines[-8:]
            if re.search(r"©|\(c\)|(?i:copyright)", line.text[:200])
        ]
        runs = (
            words[start : start + size] for words in notices for start in range(12) for size in range(1, 7)
        )
        return {key("".join(run)) for run in runs}

    @cached_property
    def _own_paths(self) -> set[str]:
        named = canonical(self._metadata)
        return {path_and_query(url).rstrip("/") for url in (self._page.url, named and named.value) if url}

    def _link(self, shown: Shown) -> str | None:
        """The path to which the whole of a heading leads, unless that is this page."""
        inner = (
            each for each in shown.element.iter("a") if len(each.text_content().strip()) * 2 > len(shown.text)
        )
        link = next(inner, next(shown.element.iterancestors("a"), None))
        href = "" if link is None else link.get("href", "")
        if not href or (target := absolute(href, self._page.base_url)) is None:
            return None
        path = re.sub(r"^/index\.\w+$", "/", path_and_query(target))
        is_permalink = (
            link is not None and "bookmark" in link.get("rel", "") and key(shown.text) in self._keys
        )
        return None if is_permalink or path.rstrip("/") in self._own_paths else path

    def _without_kicker(self, element: HtmlElement, text: str) -> str:
        """A heading may hold a kicker, a label or the date beside the headline."""
        if not len(element) or text in self._titles:
            return text
        inner = [(each, text_of(each)) for each in islice(element.iterdescendants("*"), 12)]
        for each, kicker in inner:
            if (each.tag == "time" or _KICKER.search(label(each))) and key(kicker) not in self._keys:
                rest = text.removeprefix(kicker).removesuffix(kicker).lstrip(":–-| ").strip()
                text = rest if len(rest) > len(kicker) / 2 else text
        pieces = [text, *(piece for each, piece in inner if each.tag not in ("em", "i"))]
        pieces += [" ".join((each or "").split()) for each in (element.text, element[-1].tail)]
        return next((each for each in pieces if key(each) in self._keys), text)
