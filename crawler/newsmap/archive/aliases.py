"""The URLs that belong to a page, although no link leads to them. They are noted and not requested."""

import re
from collections.abc import Iterator

from newsmap.discovery.responses import PageResult
from newsmap.extract import Page
from newsmap.extract.image_files import marks_of
from newsmap.fetch.site import Site
from newsmap_pipelines.items import Article
from newsmap_pipelines.store.archive.catalog import Kind
from newsmap_pipelines.store.archive.relations import Alias
from newsmap_pipelines.urls import path_and_query

_RELATIONS = {"shortlink": Kind.REDIRECT, "amphtml": Kind.COPY}
_SHORT_LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*\brel\s*=\s*["']?shortlink""", re.I)


def aliases_of(result: PageResult, article: Article | None, site: Site) -> Iterator[Alias]:
    if result.page is None:
        return
    named = [*_named_forms(result.page), *_sizes(result.page, article.image if article else None)]
    # An article also names the feeds of its site and its section.
    named += [(url, Kind.FEED) for url in result.links.feeds if not article or extends(url, result.url)]
    for url, kind in named:
        if url and site.contains(url) and site.own(url) != result.url:
            yield Alias(site.own(url), kind)


def extends(url: str, page: str) -> bool:
    """Whether `url` is that of `page` with something added, as `/sport/feed/` and `/?feed=rss&cat=3` are."""
    (path, _, query), (start, _, own) = (path_and_query(each).partition("?") for each in (url, page))
    has_start = re.match(re.escape(start.rstrip("/")) + r"(?:[/.]|$)", path)
    return bool(has_start) and {*own.split("&")} <= {"", *query.split("&")}


def _named_forms(page: Page) -> Iterator[tuple[str | None, Kind]]:
    for link in page.root.iter("link"):
        if (kind := _RELATIONS.get(link.get("rel", "").strip().lower())) and (href := link.get("href")):
            yield page.link(href), kind
    for href in _SHORT_LINK_HEADER.findall(page.headers.get("link", "")):
        yield page.link(href), Kind.REDIRECT


def _sizes(page: Page, lead: str | None) -> Iterator[tuple[str | None, Kind]]:
    if lead is None:
        return
    marks = marks_of(lead)
    plain_part = max(re.findall(r"[\w-]+", marks[0], re.A), key=len, default="")
    values = (tag.get(name, "") for tag in page.root.iter("img", "source") for name in ("src", "srcset"))
    for value in (value for value in values if plain_part in value):
        sources = (page.source(each.split()[0]) for each in re.split(r",\s+", value) if each.strip())
        yield from ((url, Kind.IMAGE) for url in sources if url and url != lead and marks_of(url) == marks)
