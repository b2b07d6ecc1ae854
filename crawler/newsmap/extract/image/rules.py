"""What metadata names wins, unless the page does not show that picture and leads with another."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from lxml.html import HtmlElement

from newsmap.extract.image.files import OLD_FORMAT, PHOTO_FORMAT, is_photograph, marks_of, stem
from newsmap.extract.metadata import Metadata
from newsmap.extract.structure.boilerplate import ancestry, class_words, is_in_site_header, is_inside
from newsmap.extract.structure.layout import OPENING, Layout
from newsmap.extract.structure.teasers import Teasers
from newsmap.extract.text import MAX_CANDIDATES, MAX_ELEMENTS, MAX_VALUE
from newsmap.site_model.evidence import Candidate, Rule, distinct

_META_NAMES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src", "content", "href")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_SIZED_SOURCE = re.compile(r"([^\s,]\S*?)(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,\s|\s*$)")
_OTHER_CLASS = re.compile(r"logo|\bicon|avatar|emoji|smiley|badge|\bshare\b|social|sponsor")
_AUTHOR_CLASS = re.compile("author|byline")
_FEATURED_CLASS = re.compile(
    r"wp post image|featured|post thumbnail|\b(?:lead|hero|main) (?:image|media|photo)"
)

_MAX_DECLARED = 3  # The others are crops of the same picture.
_SMALLEST = 120  # Pixels. A smaller picture is an icon or a portrait of the author.
_LARGEST_PORTRAIT = 500
_BANNER_RATIO = 5  # A picture that is so many times as wide as it is high is a banner.
_LONGEST_URL = 2000  # Sitemaps take no URL of 2,048 characters.


def images(metadata: Metadata, teasers: Teasers) -> list[Candidate]:
    """The candidates, best first."""
    usable = (_usable(each, metadata) for each in distinct(_declared(metadata), MAX_ELEMENTS))
    declared = _old_format_first(list(islice(filter(None, usable), _MAX_DECLARED)))
    if declared and _is_shown(declared[0].value, teasers.layout):
        return [declared[0].confirmed_by(Rule.SHOWN_WITH_STORY), *declared[1:]]
    for candidate, element in _story_pictures(teasers):
        if shown := _usable(candidate, metadata):
            is_first = not declared or _leads_story(element, teasers.layout)
            return [shown, *declared] if is_first else [*declared[: _MAX_DECLARED - 1], shown]
    return declared


def _declared(metadata: Metadata) -> Iterator[Candidate]:
    stated = metadata.stated("image", "url", "contentUrl")
    yield from stated[:1]
    yield from metadata.candidates(*_META_NAMES)
    yield from stated[1:MAX_CANDIDATES] + metadata.stated("thumbnailUrl")[:1]
    for link in metadata.links["image_src"][:1]:
        yield Candidate("link rel=image_src", link.get("href", ""))


def _usable(candidate: Candidate, metadata: Metadata) -> Candidate | None:
    page = metadata.page
    url = page.source(candidate.value) if len(candidate.value) < _LONGEST_URL else None
    if url and url not in (page.url, page.base_url, *metadata.logos) and is_photograph(url):
        return Candidate(candidate.rule, url)
    return None


def _old_format_first(found: list[Candidate]) -> list[Candidate]:
    """Between two forms of the first picture, JPEG or PNG, which every reader of sitemaps takes."""
    forms = [each for each in found if stem(each.value) == stem(found[0].value)]
    old = [each for each in forms if OLD_FORMAT.search(each.value)]
    return list(distinct(old[:1] + found, MAX_CANDIDATES))


def _story_pictures(teasers: Teasers) -> Iterator[tuple[Candidate, HtmlElement]]:
    """A featured image may stand just outside the story's box; any other must be inside it."""
    layout = teasers.layout
    for element in islice(layout.outer_box.iter("img", "amp-img"), MAX_ELEMENTS):
        # These tags hide text, but hold the plain form of a lazy picture or enlarge one on a click.
        place = layout.place(ancestry(next(element.iterancestors("noscript", "button"), element), 1)[-1])
        if place.is_boilerplate or _is_small(element) or is_in_site_header(element):
            continue
        words = " ".join(class_words(each) for each in ancestry(element, 2) if each not in layout.ancestors)
        is_portrait = _AUTHOR_CLASS.search(words) and max(_sizes(element), default=0) < _LARGEST_PORTRAIT
        if is_portrait or _OTHER_CLASS.search(words) or re.search(r"\blogo\b", element.get("alt", ""), re.I):
            continue
        is_featured = _FEATURED_CLASS.search(words)
        is_inside_box = place.steps <= layout.story_level and not layout.is_in_masthead(element)
        is_placed = is_featured or is_inside_box or layout.is_on_top_of_story(element)
        if is_placed and _is_photo(element, source := source_of(element)) and not teasers.contain(element):
            yield Candidate(Rule.FEATURED_IMAGE if is_featured else "picture in the story", source), element


