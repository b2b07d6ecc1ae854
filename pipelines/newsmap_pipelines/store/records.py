"""What the news state holds. The fields are the columns of its tables."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from newsmap_pipelines.reasons import Reason


@dataclass(slots=True, kw_only=True)
class PageRecord:
    """A URL that a crawl has met, and what became of it."""

    url: str
    reason: Reason = Reason.UNVISITED
    detail: str = ""
    via: str | None = None
    """The page on which it was first found."""
    first_seen: datetime
    last_seen: datetime
    expected: bool = False
    """Whether it turned up where new stories do, under an address like theirs."""

    fetched_at: datetime | None = None
    """When it last gave an answer that counted."""
    read_with: str | None = None
    """A digest of the settings of that time."""
    etag: str | None = None
    last_modified: str | None = None
    failures: int = 0
    """Failed attempts since then."""
    trouble: str = ""
    """What went wrong in the last of them."""
    due_at: datetime | None = None
    """When to fetch it again."""

    evidence: str | None = None
    """What the page said, as JSON."""
    feed_time: datetime | None = None
    headline: str | None = None
    fingerprint: str | None = None
    canonical: str | None = None
    published: datetime | date | None = None
    """Its first publication. This outlasts a takedown."""
    redated: bool = False
    """Whether the page has since claimed a later date."""
    counts_from: datetime | None = None
    """`published` as an instant or, while the date is in doubt, its reading nearest to `first_seen`."""


@dataclass(slots=True, kw_only=True)
class ListRecord:
    """A page, feed or sitemap that is read for its links, as of the last run that followed them all."""

    url: str
    kind: Literal["front", "feed", "sitemap"]
    links: str | None = None
    """A short digest of each link, apart by spaces."""
    etag: str | None = None
    last_modified: str | None = None
    read_at: datetime
    walked_at: datetime | None = None
    """When its later pages were last read to the end of the window."""
    led_at: datetime | None = None
    """When it was last the first to show a fresh story."""
    depth: int | None = None
    """How many clicks through menus it lies from the home page, if they lead to it."""
    regular: bool = False
    """Whether it is worth reading often even if it has led to nothing lately."""


@dataclass(slots=True, kw_only=True)
class SitemapEntry:
    """An article's stay in the sitemap."""

    url: str
    headline: str
    published: datetime | date
    counts_from: datetime
    language: str
    image: str | None
    sources: dict[str, str]
    listed_at: datetime
    left_at: datetime | None = None

    @property
    def lag(self) -> float | None:
        """Seconds from publication to listing, where the time of day is known."""
        if not isinstance(self.published, datetime):
            return None
        return max((self.listed_at - self.counts_from).total_seconds(), 0)
