"""What one page says, small enough to keep: its candidates for each field, with no verdict.

A **slot** names a candidate's place in the site's template, such as `h2.title~4f1c0` or `og:title`.
A **feature** is a fact about a candidate or a page, such as `called_updated`. `decide` weighs it.
"""

import zlib
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from newsmap.evidence.titles import HEADLINE_WORDS, word_count
from newsmap_pipelines.items import OptionalTag
from newsmap_pipelines.reasons import Reason

NAME_SLOTS = ("JSON-LD WebSite", "og:site_name", "JSON-LD publisher", "application-name")
"""Where a page declares its site's name, the most trusted first."""
FIXED = "fixed"
"""The feature of a value that is not weighed: a selector found it, or an earlier version stored it."""


class Candidate(NamedTuple):
    slot: str
    value: str
    features: str = ""
    """Their names, with spaces between them."""
    line: int = -1
    """The number of the line that shows it, or -1 if readers do not see it."""
    prose: int = 0
    """The length of the running text above it."""
    box: tuple[int, int] = (0, 0)
    """For a headline, the first line of the element that holds it and its text, and the line after that."""

    def has(self, feature: str) -> bool:
        return feature in self.features and feature in self.features.split()

    @property
    def is_shown(self) -> bool:
        return self.line >= 0

    @property
    def label(self) -> str:
        """The part of its slot that means something to people."""
        return self.slot.partition("~")[0]


class Teaser(NamedTuple):
    """A link to another page, with what it says of that page."""

    slot: str
    title: str
    date: str = ""
    """The date beside it, as `Evidence` keeps dates."""
    in_menu: bool = False

    @property
    def is_headline(self) -> bool:
        return not self.in_menu and word_count(self.title) >= HEADLINE_WORDS

    def is_like(self, other: "Teaser") -> bool:
        """Whether only the numbers in their titles differ."""
        one, two = ([letter for letter in link.title if not letter.isdigit()] for link in (self, other))
        return self.slot == other.slot and one == two


class StoredModel(BaseModel):
    """A value that is kept in the state. Every field has a default, so that old state stays readable."""

    model_config = ConfigDict(frozen=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.model_validate_json(text)


class Evidence(StoredModel):
    url: str = ""
    canonical: Candidate | None = None
    fetched_at: datetime | None = None
    features: str = ""
    earlier_kind: tuple[Reason | None, str | None] | None = None
    """In evidence that an earlier version stored: why it found the page to be no article, and its rule."""
    title: str = ""
    names: tuple[Candidate, ...] = ()
    """What the page calls its site."""
    headlines: tuple[Candidate, ...] = ()
    dates: tuple[Candidate, ...] = ()
    """In ISO 8601, as precise as the page is. `A|B` is the day-first and the month-first reading."""
    times: tuple[str, ...] = ()
    """The first times of day that it shows without a zone, such as `2:05` for 14:05."""
    modified: str | None = None
    locale_day_first: bool | None = None
    """The order that is usual in the page's language and country."""
    languages: tuple[Candidate, ...] = ()
    images: tuple[Candidate, ...] = ()
    logos: tuple[str, ...] = ()
    fingerprint: str = ""
    """A digest of its main text, or nothing if it has none."""
    excerpt: str = ""
    """The start of all its running text, a paragraph a line."""
    paragraphs: str = ""
    """The `paragraph_digest` of each line of its own text, with spaces between them."""
    text_length: int | None = None
    prose: int = 0
    """The length of all its running text, less the summaries of teasers."""
    teaser_lines: tuple[tuple[int, int], ...] = ()
    """For each of the first titles of other pages, its line and the length of the running text above it."""
    short_links: str = ""
    """The `title_digest` of each of its short links, with spaces between them."""
    garbled: str = ""
    """The encoding that the bytes do not fit, if there is such a fault."""
    noindex: str = ""
    """The rule that forbids indexing, if any."""
    noimageindex: bool = False
    unavailable_after: str | None = None
    web_rules: dict[str, str | bool | None] | None = Field(None, exclude=True)
    """Those three without the rules for Googlebot-News, if that changes them."""
    tags: dict[OptionalTag, str] = {}
    tagged_image: str | None = None
    """The picture that the caption and the licence in `tags` belong to."""
    alternates: dict[str, str] = {}
    sections: tuple[str, ...] = ()
    """Its own sections, categories and tags."""
    labels: tuple[Candidate, ...] = ()
    is_sponsored: bool = False
    warnings: tuple[str, ...] = ()
    teasers: tuple[tuple[str, Teaser], ...] = Field((), exclude=True)
    """What it says of other pages, by their URL. That is stored with those pages."""

    def has(self, feature: str) -> bool:
        return feature in self.features.split()

    @cached_property
    def identity(self) -> str:
        """Equal for the copies of one page."""
        return digest("\n".join([self.fingerprint, *(text.value for text in self.headlines)]))


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def title_digest(title: str) -> str:
    return digest(title)[:4]
