"""The article's own picture."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import unquote

from lxml.html import HtmlElement

from newsmap.extract.evidence import Candidate
from newsmap.extract.layout import Layout, is_in_site_header, label
from newsmap.extract.metadata import Metadata
from newsmap.extract.teasers import Teasers
from newsmap_pipelines.urls import absolute, path_and_query

_META_NAMES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")
_SOURCES = (
    "data-src",
    "data-lazy-src",
    "data-original",
    "data-lazy",
    "data-orig-src",
    "src",
    "content",
    "href",
)
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_SOURCE = re.compile(r"([^\s,]\S*?)(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,\s|\s*$)")
_NO_PICTURE_NAME = re.compile(
    r"(?<![ao])logos?\b|\b(?:(?:fav|touch)?icons?|avatars?|sprites?|spacer|placeholder|fallback|no ?(?:image|photo|pic)|masthead|emoji|1x1)\b"
)
# A file that is named by these words alone has no subject.
_NO_SUBJECT = frozenset(
    ["default", "blank", "pixel", "transparent", "clear", "loading", "loader", "spinner", "badge", "button", "btn", "banner", "counter"]
)
_FILLER = frozenset(
    ["site", "og", "fb", "facebook", "twitter", "social", "share", "sharing", "meta", "opengraph", "image", "img", "thumb", "thumbnail", "news", "article", "apple", "cropped", "header", "small", "large", "square", "new", "white", "black", "dark", "light"]
)
_NO_PICTURE_FOLDER = re.compile(
    r"/(?:logos?|icons?|avatars?|emoji|smilies|ads?|banners?|plugins|themes)/|gravatar\."
)
_NO_PICTURE_CLASS = re.compile(
    r"logo|\bicon|avatar|author|byline|emoji|smiley|badge|share|social|sponsor|banner"
)
_FEATURED_CLASS = re.compile(
    r"wp post image|featured|post thumbnail|\b(?:lead|hero|main|article) (?:image|media|photo)"
)
_OLD_FORMAT = re.compile(r"\.(?:jpe?g|png)(?:\?|$)", re.I)
_PHOTO_FORMAT = re.compile(r"\.(?:jpe?g|png|webp|avif)\b", re.I)
_SMALLEST = 120


def images(metadata: Metadata, teasers: Teasers) -> list[Candidate]:
    """The candidates, best first. What metadata names wins, unless the page leads with another picture."""
    tried: set[str] = set()

    def usable(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        for rule, written in candidates:
            if written in tried:
                continue
            tried.add(written)
            url = absolute(written, metadata.page.base_url) if 0 < len(written.strip()) < 2000 else None
            if url and url not in metadata.logos and _is_picture(url, metadata.page.url):
                yield Candidate(rule, url)

    declared = _preferring_old_formats(list(islice(usable(_declared(metadata)), 3)))
    if declared and _shows(teasers.layout, declared[0].value):
        return declared
    for candidate, element in _in_story(teasers):
        for shown in usable([candidate]):
            is_first = not declared or _leads_story(element, teasers.layout)
            return [shown, *declared] if is_first else [*declared[:2], shown]
    return declared


def _declared(metadata: Metadata) -> Iterator[Candidate]:
    stated = metadata.stated("image", "url", "contentUrl")
    yield from stated[:1]
    yield from metadata.candidates(*_META_NAMES)
    yield from stated[1:4] + metadata.stated("thumbnailUrl")[:1]
    yield from (
        Candidate("link rel=image_src", each.get("href", "")) for each in metadata.links["image_src"][:1]
    )


def _leads_story(picture: HtmlElement, layout: Layout) -> bool:
    """Whether `picture` is set as a figure above the story's third paragraph."""
    if next(picture.iterancestors("figure", "picture"), None) is None or not layout.story:
        return False
    third = layout.story[:3][-1].block
    return (
        next(
            (each for each in layout.spine[-1].iter(picture.tag, third.tag) if each in (picture, third)), None
        )
        is picture
    )


def _shows(layout: Layout, url: str) -> bool:
    """Whether the page has the picture at `url` in any size, going by its file name or a long id."""
    path = unquote(unquote(path_and_query(url)))
    names = re.findall(r"([^/=]{3,}?)(?:[-_]\d+x\d+|-scaled)*\.(?:jpe?g|png|webp|avif|gif)", path, re.I)
    marks = [*names, *re.findall(r"[0-9a-f-]{16,}|\d{7,}", path)] or [path.partition("?")[0]]
    pictures = islice(
        layout.spine[min(layout.reach + 1, len(layout.spine) - 1)].iter("img", "source", "amp-img"), 60
    )
    written = (unquote(" ".join(each.values())[:3000]) for each in pictures)
    return any(mark in text for text in written for mark in marks)


