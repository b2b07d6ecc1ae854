"""The pages that an example is compared with: those that runs have stored, and a few that are read now."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from urllib.parse import unquote

from newsmap.config import Config
from newsmap.discovery.responses import read_evidence
from newsmap.discovery.url_patterns import is_index
from newsmap.evidence.mentions import Mentions
from newsmap.evidence.titles import SECTION_WORDS, is_same_title, key, word_count
from newsmap.extract import Evidence, Page, Reading, SiteProfile, settle
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.language.rules import declarations, region
from newsmap.extract.metadata import Metadata
from newsmap.fetch.requests import FetchResult
from newsmap.teach.likeness import ALIKE, Likeness
from newsmap_pipelines.urls import first_match, origin, path_and_query

NONE = "none"
Stored = tuple[Evidence, Mentions]


@dataclass(eq=False)
class SitePage:
    """A page as `config` reads it."""

    evidence: Evidence
    mentions: Mentions
    config: Config
    profile: SiteProfile

    @property
    def url(self) -> str:
        return self.evidence.url

    @property
    def path(self) -> str:
        return path_and_query(self.url)

    @property
    def origin(self) -> str:
        return origin(self.url)

    @cached_property
    def reading(self) -> Reading:
        return settle(self.evidence, self.config, self.profile, self.mentions)

    def shown(self, field: str) -> str:
        """A value of its reading, as text."""
        value = getattr(self.reading, field)
        return value.isoformat() if isinstance(value, date) else value or NONE

    def is_in_doubt(self, flag: str) -> bool:
        """Whether that flag of `teach` would settle a doubt about it."""
        return self.reading.doubt is not None and flag in self.reading.doubt.teach_flags

    @cached_property
    def plain_path(self) -> str:
        """As patterns see it."""
        return unquote(self.path)

    @cached_property
    def standing(self) -> int:
        """How surely the site calls it a story: 2 in a feed, and 1 in a dated teaser."""
        if self.mentions.feed_titles or self.mentions.feed_time:
            return 2
        if is_index(self.url):  # A tag's name stands beside the dates of its stories.
            return 0
        dated = (link.title for link in self.mentions.teasers if link.date and not link.in_menu)
        titles = (key(title) for title in dated if word_count(title) > SECTION_WORDS)
        own = [key(text.value) for text in self.evidence.headlines]
        return int(any(is_same_title(title, text) for title in titles for text in own))

    @cached_property
    def is_list(self) -> bool:
        has_many_dates = any("many_alike" in date.features for date in self.evidence.dates)
        return len(self.evidence.teaser_lines) > 1 or has_many_dates or is_index(self.url)

    @cached_property
    def is_in_a_menu(self) -> bool:
        return bool(self.mentions.teasers) and all(link.in_menu for link in self.mentions.teasers)


@dataclass(eq=False)
class FetchedPage(SitePage):
    tree: Page

    @cached_property
    def parser(self) -> DateParser:
        config, spoken = self.config, tuple(code.value for code in self.evidence.languages)
        spoken = spoken or tuple(filter(None, [config.language]))
        country = region(declarations(Metadata(self.tree)), spoken[0]) if spoken else ""
        return DateParser(self.tree.fetched_at, spoken, country, config.date_format, config.timezone)


class Sample:
    def __init__(
        self,
        config: Config,
        profile: SiteProfile,
        stored: Iterable[Stored],
        responses: Mapping[str, FetchResult],
    ) -> None:
        """Each of `responses` is that of a page in `stored`."""
        self.config, self._profile, self._stored, self._responses = config, profile, list(stored), responses
        self.pages: dict[str, SitePage] = {}
        self.fetched: dict[str, FetchedPage] = {}
        for evidence, mentions in self._stored:
            if response := responses.get(url := evidence.url):
                tree, evidence = read_evidence(response, config)
                self.pages[url] = self.fetched[url] = FetchedPage(evidence, mentions, config, profile, tree)
            else:
                images = tuple(
                    own for own in evidence.images if not first_match(config.not_images, own.value)
                )
                evidence = evidence.model_copy(update={"images": images})
                self.pages[url] = SitePage(evidence, mentions, config, profile)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(page.evidence for page in self.pages.values())

    def like(self, page: SitePage) -> list[SitePage]:
        return [other for other in self.pages.values() if self.likeness.of(other.url, page.url) >= ALIKE]

    def most_like(self, page: SitePage, fetched: list[FetchedPage]) -> FetchedPage:
        return max(fetched, key=lambda other: self.likeness.of(other.url, page.url))

    def under(self, settings: Mapping[str, object]) -> "Sample":
        """The same pages with other settings. Selectors change only those that are fetched."""
        return Sample(self.config.model_copy(update=settings), self._profile, self._stored, self._responses)
