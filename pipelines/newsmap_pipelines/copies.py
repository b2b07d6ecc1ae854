"""The rules that tell a story from its copies, and say which address stands for it."""

import hashlib
from collections.abc import Callable
from datetime import date, datetime
from typing import Protocol

from newsmap_pipelines.clock import instant
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import is_marked_copy, original_of

_MAX_HOPS = 8
# Templates often name the home page, a section or a dead address as every story's canonical.
_NO_ORIGINAL = {
    Reason.LISTING,
    Reason.NOT_ARTICLE,
    Reason.NOT_FOUND,
    Reason.SOFT_404,
    Reason.NOT_HTML,
    Reason.FEED,
    Reason.REDIRECT,
}


class Seen(Protocol):
    """What the state knows of an address."""

    @property
    def reason(self) -> Reason: ...
    @property
    def detail(self) -> str:
        """For a redirect, its target."""

    @property
    def headline(self) -> str | None: ...
    @property
    def canonical(self) -> str | None: ...


Lookup = Callable[[str], Seen | None]


def copy_of(url: str, headline: str, canonical: str | None, lookup: Lookup) -> str | None:
    """The address of the page that this article is a copy of, or None if it stands for itself."""
    target = _landing(canonical, lookup) if canonical else url
    if target != url and (seen := lookup(target)) and seen.reason not in _NO_ORIGINAL:
        name_each_other = seen.canonical == url
        if not name_each_other or rank(target) < rank(url):
            return target
    plainer = url
    while plainer := original_of(plainer) or "":
        target = _landing(plainer, lookup)
        if target != url and (seen := lookup(target)) and seen.canonical != url and _heads(seen, headline):
            return target
    return None


def story_key(headline: str, published: datetime | date | None, fingerprint: str) -> str:
    """Equal for one story under two slugs. Stories that share only a headline, or a text, differ."""
    when = instant(published).isoformat() if published else ""
    return hashlib.blake2b(
        f"{headline.casefold()}\n{when}\n{fingerprint}".encode(), digest_size=10
    ).hexdigest()


def rank(url: str) -> tuple[bool, int, int, str]:
    """Sorts the addresses of one story, the best first: no copy's form, few parameters, short."""
    return is_marked_copy(url), url.count("="), len(url), url


def _heads(original: Seen, headline: str) -> bool:
    """Whether `headline` is the original's, perhaps with "page 2" after it."""
    if not original.headline or original.reason in (Reason.LISTING, Reason.NOT_ARTICLE):
        return False
    return headline.casefold().startswith(original.headline.casefold())


def _landing(url: str, lookup: Lookup) -> str:
    for _ in range(_MAX_HOPS):
        if (seen := lookup(url)) is None or seen.reason is not Reason.REDIRECT:
            break
        url = seen.detail
    return url
