"""The item that passes the pipelines."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from newsmap_pipelines.clock import day_of
from newsmap_pipelines.reasons import Reason

# Tags that the schemas allow and Google no longer documents. The last four belong to the image.
OptionalTag = Literal[
    "access", "genres", "keywords", "stock_tickers", "caption", "title", "geo_location", "license"
]


@dataclass(slots=True, kw_only=True)
class Article:
    """A news sitemap needs its headline, time and language. An archive needs only its URL."""

    url: str
    """The URL that answered 200 with this article."""
    headline: str | None = None
    published: datetime | date | None = None
    """The first publication: a time with the page's offset, or a date alone."""
    counts_from: datetime | None = None
    """`published` as an instant in UTC. If it is None, the pipelines work it out."""
    modified: datetime | date | None = None
    language: str | None = None
    name: str | None = None
    """That of its edition, if the site has several."""
    image: str | None = None
    canonical: str | None = None
    """The URL that the page names as its own, if that is not `url`."""
    fingerprint: str = ""
    """A digest of the text, equal for two copies of one story."""
    tags: dict[OptionalTag, str] = field(default_factory=dict)
    """Values for the optional tags. Lists are comma-separated."""
    alternates: dict[str, str] = field(default_factory=dict)
    """The URL of each language version, by its hreflang code."""
    sources: dict[str, str] = field(default_factory=dict)
    """The rule behind each value."""

    # What the spider has found against it. The pipelines decide what follows from each.
    reason: Reason | None = None
    """Why the page holds no usable article, or is gone."""
    detail: str = ""
    """The rule behind `reason`, in words."""
    noindex: str = ""
    """The tag or header that forbids indexing."""
    blocked_for_google: str = ""
    """The rule of robots.txt that keeps Google from it."""
    copy_of: str | None = None
    """The URL of the page that it is known to be a copy of."""

    @property
    def day(self) -> date | None:
        """The day of publication where the site is."""
        return day_of(self.published) if self.published else None
