"""What one page says, small enough to keep. Every field has a default, so that old state stays readable."""

from collections.abc import Iterable
from datetime import datetime
from enum import Flag, StrEnum, auto
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from newsmap.site_model.outline import Outline, Teaser
from newsmap_pipelines.items import OptionalTag
from newsmap_pipelines.reasons import Reason


class Trait(Flag):
    """What a rule's result means for later decisions."""

    NONE = 0
    CONFIGURED = auto()  # The user's selector found it, so no rule may doubt it.
    DISPLAYED = auto()  # Readers see this text, so the site's name is never cut from it.
    INFERRED = auto()  # The date is taken for the story's by where it stands, so the template knows better.
    APPROXIMATE = auto()  # The time is right only to the hour, so a feed's is better.
    OWN_IMAGE = auto()  # The picture is the story's, even if many other stories have it.


class Rule(StrEnum):
    """A rule's stored name, its traits, and the label that people see.

    The stored name is in users' state and must never change. To reword a rule, give it a label.
    """

    traits: Trait
    label: str

    def __new__(cls, stored: str, traits: Trait = Trait.NONE, label: str = "") -> Self:
        member = str.__new__(cls, stored)
        member._value_, member.traits, member.label = stored, traits, label or stored
        return member

    WEBSITE = "JSON-LD WebSite"
    SITE_NAME = "og:site_name"
    PUBLISHER = "JSON-LD publisher"
    APPLICATION_NAME = "application-name"

    HEADLINE_SELECTOR = "headline_selector", Trait.CONFIGURED | Trait.DISPLAYED
    H1_LIKE_TITLE = "h1 like the title", Trait.DISPLAYED
    H1_OF_ARTICLE = "h1 of the article", Trait.DISPLAYED
    HEADING_LIKE_TITLE = "heading like the title", Trait.DISPLAYED
    H1 = "h1", Trait.DISPLAYED
    LINE_LIKE_TITLE = "prominent line like the title", Trait.DISPLAYED
    PROMINENT_LINE = "prominent line", Trait.DISPLAYED
    LINE_LIKE_TEASER = "line like its title in a feed or a teaser", Trait.DISPLAYED
    TEMPLATE = "its place in the template", Trait.DISPLAYED | Trait.INFERRED

    PUBLISHED_SELECTOR = "published_selector", Trait.CONFIGURED
    MARKED_DATE = "marked as published", Trait.INFERRED
    BYLINE = "byline", Trait.INFERRED
    DATE_IN_HEADING = "date in the heading", Trait.INFERRED
    DATE_ABOVE = "date above the headline", Trait.INFERRED
    DATE_BELOW = "date under the story", Trait.INFERRED
    SCRIPT_DATE = "script", Trait.INFERRED
    DATELINE = "dateline", Trait.INFERRED
    ONLY_DATE = "only date in the story's box", Trait.INFERRED
    ONLY_TIME = "only time element", Trait.INFERRED
    ONLY_LABELLED = "only date called published", Trait.INFERRED
    URL_DATE = "address", Trait.INFERRED, "URL"
    TEASER_DATE = "date beside its teaser", Trait.INFERRED
    RELATIVE_TIME = "relative time", Trait.INFERRED | Trait.APPROXIMATE

    IMAGE_SELECTOR = "image_selector", Trait.CONFIGURED | Trait.OWN_IMAGE
    FEATURED_IMAGE = "featured image", Trait.OWN_IMAGE
    SHOWN_WITH_STORY = "shown with the story", Trait.OWN_IMAGE


NAME_RULES = (Rule.WEBSITE, Rule.SITE_NAME, Rule.PUBLISHER, Rule.APPLICATION_NAME)  # The most trusted first.
_RULES = {rule.value: rule for rule in Rule}


class Candidate(NamedTuple):
    """A value, and the stored name of the rule that found it.

    A name needs a `Rule` only if some decision depends on it, or if people should see other words.
    """

    rule: str
    value: str

    def confirmed_by(self, rule: Rule) -> "Candidate":
        return Candidate(f"{self.rule}, {rule}", self.value)

    def has(self, trait: Trait) -> bool:
        return any(trait & _RULES[name].traits for name in self.rule.split(", ") if name in _RULES)

    @property
    def label(self) -> str:
        return ", ".join(_RULES[name].label if name in _RULES else name for name in self.rule.split(", "))


def distinct(candidates: Iterable[Candidate | None], limit: int) -> tuple[Candidate, ...]:
    """The first candidate for each value."""
    first: dict[str, Candidate] = {}
    for each in filter(None, candidates):
        first.setdefault(each.value, each)
    return tuple(first.values())[:limit]


class PageType(NamedTuple):
    """Why a page is no article, or None, and the rule that decided."""

    reason: Reason | None
    detail: str
    is_certain: bool = False
    """Whether the page says so itself, so that the site's other pages cannot overrule it."""


class StoredModel(BaseModel):
    """A value that is kept in the state."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True, by_alias=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.model_validate_json(text)


class Evidence(StoredModel):
    """Candidates stand in the order of their rules, the best first. An alias is a field's stored name."""

    url: str = ""
    canonical: Candidate | None = None
    page_type: PageType = Field(
        PageType(Reason.NO_DATE, ""), validation_alias="verdict", serialization_alias="verdict"
    )
    """`NO_DATE` says that the page is an article if a date is found for it."""
    title: str = ""
    names: tuple[Candidate, ...] = ()
    """What the page calls its site."""
    headlines: tuple[Candidate, ...] = ()
    dates: tuple[Candidate, ...] = ()
    """In ISO 8601, as precise as the page is. `A|B` is the day-first and the month-first reading."""
    modified: str | None = None
    day_first: bool | None = None
    """The order that the page's unambiguous numeric dates show."""
    locale_day_first: bool | None = None
    """The order that is usual in the page's language and country."""
    languages: tuple[Candidate, ...] = ()
    images: tuple[Candidate, ...] = ()
    logos: tuple[str, ...] = ()
    fingerprint: str = ""
    text_length: int | None = None
    garbled: str = ""
    """The encoding that the bytes do not fit, if there is such a fault."""
    noindex: str = ""
    """The rule that forbids indexing, if any."""
    noimageindex: bool = False
    unavailable_after: str | None = None
    web_rules: dict[str, str | bool | None] | None = Field(None, exclude=True)
    """Those three without the rules for Googlebot-News, if that changes them."""
    tags: dict[OptionalTag, str] = {}
    alternates: dict[str, str] = {}
    sections: tuple[str, ...] = ()
    """Its own sections, categories and tags."""
    is_sponsored: bool = False
    speaks_of_access: bool = False
    """Whether its heading is about consent, cookies or a subscription."""
    warnings: tuple[str, ...] = ()
    fetched_at: datetime | None = None
    outline: Outline | None = None
    teasers: tuple[tuple[str, Teaser], ...] = Field((), exclude=True)
    """What it says of other pages, by their URL. That is stored with those pages."""
