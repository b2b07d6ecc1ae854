"""A story as the audit's rules see it: the crawl's decisions, and the page itself."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from lxml import etree

from newsmap.decide.case import Case
from newsmap.evidence.titles import key
from newsmap.evidence.urls import group_pattern
from newsmap.extract import Reading, parse
from newsmap.extract.dates.vocabulary import time_words
from newsmap.extract.image_files import is_photograph
from newsmap.extract.images import source_of
from newsmap.extract.layout import Layout
from newsmap.extract.lines import Document, Line
from newsmap.extract.linked_data import Node, strings
from newsmap.extract.metadata import Metadata
from newsmap.extract.text import SHORT_LINE
from newsmap.fetch.requests import FetchResult
from newsmap.history.known_pages import KnownPages

_MOST_IMAGES = 3
_STORY_IMAGES = etree.XPath("//article//img | //figure//img")
_FRAME = frozenset({"header", "footer", "sidebar"})
_ELSEWHERE = frozenset({"menu", "comments", "related", "hidden"})
_OF_THE_SITE = frozenset({"same_on_most_pages", "same_on_several_pages", "called_a_logo", "portrait"})
_BESIDE = 2  # Lines.
_MOST_LINES = 12  # Between a headline and its byline.


@dataclass(frozen=True)
class Story:
    reading: Reading
    case: Case
    metadata: Metadata
    size: int
    """In bytes."""

    @classmethod
    def of(cls, result: FetchResult, known: KnownPages) -> "Story":
        record, encoding = known.registry[result.url], known.config.encoding
        page = parse(result.body, result.url, headers=result.headers, fetched_at=result.at, encoding=encoding)
        reading, case = known.readings.of(record), known.readings.case_of(record)
        return cls(reading, case, Metadata(page), len(result.body))

    @cached_property
    def layout(self) -> Layout:
        return Layout(Document(self.metadata.page, self.reading.canonical))

    @property
    def template(self) -> str:
        """Its URL pattern, and the element that holds its headline."""
        heading = self.case.heading
        return group_pattern(self.reading.url) + (f" (headline in {heading.label})" if heading else "")

    @cached_property
    def markup(self) -> Node:
        """Its article in JSON-LD or microdata, or nothing if only its type is known."""
        markup = self.metadata.item | self.metadata.article
        return markup if markup.keys() - {"@type"} else {}

    @cached_property
    def authors(self) -> list[Any]:
        """Those in the markup that have a name."""
        authors = self.metadata.resolved(self.markup.get("author"))
        return [author for author in authors if strings(author, "name")]

    @cached_property
    def images(self) -> list[str]:
        """The pictures that it names to Google, or else the one that leads its text. Logos are left out."""
        page, lead = self.metadata.page, self.case.answers["image"].value
        stated = self.metadata.stated("image", "url", "contentUrl")
        named = [*stated[:1], *self.metadata.candidates("og:image"), *stated[1:]]
        sources = (page.source(image.value) for image in named)
        urls = [url for url in sources if url and url not in self.metadata.logos]
        in_story = {page.source(source_of(image)) for image in _STORY_IMAGES(page.root)}
        photographs = [url for url in urls if is_photograph(url) or (url in in_story and "logo" not in url)]
        return list(dict.fromkeys(photographs))[:_MOST_IMAGES] or ([lead] if lead else [])

    @property
    def may_have_image(self) -> bool:
        """Whether it shows a picture of its own, be that its lead image or not."""
        options = (weighed.option for weighed in self.case.answers["image"].options)
        shown = (option.features for option in options if option.candidate.is_shown)
        is_own = ("within_text" in features or _OF_THE_SITE.isdisjoint(features) for features in shown)
        labels = (image.get("alt", "") for image in _STORY_IMAGES(self.metadata.page.root))
        return any(is_own) or self.reading.headline in labels

    @property
    def time_words(self) -> re.Pattern[str]:
        return time_words(self.reading.language or "en")

    @property
    def first_line(self) -> int:
        return self.case.heading.line if self.case.heading else self.layout.text_start

    @property
    def box(self) -> range:
        """The lines of the element that holds its headline and its text, unless that is the whole page."""
        start, stop = self.case.heading.box if self.case.heading else (0, 0)
        return range(start, stop) if start else range(0)

    def may_be_own(self, at: int) -> bool:
        """Whether a line may be about this story, and is no part of the frame that all pages have."""
        line = self.layout.lines[at]
        holders = (piece.holder for piece in line.pieces if piece.text.strip())
        regions = self.layout.regions(line.holder).intersection(*map(self.layout.regions, holders))
        is_in_frame = regions & _FRAME and not (at in self.box or 0 < at - self.first_line <= _BESIDE)
        is_masthead = at < self.first_line and key(line.text).startswith(tuple(self.case.names))
        return regions.isdisjoint(_ELSEWHERE) and not is_in_frame and not is_masthead and "©" not in line.text

    def lines_beside_text(self) -> Iterator[Line]:
        """The short lines just above the headline, between it and the text, and just below the text."""
        layout, start = self.layout, self.first_line
        above = takewhile(self.may_be_own, reversed(range(max(start - _BESIDE, 0), start)))
        between = range(start + 1, min(layout.text_start, start + _MOST_LINES))
        below = range(max(layout.text, default=len(layout.lines)) + 1, len(layout.lines))[:_BESIDE]
        for line in (layout.lines[at] for at in (*above, *between, *below) if self.may_be_own(at)):
            if len(line.text) < SHORT_LINE and "caption" not in layout.regions(line.holder):
                yield line

    def sound_markup(self, publication: str | None) -> str:
        """The JSON-LD that it should have. What the page does not say stands in capitals."""
        reading, author = self.reading, next(iter(self.authors), None)
        published = reading.published.isoformat() if reading.published else "TIME OF PUBLICATION"
        name = next(iter(strings(author, "name")), self.metadata.value("author") or "NAME OF THE AUTHOR")
        profile = strings(author, "url", "sameAs") if isinstance(author, dict) else []
        article = {
            "@context": "https://schema.org",
            "@type": "NewsArticle",
            "mainEntityOfPage": reading.url,
            "headline": reading.headline or "HEADLINE",
            "image": self.images or ["URL OF THE PICTURE"],
            "datePublished": published,
            "dateModified": reading.modified.isoformat() if reading.modified else published,
            "author": [
                {"@type": "Person", "name": name, "url": next(iter(profile), "URL OF THE AUTHOR'S PAGE")}
            ],
            "publisher": {"@type": "Organization", "name": publication or "NAME OF THE PUBLICATION"},
        }
        text = json.dumps(article, ensure_ascii=False, indent=2).replace("<", "\\u003c")
        return f'<script type="application/ld+json">\n{text}\n</script>'
