"""What a page's markup and its URL say of its kind."""

import re
from urllib.parse import unquote

from newsmap.evidence.features import present, size, word_set
from newsmap.evidence.titles import parts, word_count
from newsmap.extract.elements import is_inside
from newsmap.extract.layout import Layout
from newsmap.extract.linked_data import types_of
from newsmap.extract.locales import words
from newsmap.extract.metadata import Metadata
from newsmap.extract.text import MAX_ELEMENTS, SHORT_LINE
from newsmap_pipelines.urls import path_and_query

_URLS = {
    "url_of_a_tag": words(
        r"/{tag_pages}(?:/(?![\d.]+\w*/?$)[^/-]*(?:-[^/-]+){0,2})?(?:/page/\d+)?(?:/|/index\.\w+)?$|[?&]{tag_pages}="
    ),
    "url_of_a_section": words(
        r"/(?:cat(?:egory)?[_-]\d+|{section_pages}(?:/[^/\d-]*(?:-[^/\d-]+){0,2})?)(?:/page/\d+)?(?:/|\.\w+)?$"
    ),
    "url_of_a_calendar": words(
        r"(?:/|(?:m|month|year|date)=)(?:19|20)\d\d(?:(?:[/_-]\d\d?){0,2}(?:/|/index\.\w+)?|[/_-]\d\d\.\w+)$"
    ),
    "url_of_a_later_page": words(r"\b(?:{page}|start|offset)[/=_-]?\d+(?:/|/index\.\w+|\.\w+)?(?:$|&)"),
    "url_of_a_language": words(r"^/[a-z]{2}(?:[-_][a-z]{2})?/?(?:index\.\w+)?$"),
    "url_with_a_month": words(r"[/=_-](?:19|20)\d\d[/_-]?[01]\d.*[^\W\d]{3}"),
    "url_with_a_number": words(r"\d"),
    "url_with_a_query": words(r"\?"),
    "url_of_news": words(r"[/?=]{news_pages}[/=._?\d].*\w"),
    "url_of_events": words(r"[/?=]{event_pages}[/=._?\d].*\w"),
}
_TITLES = {
    "titled_as_a_challenge": words("{bot_challenge}"),
    "titled_as_missing": words(
        r"(?:(?:{error}|http|404|410)\W+){0,4}(?:404|{not_found})(?:\W+(?:404|{error})){0,2}"
    ),
    "titled_as_a_static_page": words("{static_pages}"),
}
# The classes that WordPress, Drupal, Joomla and Ghost put on <body>.
_BODY_CLASSES = {
    "body_class_of_a_post": word_set("single-post post-template node-type-article page-node-type-article"),
    "body_class_of_a_list": word_set(
        """archive search-results page-taxonomy path-taxonomy path-frontpage view-category view-featured
        tag-template author-template home-template paged"""
    ),
    "body_class_of_a_page": word_set(
        "page-template page-template-default attachment single-product node-type-page page-node-type-page"
    ),
}
_LIST_TYPES = ("collectionpage", "searchresultspage", "profilepage")
_OTHER_TYPES = ("aboutpage", "contactpage", "checkoutpage", "product", "jobposting", "service", "event")
_LOGIN_TEXT = 200  # A login page has no more running text.


def page_features(metadata: Metadata, layout: Layout) -> list[str]:
    path = unquote(path_and_query(metadata.page.url))
    linked = sum(len(line.text) for line in layout.lines if line.is_link and not layout.is_aside(line.holder))
    found = [*(_of_url(path) if path else ()), *_of_markup(metadata, layout), *_of_titles(metadata, layout)]
    is_locked = _is_locked(metadata, layout)
    return present(*found, mostly_links=linked > layout.prose_above[-1], asks_for_password=is_locked)


def _of_url(path: str) -> list[str]:
    *_, last = re.sub(r"(?:/index)?\.\w+$", "", path).rstrip("/").split("/")
    slug = re.sub(r"[-_+]", " ", last.rpartition("=")[2])
    found = [name for name, pattern in _URLS.items() if pattern().search(path)]
    is_static = _TITLES["titled_as_a_static_page"]().fullmatch(slug)
    return present(*found, size("words_in_url", word_count(slug), (2, 4)), url_of_a_static_page=is_static)


def _of_markup(metadata: Metadata, layout: Layout) -> list[str]:
    classes = set(layout.doc.body.get("class", "").split())
    classes |= {"page-template"} if any(name.startswith("page-id-") for name in classes) else set()
    types, og_type = types_of(metadata.article or metadata.item), metadata.value("og:type").lower()
    return [name for name, known in _BODY_CLASSES.items() if classes & known] + present(
        marked_as_article=types,
        marked_as_news=any("news" in name or name == "liveblogposting" for name in types),
        marked_as_list=not types and metadata.of_type(*_LIST_TYPES),
        marked_as_other=not types and (metadata.of_type(*_OTHER_TYPES) or og_type.startswith("product")),
        marked_as_web_page=not types and metadata.of_type("webpage"),
        og_type_article=og_type == "article",
        og_type_website=og_type == "website",
    )


def _of_titles(metadata: Metadata, layout: Layout) -> list[str]:
    headings = [line.text for line in layout.lines[:MAX_ELEMENTS] if line.block.tag == "h1"]
    headings = headings or [line.text for line in layout.lines[:3] if not line.is_link]
    texts = [text.strip(" .…!?") for text in parts(metadata.title) + headings[:2] if len(text) < SHORT_LINE]
    found = [name for name, pattern in _TITLES.items() if any(map(pattern().fullmatch, texts))]
    return found or present(titled_as_missing="error404" in layout.doc.body.get("class", "").split())


def _is_locked(metadata: Metadata, layout: Layout) -> bool:
    """Whether a password form stands in place of the text. Above a paywall's form is a story to be listed."""
    inputs = (field for field in layout.doc.elements if field.tag == "input" and not layout.is_aside(field))
    fields = [field for field in inputs if field.get("type", "").lower() == "password"]
    if not fields or sum(line.is_link and line.heading is not None for line in layout.lines) > 2:
        return False
    is_declared = metadata.article or metadata.item or metadata.value("og:type") == "article"
    is_beside = layout.doc.root.find(".//article/h1") is not None and not is_inside(fields[0], "article")
    is_bare = layout.prose_above[-1] < _LOGIN_TEXT and len(layout.lines) < MAX_ELEMENTS / 4
    is_wordpress = any(field.get("name") == "post_password" for field in fields)
    return is_wordpress or (is_bare and not is_declared and not is_beside)
