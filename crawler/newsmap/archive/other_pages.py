"""The catalog's entries for the pages that are no articles: static pages, lists and their later pages."""

import re
from collections.abc import Iterator
from functools import lru_cache

from newsmap.archive.articles import Archive
from newsmap.discovery.pagination import first_page
from newsmap.discovery.url_patterns import is_date_archive, is_index
from newsmap.evidence import titles
from newsmap.evidence.urls import is_home
from newsmap.extract import settle
from newsmap.extract.locales import words
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.catalog import CatalogEntry, Kind
from newsmap_pipelines.urls import is_included, original_of, path_and_query

_FOR_SITEMAP = (Reason.LISTING, Reason.NOT_ARTICLE, Reason.NO_DATE)
_PAGES = (*_FOR_SITEMAP, Reason.NO_HEADLINE, Reason.PASSWORD, Reason.BAD_ENCODING)
_PAGE_LABEL = words(r"\b{page}\W*\d+(?:\W+(?:\w+\W+)?\d+)?")
_LAST_NUMBER = re.compile(r"[/_-]?\d+(?=/?$|\.\w+$)")


class OtherPages:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._store, self._site = archive, archive.store, archive.site
        self._read = lru_cache(maxsize=1000)(self._read_page)

    def __iter__(self) -> Iterator[CatalogEntry]:
        rows = self._store.pages.with_outcome(_PAGES)
        return filter(None, (self.entry(page, url) for page, url, *_ in rows))

    def entry(self, page: int, url: str) -> CatalogEntry | None:
        if not self._site.contains(url) or (entry := self._read(url)) is None:
            return None
        if parent := self._original(url, entry):
            entry = entry._replace(kind=Kind.COPY, in_sitemap=False)
        return entry._replace(parent=parent, members=self._store.pages.articles_in(page))

    def _read_page(self, url: str) -> CatalogEntry | None:
        """The page on its own. Its parent is the canonical URL that it names."""
        site, config = self._site, self._archive.config
        if (row := self._store.pages.find(url)) is None or row["reason"] not in _PAGES:
            return None
        if (evidence := self._archive.evidence_of(row["id"])) is None:
            return self._store.catalog.get(site.public(url))  # Other settings have cleared the evidence.
        reading = settle(evidence, config, self._archive.profile)
        canonical = site.own(reading.canonical or url)
        is_noindex = reading.noindex and not config.ignore_noindex
        is_closed = bool(is_noindex or site.blocked_for_google(url, is_news=False) or canonical != url)
        return CatalogEntry(
            site.public(url),
            Kind.LIST if row["reason"] == Reason.LISTING else Kind.PAGE,
            reading.headline,
            fingerprint=reading.fingerprint,
            length=evidence.text_length,
            excerpt=evidence.excerpt,
            parent=canonical if canonical != url else None,
            is_closed=is_closed,
            in_sitemap=not is_closed and row["reason"] in _FOR_SITEMAP and self._is_for_sitemap(url),
        )

    def _is_for_sitemap(self, url: str) -> bool:
        """Whether it is no tag, author or calendar, which repeat the sections. A range adds only articles."""
        site, config = self._site, self._archive.config
        if not is_included(config.include, url):
            return False
        if config.since or config.until:
            return self._store.catalog.is_in_sitemap(site.public(url))
        return not (is_index(url) or is_date_archive(url) or first_page(url) or site.secrets.are_in(url))

    def _original(self, url: str, entry: CatalogEntry) -> str | None:
        """The page that it continues or repeats. `?page=3` may also be a section, so the title must fit."""
        name, first = name_of(entry.title), first_page(url)
        path = path_and_query(url).partition("?")[0]
        home = f"{self._site.origin}/" if is_home(url) else None
        shorter = (self._site.origin + stem for stem in (path, _LAST_NUMBER.sub("", path)))
        for form in filter(None, (first, home, entry.parent, original_of(url), *shorter)):
            for spelling in (form, f"{form}/", form.removesuffix("/")):
                other = self._read(spelling) if spelling != url else None
                if other is None or self._site.own(other.parent or "") == url:
                    continue
                if _repeats(name, other, is_sure=form in (first, home)):
                    return other.url
        return None


def _repeats(name: str, other: CatalogEntry, *, is_sure: bool) -> bool:
    """Whether a page of this `name` continues `other`. `is_sure` says that its URL suggests so."""
    if is_sure:
        return not name or bool(name_of(other.title) and name.startswith(name_of(other.title)))
    return bool(name) and name == name_of(other.title) and not is_home(other.url)  # Any may have its title.


def name_of(title: str | None) -> str:
    """The key of a title without its "page 2"."""
    return titles.key(_PAGE_LABEL().sub("", title or ""))
