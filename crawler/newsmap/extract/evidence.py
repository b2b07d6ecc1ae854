"""What one page says, small enough to keep. Every field has a default, so that old state stays readable."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from newsmap_pipelines.items import OptionalTag
from newsmap_pipelines.reasons import Reason

# The fields of `Evidence` that depend on which heading is the headline.
STORY_FIELDS = (
    "page_type",
    "headlines",
    "dates",
    "day_first",
    "locale_day_first",
    "languages",
    "images",
    "fingerprint",
    "garbled",
    "tags",
)


class Candidate(NamedTuple):
    """A value, and the rule that found it."""

    rule: str
    value: str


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


class Record(BaseModel):
    """A value that is kept in the state."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True, by_alias=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.model_validate_json(text)


class Evidence(Record):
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
    garbled: str = ""
    """The encoding that the bytes do not fit, if there is such a fault."""
    noindex: str = ""
    """The rule that forbids indexing, if any."""
    noimageindex: bool = False
    unavailable_after: str | None = None
    tags: dict[OptionalTag, str] = {}
    alternates: dict[str, str] = {}
    warnings: tuple[str, ...] = ()
    second_reading: "Evidence | None" = Field(
        None, validation_alias="otherwise", serialization_alias="otherwise"
    )
    """How the story reads if its first heading turns out to be the site's name."""