def source_of(element: HtmlElement) -> str:
    """The largest form of the picture that an element shows once it has loaded."""
    picture = next(element.iterancestors("picture"), None)
    plain = [
        text for name in _SOURCES if (text := element.get(name, "").strip()) and not text.startswith("data:")
    ]
    holders = [element, *(() if picture is None else picture.iter("source"))]
    sets = (each.get(name, "")[:8000] for each in holders for name in _SOURCE_SETS)
    sized = next((_SOURCE.findall(text) for text in sets if text and not text.startswith("data:")), [])
    largest = str(max(sized, key=lambda each: float(each[1] or 1), default=("",))[0])
    # The plain source is the JPEG where the set offers the same picture as WebP.
    return (
        plain[0]
        if plain and (not largest or (_OLD_FORMAT.search(plain[0]) and not _OLD_FORMAT.search(largest)))
        else largest
    )


def _in_story(teasers: Teasers) -> Iterator[tuple[Candidate, HtmlElement]]:
    """A featured image may stand just outside the story's box; any other must be inside it."""
    layout = teasers.layout
    around = layout.spine[min(layout.reach + 1, len(layout.spine) - 1)]
    for element in islice(around.iter("img", "amp-img"), 80):
        # Pages that load pictures by script keep the plain tag in a <noscript>.
        holder = next(element.iterancestors("noscript"), element).getparent()
        if (
            holder is None
            or (place := layout.place(holder)).aside
            or _is_small(element)
            or is_in_site_header(element)
        ):
            continue
        words = " ".join(
            label(each) for each in (element, *islice(element.iterancestors(), 2)) if each not in layout.spine
        )
        is_featured = _FEATURED_CLASS.search(words)
        if _NO_PICTURE_CLASS.search(words) or re.search(r"\blogo\b", element.get("alt", ""), re.I):
            continue
        is_inside = place.steps <= layout.reach and not layout.is_in_masthead(element)
        if (
            (is_featured or is_inside)
            and not teasers.hold(element)
            and (source := source_of(element))
            and _may_be_photo(element, source)
        ):
            yield Candidate("featured image" if is_featured else "picture in the story", source), element


def _may_be_photo(element: HtmlElement, source: str) -> bool:
    """A GIF or a script's output of no stated size is a counter or a bullet, unless it is set as a figure."""
    is_figure = next(element.iterancestors("figure", "picture"), None) is not None
    return is_figure or bool(_PHOTO_FORMAT.search(source) or element.get("width") or element.get("srcset"))


def _is_small(element: HtmlElement) -> bool:
    """Too small for a photograph, or in the shape of a banner."""
    sizes = [
        int(size[1])
        for name in ("width", "height")
        if (size := re.fullmatch(r"(\d{1,5})(?:px)?", element.get(name, "")))
    ]
    return bool(sizes) and (
        max(sizes) < _SMALLEST or min(sizes) < _SMALLEST / 2 or max(sizes) > 5 * min(sizes)
    )


def _is_picture(url: str, page_url: str) -> bool:
    path = path_and_query(url)
    if path in ("/", path_and_query(page_url)) or re.search(r"\.(?:svg|ico|mp4|html?)(?:\?|$)", path, re.I):
        return False
    return not _NO_PICTURE_FOLDER.search(url.lower()) and not _is_named_as_no_picture(path)


def _is_named_as_no_picture(url: str) -> bool:
    """ "site-logo.png" is none, but "club-shows-its-new-logo.jpg" and ".../8f3a/default.jpg" may well be."""
    folder, _, file = unquote(url).partition("?")[0].lower().rpartition("/")
    words = [
        each
        for each in re.findall(r"1x1|[^\W\d_]{2,}", file.rpartition(".")[0] or file)
        if each not in _FILLER
    ]
    if words == ["default"] and re.search(r"\d{3}", folder):
        return False
    if words and _NO_SUBJECT.issuperset(words):
        return True
    return len(words) <= 3 and (
        "default" in words or bool(_NO_PICTURE_NAME.search(" ".join(words)) or re.search("no.?image", file))
    )


def _preferring_old_formats(found: list[Candidate]) -> list[Candidate]:
    """Between two forms of the first picture, JPEG or PNG, which every reader of sitemaps takes."""

    def stem(candidate: Candidate) -> str:
        return candidate.value.partition("?")[0].rpartition("/")[2].partition(".")[0]

    forms = [each for each in found if stem(each) == stem(found[0]) and _OLD_FORMAT.search(each.value)]
    return list(dict.fromkeys(forms[:1] + found))
