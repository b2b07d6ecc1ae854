"""What the page type's rules look at. Each feature is worked out only if a rule asks for it."""

import re
from functools import cached_property
from urllib.parse import unquote

from newsmap.extract.dates import bylines
from newsmap.extract.dates.context import DateContext
from newsmap.extract.linked_data import types_of
from newsmap.extract.locales import words
from newsmap.extract.metadata import Metadata
from newsmap.extract.text import SHORT_LINE
from newsmap.site_model.evidence import Candidate
from newsmap.site_model.titles import SECTION_WORDS, parts, word_count
from newsmap_pipelines.urls import path_and_query

_STATIC_SLUG_WORDS = 3  # As in /terms-of-use.
_PAGE_NUMBER = words(r"\b(?:{page}|start|offset)[/=-]\d+")


class PageFeatures:
    def __init__(
        self,
        metadata: Metadata,
        context: DateContext,
        headlines: tuple[Candidate, ...],
        dates: tuple[Candidate, ...],
    ) -> None:
        self.metadata, self.headlines, self.dates = metadata, headlines, dates
        self._context, self.layout, self.teasers = context, context.layout, context.teasers
        self.path = unquote(path_and_query(metadata.page.url))
        """Empty for a saved page whose URL is unknown."""
        self.classes = set(self.layout.doc.body.get("class", "").split())
        self.og_type = metadata.value("og:type").lower()
        self.markup = metadata.article or metadata.item
        """The schema.org article that the page says it is."""

    @cached_property
    def prose(self) -> int:
        return sum(each.weight for each in self.layout.story)

    @cached_property
    def is_news(self) -> bool:
        """Plugins call any page an Article, but seldom a NewsArticle."""
        return any("news" in each or each == "liveblogposting" for each in types_of(self.markup))

    @cached_property
    def has_headline(self) -> bool:
        """Whether the page shows a heading of more words than a section's name has."""
        return self.layout.heading is not None and word_count(self.headlines[0].value) > SECTION_WORDS

    @cached_property
    def has_story_url(self) -> bool:
        """Stories get a long slug, an id or a date. Static pages and sections get a word or two."""
        path = _PAGE_NUMBER().sub("", self.path)
        slugs = (re.sub("[-_+]", " ", each) for each in path.split("/"))
        has_long_slug = any(word_count(each) > _STATIC_SLUG_WORDS for each in slugs)
        return not path or has_long_slug or bool(re.search(r"\d", path))

    @cached_property
    def shows_date(self) -> bool:
        """Whether the story is dated where readers see it."""
        rules = (bylines.marked, bylines.under_headline, bylines.over_headline, bylines.under_story)
        return any(any(rule(self._context)) for rule in (*rules, bylines.relative))

    @cached_property
    def opening(self) -> int:
        """The weight of the page's own text before its teasers begin in earnest."""
        titles = self.teasers.titles
        return sum(size for at, size in self.teasers.own_prose.items() if len(titles) < 2 or at < titles[1])

    @cached_property
    def opens_as_story(self) -> bool:
        """Under a story's headline come its date and its text. Under a listing's come other headlines."""
        is_named = self.has_headline or (self.has_story_url and self.layout.heading is not None)
        return is_named and self.opening > 0 and self.shows_date

    def is_titled(self, pattern: re.Pattern[str]) -> bool:
        """Whether the headline, or a part of the title that is no site's name, is all of such a phrase."""
        texts = [each.value for each in self.headlines[:1]]
        texts += parts(self.metadata.title)[: 1 if self.dates else None]
        return any(pattern.fullmatch(text.strip(" .…!?")) for text in texts if len(text) < SHORT_LINE)
