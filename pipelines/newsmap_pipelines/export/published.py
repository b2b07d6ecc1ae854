"""What the files in `out` list now. A state that is lost or old learns it from them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from lxml import etree

from newsmap_pipelines.clock import instant, parse_time
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.publish.targets import Folder
from newsmap_pipelines.publish.upload import connection_to, shard_names
from newsmap_pipelines.run import Run
from newsmap_pipelines.sitemap.files import is_ours
from newsmap_pipelines.sitemap.news_set import news_files
from newsmap_pipelines.store.news import SitemapEntry
from newsmap_pipelines.urls import is_same_site, origin, path_and_query
from newsmap_pipelines.window import outside_window


class OtherSitesFile(NewsmapError):
    pass


def unknown_entries(run: Run) -> list[SitemapEntry]:
    """The fresh entries of the published set that the state does not list."""
    name, now = run.settings.file_name, run.clock()
    with connection_to(run.target) as folder:
        urls = list(_urls(folder, name, news_files(name)))
    for site in {origin(url.findtext("{*}loc") or "") for url in urls}:
        if not is_same_site(site, run.origin) and not is_same_site(site, run.settings.site):
            raise OtherSitesFile(
                f"{name} in {run.target.location} is the sitemap of {site}. Give each site its own"
                " `file_name` or `out`. If the site has moved, remove that file."
            )
    listed = {path_and_query(entry.url) for entry in run.news.listed()}
    unknown = (url for url in urls if path_and_query(url.findtext("{*}loc") or "") not in listed)
    entries = filter(None, (_entry(url, run, now) for url in unknown))
    return [entry for entry in entries if not outside_window(entry.counts_from, now)]


def _urls(folder: Folder, name: str, family: re.Pattern[str]) -> Iterator[etree._Element]:
    first = folder.read(name) or b""
    for content in (
        first,
        *(folder.read(each) or b"" for each in shard_names(first) if family.fullmatch(each)),
    ):
        with suppress(etree.XMLSyntaxError):  # A damaged file is replaced.
            if is_ours(content):
                yield from etree.fromstring(content, etree.XMLParser(resolve_entities=False)).iterfind(
                    "{*}url"
                )


def _entry(url: etree._Element, run: Run, now: datetime) -> SitemapEntry | None:
    def text(path: str) -> str:
        return url.findtext("{*}" + path.replace("/", "/{*}")) or ""

    try:
        published = parse_time(text("news/publication_date"))
    except ValueError:
        return None
    run.published_name = text("news/publication/name")
    return SitemapEntry(
        url=run.origin + path_and_query(text("loc")),
        headline=text("news/title"),
        published=published,
        counts_from=instant(published, run.settings.timezone),
        language=text("news/publication/language"),
        image=text("image/loc") or None,
        sources=dict.fromkeys(("headline", "published"), "the published sitemap"),
        listed_at=now,
    )
