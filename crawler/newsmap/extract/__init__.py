"""Reading a page: its headline, time, language and image, and whether it is an article.

`parse` builds the tree and `gather` notes what that one page says. `learn` finds what the pages of a site
have in common, and `settle` decides. None of them touches the network, a database or a clock.
"""

from collections.abc import Mapping
from datetime import datetime

from newsmap.config.reading import ReadingSettings
from newsmap.extract.evidence import Evidence
from newsmap.extract.gathering import gather
from newsmap.extract.page import Page, Unreadable, parse
from newsmap.extract.profile import SiteProfile, learn
from newsmap.extract.reading import Reading, settle

__all__ = [
    "Evidence",
    "Page",
    "Reading",
    "ReadingSettings",
    "SiteProfile",
    "Unreadable",
    "gather",
    "learn",
    "parse",
    "read_page",
    "settle",
]


def read_page(
    body: bytes,
    url: str,
    *,
    fetched_at: datetime,
    headers: Mapping[str, str] | None = None,
    settings: ReadingSettings | None = None,
    site: SiteProfile | None = None,
) -> Reading:
    """Read one page. Raises `Unreadable` if `body` is empty, no HTML or too large."""
    settings = settings or ReadingSettings.model_validate({})
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    page = parse(body, url, headers=headers, fetched_at=fetched_at, encoding=settings.encoding)
    return settle(gather(page, settings), settings, site or SiteProfile())
