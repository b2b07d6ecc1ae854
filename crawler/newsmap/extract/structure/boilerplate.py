"""The parts that stand on every page of a site, going by their tags, roles and classes."""

import re
from functools import lru_cache
from itertools import islice

from lxml.html import HtmlElement

from newsmap.extract.locales import words
from newsmap.extract.text import MAX_ELEMENTS, MAX_LINE, UNSEEN_TAGS, is_hidden, word_set

NEAR_LEVELS = 3  # Classes and styles further up than this describe the layout, and not the element.
BOX_LEVELS = 4  # How deep a part may be inside a teaser or the site's header.

_TAGS = UNSEEN_TAGS | {"nav", "aside", "dialog"}
_ROLES = word_set("navigation complementary contentinfo dialog alertdialog")
_CLASSES = words(
    r"""\b(?:comments?|comment(?:list|s?area)|{boilerplate_classes}|respond|disqus|sidebar\w*
    |related\w*|recommend\w*|popular|trending|most\ (?:read|viewed|popular)|(?:read|see)\ (?:also|next)
    |more\ (?:stories|news|articles)|(?:latest|recent)\ (?:news|posts?|stories|articles)|nav|navi|navigation
    |navbar|menu|ticker|promo|newsletter|cookies?|consent|modal|popup|outbrain|taboola|advert\w*|ads?
    |author\ bio|widget\ area|prev|previous|next
    |(?<!entry\ )(?<!post\ )(?<!article\ )(?<!story\ )footer)\b""",
    re.X,
)
_MENU_CLASS = re.compile(r"\b(?:nav|navi|navigation|navbar|(?:main|top|sub)?menu)\b")
_HEADER_CLASS = re.compile(r"\s*(?:(?:site header|header|masthead|banner)\s*)+")
# Classes that describe the whole page or the story's topics, and not the element that carries them.
_STATES = re.compile(
    r"(?<!\S)(?:(?:tag|category|format)-|author-(?!b)|\S*?(?:\b(?:has|with|without|no)[-_]|[:\[]))\S*"
)
_WORD_BREAK = re.compile(r"[-_\d]+|(?<=[a-z])(?=[A-Z])")


def class_words(element: HtmlElement) -> str:
    """The words of an element's class and id, in lower case."""
    return _words(element.get("class", "")[:MAX_LINE], element.get("id", "")[:MAX_LINE])


def classes_near(element: HtmlElement, levels: int) -> str:
    return " ".join(map(class_words, ancestry(element, levels)))


def ancestry(element: HtmlElement, levels: int | None = None) -> list[HtmlElement]:
    """An element and its ancestors, up to `levels` of them."""
    return [element, *islice(element.iterancestors(), levels)]


def is_inside(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def is_boilerplate(element: HtmlElement) -> bool:
    """Whether this one element is marked as navigation, comments, a sidebar or the like."""
    if (tag := element.tag) in _TAGS or (tag == "footer" and not is_inside(element, "article")):
        return True
    return element.get("role") in _ROLES or _names_boilerplate(class_words(element)) or is_hidden(element)


def is_near_boilerplate(element: HtmlElement) -> bool:
    """Before the headline is known, only the nearest classes count."""
    near = (each for each in ancestry(element, NEAR_LEVELS) if each.tag not in ("body", "html"))
    is_marked = any(is_boilerplate(each) or "breadcrumb" in class_words(each) for each in near)
    return is_marked or is_inside(element, "nav", "aside", "footer")


def is_in_menu(link: HtmlElement) -> bool:
    near = ancestry(link, BOX_LEVELS)
    is_marked = any(
        each.get("role") == "navigation" or _MENU_CLASS.search(class_words(each))
        for each in near
        if each.tag != "body"
    )
    is_in_footer = is_inside(link, "footer") and not is_inside(link, "article", "main")
    return is_marked or is_in_footer or is_inside(link, "nav") or is_in_site_header(link)


def is_in_site_header(element: HtmlElement) -> bool:
    """Whether `element` is in the header of every page, as against a story's own header."""
    boxes = islice(element.iterancestors(), BOX_LEVELS)
    return not is_inside(element, "article", "main") and any(map(_is_site_header, boxes))


def _is_site_header(box: HtmlElement) -> bool:
    if box.tag != "header" and not _HEADER_CLASS.fullmatch(class_words(box)):
        return box.get("role") == "banner"
    parent = box.getparent()
    is_outermost = parent is not None and parent.tag == "body"
    links = islice(box.iter("nav", "a"), MAX_ELEMENTS)
    return is_outermost or any(each.tag == "nav" or each.get("href") == "/" for each in links)


@lru_cache(maxsize=4096)
def _words(classes: str, identifier: str) -> str:
    return _WORD_BREAK.sub(" ", _STATES.sub("", f"{classes} {identifier}")).lower()


@lru_cache(maxsize=4096)
def _names_boilerplate(classes: str) -> bool:
    return bool(_CLASSES().search(classes))
