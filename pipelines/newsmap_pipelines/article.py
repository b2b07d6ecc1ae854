"""The item that flows through the pipelines."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

# Tags that the schemas allow and Google no longer documents. The last four belong to the image.
OptionalTag = Literal[
    "access", "genres", "keywords", "stock_tickers", "caption", "title", "geo_location", "license"
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Article:
    url: str
    """The address that answered 200 with this article."""
    headline: str
    published: datetime | date
    """The first publication: a time with the page's offset, or a date alone."""
    counts_from: datetime
    """`published` as an instant in UTC."""
    language: str
    image: str | None = None
    modified: datetime | None = None
    canonical: str | None = None
    """The address that the page names as its own, if that is not `url`."""
    fingerprint: str = ""
    """A digest of the text, equal for two copies of one story."""
    tags: dict[OptionalTag, str] = field(default_factory=dict)
    """The optional tags to write. Lists are comma-separated."""
    sources: dict[str, str] = field(default_factory=dict)
    """The rule behind each value."""
