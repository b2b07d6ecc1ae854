"""Whether a story names its author: to readers, and in its markup."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from newsmap.audit.findings import NotChecked, PageFault
from newsmap.audit.story import Story
from newsmap.discovery.url_patterns import is_action
from newsmap.evidence.titles import key, word_count
from newsmap.extract.elements import class_words
from newsmap.extract.layout import ASIDE
from newsmap.extract.lines import Line, Piece
from newsmap.extract.linked_data import strings
from newsmap.extract.locales import words
from newsmap.extract.text import SHORT_LINE
from newsmap_pipelines.urls import path_and_query

_NEAR = 12  # Lines above the headline or below the text.
_NAME_WORDS = 6
_COLON = re.compile(r"(?<!\d):|：")  # A label or a caption has one.
_MARK = words(r"author|\bby ?line|\b(?:creator|writer|reporter|user(?:name)?|poster)\b|{author_classes}")
_PROFILE_URL = words(r"\b(?:authors?|users?|profile|staff|members?|people|contributors?|{author_classes})\b")
_BY = words(r"(?:^|\d.{0,9} |[,|·•–—] ?|(?:{published}|written|reporting)\w* )(?:{by}|{maybe_by}):? (\w)")
_ROLE = words(r"(?<![a-z]){author}(?![a-z])")
_LABEL = words(r"(?:{published}|{updated})\w*|\b(?:{by}|{maybe_by})\b")
_BELOW_TEXT = words(r"{tag_pages}|{section_pages}|{comments}|share|print|related|advertisement|.*[.!?]")
_WORD = re.compile(r"[^\W\d]{2,}")
_TWO_WORDS = re.compile(r"\b(?=([^\W\d]{2,}):? (?:\w\. )?([^\W\d]{2,}))")


def author_faults(story: Story) -> Iterator[PageFault | NotChecked]:
    names = strings(story.authors, "name") + story.metadata.values("author")
    near = _lines_near(story)
    has_byline = any(_is_byline(at, names, story) for at in near if story.may_be_own(at))
    beside = (_may_be_name(line, story) for line in story.lines_beside_text())
    may_be_name = any(beside) or any(map(_is_like_a_name, _last_lines(story)))
    if not (has_byline or may_be_name or any(_is_author_box(at, story) for at in near)):
        yield PageFault("no-byline", f"its metadata names {names[0]}") if names else PageFault("no-author")
        return
    if not has_byline:
        yield NotChecked("The byline", "a text may name the author, but that is not certain")
    if story.markup and not story.authors:
        yield PageFault("no-author-in-markup")


def _lines_near(story: Story) -> list[int]:
    layout, start = story.layout, story.first_line
    stop = min(max(max(layout.prose, default=start) + _NEAR, story.box.stop), len(layout.lines))
    return [at for at in range(max(start - _NEAR, 0), stop) if at != start]


def _last_lines(story: Story) -> Iterator[Line]:
    """The paragraphs that end the text. One may be a signature."""
    layout = story.layout
    for at in layout.text[-1:]:
        box = layout.lines[at].block.getparent()
        lines = layout.lines[at : at + _NEAR]
        yield from (line for line in lines if line.block.tag == "p" and line.block.getparent() is box)


def _is_like_a_name(line: Line) -> bool:
    """Whether it is a few words, of which only those like "de" or "von" start in lower case."""
    found = _WORD.findall(line.text)
    is_short = len(found) > 1 and word_count(line.text) <= _NAME_WORDS and not _COLON.search(line.text)
    main = [*found[:1], *(word for word in found if len(word) > len("von")), *found[-1:]]
    return is_short and not any(word[0].islower() for word in main)


def _is_byline(at: int, names: list[str], story: Story) -> bool:
    """By its words, by what its elements are called, or by the page that it links to."""
    line = story.layout.lines[at]
    if any(_is_marked_name(piece, story) for piece in line.pieces):
        return True
    if len(line.text) > 2 * SHORT_LINE:
        return False
    if story.layout.is_prose(at):
        return any(initial.isupper() for initial in _BY().findall(line.text))
    is_caption = "caption" in story.layout.regions(line.holder)
    is_labelled = not is_caption and (_BY().search(line.text) or _ROLE().search(line.text))
    return bool(is_labelled) or any(_has_name(line.text, name) for name in names)


def _is_author_box(at: int, story: Story) -> bool:
    """A sidebar may name this story's author, or another's."""
    line = story.layout.lines[at]
    is_beside = story.layout.regions(line.holder) & ASIDE == {"sidebar"}
    return is_beside and any(_is_marked_name(piece, story) for piece in line.pieces)


def _has_name(text: str, name: str) -> bool:
    """Whether it has the whole name or, as one may be spelled in two ways, half of its words."""
    wanted = set(_WORD.findall(name.casefold())) - {"the"}
    shared = wanted.intersection(_WORD.findall(text.casefold()))
    return bool(key(name) and key(name) in key(text)) or 2 * len(shared) >= len(wanted) > 0


def _is_marked_name(piece: Piece, story: Story) -> bool:
    """An element that is called a byline may hold only the date."""
    href = "" if piece.link is None else story.metadata.page.link(piece.link.get("href", "")) or ""
    is_profile = href and _PROFILE_URL().search(path_and_query(href)) and not is_action(href)
    rest = _WORD.findall(_without_date(piece.text, story))
    has_name = any(_is_no_zone(word, piece.text) for word in rest)
    return has_name and bool(is_profile or _MARK().search(_marks(piece.holder)))


def _marks(holder: HtmlElement) -> str:
    """What an element, those around it and the icons in it are called."""
    boxes = [holder, *holder.iterchildren("i", "img")]
    attributes = (box.get(name, "") for box in boxes for name in ("rel", "itemprop", "property"))
    return " ".join([class_words(holder, 2), *map(class_words, boxes), *attributes])


def _may_be_name(line: Line, story: Story) -> bool:
    """Whether it has, outside links and dates, one word alone or two in a row that start with a capital."""
    if line.heading is not None:
        return _is_like_a_name(line)
    text = _without_date(" ".join(piece.text for piece in line.pieces if piece.link is None), story)
    rest = _WORD.findall(text)
    is_alone = len(rest) == 1 and _is_no_zone(rest[0], text) and not _COLON.search(text)
    is_above = line in story.layout.lines[: story.layout.text_start]
    is_label = line.block.tag in ("header", "dt", "legend") or _BELOW_TEXT().fullmatch(text.strip())
    names = [rest] if is_alone and (is_above or not is_label) else _TWO_WORDS.findall(text)
    return any(not any(word[0].islower() for word in name) for name in names)


def _is_no_zone(word: str, text: str) -> bool:
    """Whether a word that is left of `text` beside its date is more than "GMT"."""
    return len(word) > len("GMT") or not re.search(r"\d", text)


def _without_date(text: str, story: Story) -> str:
    """`text` with a bar for each word of a date or of its label."""
    return _LABEL().sub("|", story.time_words.sub("|", text))
