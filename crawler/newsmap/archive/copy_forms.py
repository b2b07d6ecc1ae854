"""Learning which forms of address only ever repeat an article, such as `*/print/` or `/print.php?id=*`.

A URL is skipped only if the article that it would repeat has been read. One page of the form that proves
to be more than a copy has them all fetched.
"""

import re
from typing import NamedTuple

from newsmap.discovery.url_patterns import series, shape
from newsmap_pipelines.copies import copy_of, rank
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.pages import Priority, Waiting
from newsmap_pipelines.store.archive.readings import Find
from newsmap_pipelines.store.archive.state import ArchiveStore
from newsmap_pipelines.urls import original_of, path_and_query

PROOF = 10  # So many copies, and nothing else, make a form known.
SPOT_CHECK = 25  # From then on, one in so many is still fetched.

_COPY_WORD = re.compile(r"print|druck|imprim|stampa|drukuj|(?<![a-z])(?:amp|mobile?)(?![a-z])", re.I)
_NO_EVIDENCE = (Reason.FAILED, Reason.BLOCKED, Reason.ROBOTS)


class Suspicion(NamedTuple):
    form: str
    original: Find


class CopyForms:
    def __init__(self, store: ArchiveStore) -> None:
        self._store = store
        self._tallies = store.tallies

    def suspect(self, page: Waiting) -> Suspicion | None:
        """The article that `page` may be a copy of: by its address, or else the one that links to it."""
        if page.priority <= Priority.NAMED:
            return None
        for url in (original_of(page.url), page.referrer):
            if url and (original := self._store.readings.get(url)) and original.canonical != page.url:
                return Suspicion(form_of(page.url, url), original)
        return None

    def may_skip(self, suspicion: Suspicion) -> bool:
        form = suspicion.form
        if self._tallies.get("copies", form) < PROOF or self._tallies.get("more than copies", form):
            return False
        self._tallies.add("skipped", form)
        return self._tallies.get("skipped", form) % SPOT_CHECK != 0

    def learn_from_article(self, suspicion: Suspicion, find: Find) -> None:
        article = find.article
        original = copy_of(article.url, article.headline or "", find.canonical, self._store.readings.lookup)
        self._learn(suspicion.form, useless=original == suspicion.original.article.url)

    def learn_from_other(self, suspicion: Suspicion, reason: Reason, detail: str, *, fruitful: bool) -> None:
        """Such as a comment feed or a sharing link. Only a form that names its article is judged by those."""
        if reason is Reason.REDIRECT and not self._leaves_the_site(detail):
            self._learn(suspicion.form, useless=detail == suspicion.original.article.url)
        elif reason not in _NO_EVIDENCE:
            self._learn(suspicion.form, useless="*" in suspicion.form and not fruitful)

    def _leaves_the_site(self, target: str) -> bool:
        known = self._store.readings.lookup(target)
        return known is not None and known.reason is Reason.OFF_SITE

    def _learn(self, form: str, *, useless: bool) -> None:
        if useless:
            self._tallies.add("copies", form)
        elif not self._tallies.get("more than copies", form):
            self._tallies.add("more than copies", form)
            if self._tallies.get("skipped", form):
                self._store.pages.requeue_copies(form)


def repeats(find: Find, original: Find) -> bool:
    """Whether a page that names no original is a copy of the article that links to it all the same."""
    one, other = find.article, original.article
    if find.canonical or not one.headline or one.headline != other.headline:
        return False
    if one.published not in (None, other.published, other.day):
        return False
    if len(_COPY_WORD.findall(one.url)) > len(_COPY_WORD.findall(other.url)):
        return True
    return bool(one.fingerprint) and one.fingerprint == other.fingerprint and rank(other.url) < rank(one.url)


def form_of(url: str, original: str) -> str:
    """`url` with `*` for what it takes from `original`: its path, its slug or its id. Else just its shape."""
    path, whole = path_and_query(url), path_and_query(original)
    stem = re.sub(r"\.\w{2,5}$|/$", "", whole)
    numbers = [number for number in re.findall(r"\d+", whole) if f"/{number}/" not in stem]  # No dates.
    for part in filter(None, (whole.rstrip("/"), stem, stem.rpartition("/")[2], *reversed(numbers))):
        before, found, after = path.rpartition(part)
        if found and not after[:1].isalnum() and not (before[-1:].isalnum() and part[0].isalnum()):
            return series(f"{before}*{after}")
    return shape(url)
