"""Learning which URL patterns only ever repeat an article, such as `*/print/` or `/print.php?id=*`.

A URL is skipped only if the article that it would repeat has been read. One page of the pattern that proves
to be more than a copy has them all fetched.
"""

import re
from typing import NamedTuple

from newsmap.discovery.url_patterns import shape
from newsmap.discovery.url_shapes import series
from newsmap_pipelines.copies import Originals, has_headline_of, rank
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive import ArchiveStore
from newsmap_pipelines.store.archive.pages import Priority, QueuedPage
from newsmap_pipelines.urls import original_of, path_and_query

PROOF = 10  # So many copies, and nothing else, make a pattern known.
SPOT_CHECK = 25  # From then on, one in so many is still fetched.

_COPY_WORD = re.compile(r"print|druck|imprim|stampa|drukuj|(?<![a-z])(?:amp|mobile?)(?![a-z])", re.I)
_NO_EVIDENCE = (Reason.FAILED, Reason.BLOCKED, Reason.ROBOTS)


class PossibleCopy(NamedTuple):
    pattern: str
    original: Article


class CopyPatterns:
    def __init__(self, store: ArchiveStore) -> None:
        self._store = store
        self._tallies = store.tallies

    def possible_copy(self, page: QueuedPage) -> PossibleCopy | None:
        """The article that `page` may be a copy of: by its URL, or else the one that links to it."""
        if page.priority <= Priority.NAMED:
            return None
        for url in (original_of(page.url), page.referrer):
            if url and (original := self._store.readings.get(url)) and original.canonical != page.url:
                return PossibleCopy(pattern_of(page.url, url), original)
        return None

    def may_skip(self, copy: PossibleCopy) -> bool:
        pattern = copy.pattern
        if self._tallies.get("copies", pattern) < PROOF or self._tallies.get("more than copies", pattern):
            return False
        self._tallies.add("skipped", pattern)
        return self._tallies.get("skipped", pattern) % SPOT_CHECK != 0

    def learn_from_article(self, copy: PossibleCopy, article: Article) -> None:
        """A template may name one story as every other's canonical, so the headline must fit too."""
        lookup = self._store.readings.lookup
        original = Originals(lookup).find(article.url, article.headline, article.canonical)
        page = lookup(original) if original == copy.original.url else None
        self._learn(copy.pattern, useless=page is not None and has_headline_of(page, article.headline))

    def learn_from_other(self, copy: PossibleCopy, reason: Reason, detail: str, *, productive: bool) -> None:
        """Such as a comment feed or a sharing link. They count only if the URL names its article."""
        if reason is Reason.REDIRECT and not self._leaves_the_site(detail):
            self._learn(copy.pattern, useless=detail == copy.original.url)
        elif reason not in _NO_EVIDENCE:
            self._learn(copy.pattern, useless="*" in copy.pattern and not productive)

    def _leaves_the_site(self, target: str) -> bool:
        known = self._store.readings.lookup(target)
        return known is not None and known.reason is Reason.OFF_SITE

    def _learn(self, pattern: str, *, useless: bool) -> None:
        if useless:
            self._tallies.add("copies", pattern)
        elif not self._tallies.get("more than copies", pattern):
            self._tallies.add("more than copies", pattern)
            if self._tallies.get("skipped", pattern):
                self._store.pages.requeue_copies(pattern)


def repeats(one: Article, other: Article) -> bool:
    """Whether a page that names no original is a copy of the article that links to it all the same."""
    if one.canonical or not one.headline or one.headline != other.headline:
        return False
    if one.published not in (None, other.published, other.day):
        return False
    if len(_COPY_WORD.findall(one.url)) > len(_COPY_WORD.findall(other.url)):
        return True
    return bool(one.fingerprint) and one.fingerprint == other.fingerprint and rank(other.url) < rank(one.url)


def pattern_of(url: str, original: str) -> str:
    """`url` with `*` for what it takes from `original`: its path, its slug or its id. Else just its shape."""
    path, whole = path_and_query(url), path_and_query(original)
    stem = re.sub(r"\.\w{2,5}$|/$", "", whole)
    numbers = [number for number in re.findall(r"\d+", whole) if f"/{number}/" not in stem]  # No dates.
    for part in filter(None, (whole.rstrip("/"), stem, stem.rpartition("/")[2], *reversed(numbers))):
        before, found, after = path.rpartition(part)
        if found and not after[:1].isalnum() and not (before[-1:].isalnum() and part[0].isalnum()):
            return series(f"{before}*{after}")
    return shape(url)
