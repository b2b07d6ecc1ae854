"""A story's own sections, categories and tags. Those of menus, side boxes and other stories do not count."""

import re
from collections.abc import Iterator
from itertools import chain, takewhile
from urllib.parse import unquote

from lxml import etree
from lxml.html import HtmlElement

from newsmap.extract.linked_data import several, string, types_of
from newsmap.extract.locales import words
from newsmap.extract.metadata import Metadata
from newsmap.extract.structure.boilerplate import ancestry, class_words
from newsmap.extract.structure.layout import PARAGRAPH, WHOLE_PAGE_TAGS
from newsmap.extract.structure.teasers import Teasers
from newsmap.extract.text import MAX_ELEMENTS, SHORT_LINE
from newsmap.site_model.titles import key

_MOST = 100
_META = ("article:section", "section", "category", "parsely-section")
_TAG_META = ("article:tag", "parsely-tags", "news_keywords")
_CLASS = re.compile(r"(?<!\S)(?:category|tag|section)-(?!\d+(?!\S))(\S+)")
_BREADCRUMBS = etree.XPath(
    "//*[self::nav or self::ol or self::ul or self::div or self::p]"
    "[contains(@class, 'readcrumb') or contains(@id, 'readcrumb') or contains(@aria-label, 'readcrumb')]"
)
_SECTION_URL = words(r"[/?&](?:{section_pages}|tags?|topics?|cat)[/=][^/?#]")
_SECTION_CLASS = re.compile(r"\b(?:categor\w*|cat|tags?|section|kicker|rubri[ck]\w*|ressort)\b")
_OTHERS = re.compile(
    r"\b(?:nav|navigation|menu|sidebar|widget|related|side|cat-item|cloud|tagcloud|comments?|popular)\b"
)


def sections(metadata: Metadata, teasers: Teasers) -> tuple[str, ...]:
    def stated(*values: str) -> Iterator[str]:
        return (part for text in values for part in (*text.split(","), text))

    own = (each.value for each in metadata.stated("articleSection", "name"))
    named = stated(*own, *(value for name in _META for value in metadata.values(name)))
    tags = [each.value for each in metadata.stated("keywords", "name")]
    tags += [value for name in _TAG_META for value in metadata.values(name)]
    keywords = (word for text in tags for word in text.split(","))
    found: dict[str, str] = {}
    for name in chain(named, _linked(teasers), _breadcrumb(metadata), _in_classes(teasers), keywords):
        if len(name := " ".join(name.split())) < SHORT_LINE and key(name):
            found.setdefault(key(name), name)
    return tuple(found.values())[:_MOST]


def is_sponsored(metadata: Metadata) -> bool:
    return any("advertisercontentarticle" in types_of(node) for node in (metadata.article, metadata.item))


def _in_classes(teasers: Teasers) -> Iterator[str]:
    """WordPress and Ghost write `category-sport` and `tag-rugby` on the story's element."""
    for element in teasers.layout.ancestors:
        if element.tag in ("article", "body") or re.search(r"\b(?:post|hentry)\b", element.get("class", "")):
            yield from map(unquote, _CLASS.findall(element.get("class", "")))


def _breadcrumb(metadata: Metadata) -> Iterator[str]:
    for node in metadata.of_type("breadcrumblist"):
        steps = [each for each in several(node.get("itemListElement")) if isinstance(each, dict)]
        yield from (string(each.get("name")) or string(each.get("item"), "name") for each in steps[1:])
    for box in _BREADCRUMBS(metadata.page.root)[:1]:
        links = box.findall(".//a")
        yield from (link.text_content() for link in links if len(links) < 8 and link.get("href") != "/")


def _linked(teasers: Teasers) -> Iterator[str]:
    layout = teasers.layout
    is_boxed = layout.story_box.tag not in WHOLE_PAGE_TAGS
    box = layout.story_box if layout.story_box.tag in ("article", "main") else layout.outer_box
    for link in box.findall(".//a")[:MAX_ELEMENTS] if layout.heading is not None else ():
        is_marked = not {"tag", "category"}.isdisjoint(link.get("rel", "").split())
        if is_marked or (is_boxed and _may_name_section(link)):
            path = list(takewhile(lambda each: each not in layout.ancestors, ancestry(link)))
            if not any(map(_is_of_others, path)) and not teasers.contain(link):
                yield link.text_content().lstrip("#")


def _may_name_section(link: HtmlElement) -> bool:
    """By its URL or its class, unless it stands in a sentence."""
    if (parent := link.getparent()) is None or len((parent.text or "") + (link.tail or "")) > PARAGRAPH:
        return False
    classes = f"{class_words(link)} {class_words(parent)}"
    return bool(
        _SECTION_URL().search(link.get("href", ""))
        or (_SECTION_CLASS.search(classes) and not link.get("target"))
    )


def _is_of_others(element: HtmlElement) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower().replace("_", " ")
    return element.tag in ("nav", "aside", "article") or bool(_OTHERS.search(names))