def pictures_near(metadata: Metadata, teasers: Teasers) -> Iterator[tuple[HtmlElement, str]]:
    """The photographs in and around the story's box, whatever their classes say."""
    layout = teasers.layout
    for element in islice(layout.outer_box.iter("img", "amp-img"), MAX_ELEMENTS):
        if _is_small(element) or is_in_site_header(element) or layout.place(element).is_boilerplate:
            continue
        if _is_photo(element, source := source_of(element)) and not teasers.contain(element):
            yield from ((element, each.value) for each in [_usable(Candidate("", source), metadata)] if each)


def source_of(element: HtmlElement) -> str:
    """The largest form of the picture that an element shows once it has loaded."""
    plain = _first_attribute([element], _SOURCES)
    picture = next(element.iterancestors("picture"), None)
    holders = [element] if picture is None else [element, *picture.iter("source")]
    sized = _SIZED_SOURCE.findall(_first_attribute(holders, _SOURCE_SETS))
    largest = str(max(sized, key=lambda each: float(each[1] or 1), default=[plain])[0])
    # The plain source is the JPEG where the set offers the same picture as WebP.
    return plain if OLD_FORMAT.search(plain) and not OLD_FORMAT.search(largest) else largest


def _leads_story(picture: HtmlElement, layout: Layout) -> bool:
    """Whether `picture` is set as a figure in the story's opening."""
    if not is_inside(picture, "figure", "picture") or not layout.story:
        return False
    last = layout.story[:OPENING][-1].block
    in_order = layout.doc.root.iter(str(picture.tag), str(last.tag))
    return next(each for each in in_order if each in (picture, last)) is picture


def _is_shown(url: str, layout: Layout) -> bool:
    """Whether the picture at `url` stands near the story, in any size."""
    marks = marks_of(url)
    pictures = islice(layout.outer_box.iter("img", "source", "amp-img"), MAX_ELEMENTS)
    written = ((each, unquote(" ".join(each.values())[:MAX_VALUE])) for each in pictures)
    same = (each for each, text in written if any(mark in text for mark in marks))
    return any(not is_in_site_header(each) and not layout.is_in_masthead(each) for each in same)


def _first_attribute(elements: list[HtmlElement], names: tuple[str, ...]) -> str:
    values = (each.get(name, "").strip() for each in elements for name in names)
    return next((value[:MAX_VALUE] for value in values if value and not value.startswith("data:")), "")


def _is_photo(element: HtmlElement, source: str) -> bool:
    """A GIF or a script's output of no stated size is a counter or a bullet, unless it is set as a figure."""
    is_sized = element.get("width") or element.get("srcset")
    is_figure = is_inside(element, "figure", "picture")
    return bool(source and (PHOTO_FORMAT.search(source) or is_sized or is_figure))


def _sizes(element: HtmlElement) -> list[int]:
    written = (re.fullmatch(r"([1-9]\d{0,4})(?:px)?", element.get(name, "")) for name in ("width", "height"))
    return sorted(int(each[1]) for each in written if each)


def _is_small(element: HtmlElement) -> bool:
    """Too small for a photograph, or in the shape of a banner."""
    sizes = _sizes(element)
    return bool(sizes) and (sizes[-1] < _SMALLEST or sizes[0] < max(_SMALLEST / 2, sizes[-1] / _BANNER_RATIO))
