"""What a page shows that might be its headline, and how that fits its titles."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple
from urllib.parse import unquote

from lxml.html import HtmlElement

from newsmap.extract import locales
from newsmap.extract.directives import canonical
from newsmap.extract.linked_data import strings
from newsmap.extract.metadata import Metadata
from newsmap.extract.structure.boilerplate import (
    class_words,
    is_in_site_header,
    is_inside,
    is_near_boilerplate,
)
from newsmap.extract.structure.lines import Document
from newsmap.extract.text import MAX_ELEMENTS, SMALL_BOX, likeness, text_of
from newsmap.site_model.evidence import NAME_RULES, Candidate, Rule
from newsmap.site_model.titles import key, parts, splits, without_names, word_count
from newsmap_pipelines.urls import is_marked_copy, origin, original_of, path_and_query

_META_TITLES = ("og:title", "twitter:title", "dc.title", "dcterms.title", "parsely-title", "sailthru.title")
_MASTHEAD_CLASS = re.compile(
    r"logo|branding|masthead|\b(?:site|blog) ?(?:title|name|description)|slogan|tagline"
)
_KICKER_CLASS = locales.words(
    r"kicker|(?:over|top) ?line|super ?title|eyebrow|{kicker_classes}|\b(?:badge|label|date)\b"
)
_HOME_LINK = re.compile(r"(?:(?:https?:)?//[^/]+)?[./]*(?:index\.\w+)?")
_STAMP = re.compile(r"[(\[]?\d{1,4}\D{1,2}\d\d?\D{1,2}\d{1,4}\D?(?: ?\d\d?:\d\d(?::\d\d)?)?[)\]]?")
_COPYRIGHT = re.compile(r"©|\(c\)|copyright", re.I)

ALMOST_SAME = 0.9  # The fit of a text that is the title less one of its parts.
LONGEST_HEADLINE = 300  # A longer heading is a summary, or a tag that was left open.
_NAME_WORDS = 6  # A site's name has no more words.
_BOILERPLATE_PENALTY = 0.3  # A sticky bar repeats the title exactly, while the headline may differ from it.
_SIDE_SHARE = 0.6  # A part of a title that is much shorter than the longest is a name.
_FOOTER_LINES = 8  # A copyright notice further up is a picture's.


def site_names(metadata: Metadata) -> list[Candidate]:
    """What the page calls its site, the most trusted first."""
    found = {
        Rule.WEBSITE: [name for node in metadata.of_type("website") for name in strings(node.get("name"))],
        Rule.SITE_NAME: metadata.values("og:site_name"),
        Rule.PUBLISHER: strings(metadata.resolved(metadata.article.get("publisher")), "name"),
        Rule.APPLICATION_NAME: metadata.values("application-name"),
    }
    named = [Candidate(rule, name[:LONGEST_HEADLINE]) for rule in NAME_RULES for name in found[rule][:1]]
    # Some templates put the page's own title there.
    titles = {key(each) for each in (metadata.title, *parts(metadata.title)[:1], metadata.value("og:title"))}
    others = [each for each in named if key(each.value) not in titles]
    return others or [each for each in named if word_count(each.value) <= _NAME_WORDS]


def is_home_link(link: HtmlElement) -> bool:
    return _HOME_LINK.fullmatch(link.get("href", "#")) is not None


class Heading(NamedTuple):
    element: HtmlElement
    text: str


class Headings:
    """`names` are the keys of the site's names."""

    def __init__(self, metadata: Metadata, doc: Document, names: Collection[str]) -> None:
        self.metadata, self.doc, self.names = metadata, doc, names
        stated = metadata.stated("headline")[:1] + metadata.candidates(*_META_TITLES)
        stated += metadata.stated("name")[:1]
        self.is_described = any(key(each.value) not in names for each in stated)
        """Whether metadata other than the title names a headline."""
        stated.append(Candidate("title", metadata.title))
        self.declared = [each for each in stated if 0 < len(each.value) <= 2 * LONGEST_HEADLINE]
        bare = (without_names(text, names) for text in dict.fromkeys(each.value for each in self.declared))
        self.titles = [title for title in bare if key(title) not in names]
        self.keys = {key(title) for title in self.titles} - {""}
        self._by_tags: dict[tuple[str, ...], list[Heading]] = {}

    def tagged(self, *tags: str) -> list[Heading]:
        if tags not in self._by_tags:
            elements = islice(self.doc.root.iter(*tags), MAX_ELEMENTS)
            self._by_tags[tags] = [Heading(each, text_of(each)) for each in elements]
        return self._by_tags[tags]

    def like_title(self, found: Iterable[Heading], least: float) -> list[Heading]:
        """Those that fit a title at least so well and may be the headline, the best first."""
        fits = {each: fit for each in found if (fit := self.fit(each.text)) >= least}
        fitting = list(filter(self.may_be_headline, fits))
        if len(fitting) < 2:
            return fitting
        penalty = {each: _BOILERPLATE_PENALTY * is_near_boilerplate(each.element) for each in fitting}
        return sorted(fitting, key=lambda each: penalty[each] - fits[each])

    def fit(self, text: str) -> float:
        """How well a text fits the titles, from 0 to 1. It may be all but an unknown site's name."""
        if (own := key(text)) in self.keys:
            return 1
        return max([ALMOST_SAME * (own in self._sides), *(likeness(own, title) for title in self.keys)])

    def may_be_headline(self, heading: Heading) -> bool:
        element, own = heading.element, key(heading.text[:LONGEST_HEADLINE])
        if not own or own in self.names or len(heading.text) > LONGEST_HEADLINE:
            return False
        if is_inside(element, "noscript", "template", "svg") or self._leads_home(heading):
            return False
        is_masthead = _MASTHEAD_CLASS.search(class_words(element))
        if self.is_described:
            return own in self.keys or not is_masthead
        # A title that is the same on all pages would confirm the masthead, so other signs must rule it out.
        return not (is_masthead or own in self._owners or self._tops_content(element))

    def target(self, heading: Heading) -> str | None:
        """The path to which the whole of a heading leads, unless that is this page."""
        inner = (each for each in heading.element.iter("a") if len(text_of(each)) * 2 > len(heading.text))
        link = next(inner, next(heading.element.iterancestors("a"), None))
        if link is None or (url := self.metadata.page.link(link.get("href") or "#")) is None:
            return None
        path = re.sub(r"^/index\.\w+$", "/", path_and_query(url))
        is_permalink = "bookmark" in link.get("rel", "") and key(heading.text) in self.keys
        if key(heading.text) in self.keys:  # The headline may lead to the story's comments.
            path = path_and_query(original_of(url) or url) if is_marked_copy(url) else path
        return None if is_permalink or self._is_own(url) or self._is_own(origin(url) + path) else path

    def _is_own(self, url: str) -> bool:
        return unquote(path_and_query(url)).rstrip("/") in self._own_paths

    def without_kicker(self, heading: Heading) -> str:
        """A heading may hold a kicker, a label or the date beside the headline."""
        element, text = heading
        if not len(element) or text in self.titles:
            return text
        inner = {each: text_of(each) for each in islice(element.iterdescendants("*"), SMALL_BOX)}
        for each, kicker in inner.items():
            is_marked = each.tag == "time" or _KICKER_CLASS().search(class_words(each))
            is_stamp = (
                each.tag in ("span", "small") and _STAMP.fullmatch(kicker) and key(text) not in self.keys
            )
            if (is_marked or is_stamp) and key(kicker) not in self.keys:
                rest = text.removeprefix(kicker).removesuffix(kicker).lstrip(":–-| ").strip()
                text = rest if len(rest) > len(kicker) / 2 or (rest and _STAMP.fullmatch(kicker)) else text
        pieces = [text, *(piece for each, piece in inner.items() if each.tag not in ("em", "i"))]
        pieces += [" ".join((each or "").split()) for each in (element.text, element[-1].tail)]
        fitting = [each for each in pieces if key(each) in self.keys]  # A key ignores a permalink's sign.
        return next((each for each in fitting if each in self.titles), next(iter(fitting), text))

    @cached_property
    def _sides(self) -> set[str]:
        """The starts and ends of the titles that are long enough to be the headline."""
        return {
            key(side)
            for title in self.titles
            for before, _, after in splits(title)
            for side in (before, after)
            if len(side) >= _SIDE_SHARE * max(map(len, parts(title))) and word_count(side) > 1
        }

    @cached_property
    def _owners(self) -> set[str]:
        """The keys of all that the copyright notice at the foot of the page may call its owner."""
        footer = (each.text[:LONGEST_HEADLINE] for each in self.doc.lines[-_FOOTER_LINES:])
        notices = [list(map(key, text.split())) for text in footer if _COPYRIGHT.search(text)]
        spans = list(product(range(2 * _NAME_WORDS), range(1, _NAME_WORDS + 1)))
        return {"".join(words[at : at + size]) for words in notices for at, size in spans}

    @cached_property
    def _own_paths(self) -> set[str]:
        named = canonical(self.metadata)
        urls = (self.metadata.page.url, named.value if named else "")
        return {unquote(path_and_query(url)).rstrip("/") for url in urls if url}

    def _leads_home(self, heading: Heading) -> bool:
        links = (*islice(heading.element.iter("a"), SMALL_BOX), *heading.element.iterancestors("a"))
        may_lead_home = any(map(is_home_link, links))
        return may_lead_home and self.target(heading) == "/"

    def _tops_content(self, element: HtmlElement) -> bool:
        """Whether `element` is outside the page's content, and that has a heading of its own."""
        content = next(self.doc.root.iter("article", "main"), None)
        if content is None or is_inside(element, "article", "main"):
            return False
        return next(content.iter("h1", "h2" if is_in_site_header(element) else "h1"), None) is not None
