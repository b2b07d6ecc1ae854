"""What the files in `out` list now. A state that is lost or old learns it from them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from lxml import etree

from newsmap_pipelines.clock import instant, parse_time
from newsmap_pipelines.eligibility import exclusion_reason
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.problems import Code
from newsmap_pipelines.publish.upload import connection_to, shard_names, written_to
from newsmap_pipelines.run import Run
from newsmap_pipelines.sitemap.files import is_ours
from newsmap_pipelines.sitemap.news_set import Layout, Shard, news_files, shard_number
from newsmap_pipelines.store.news import SitemapEntry
from newsmap_pipelines.urls import is_same_site, origin, path_and_query, url_key
from newsmap_pipelines.window import outside_window


class OtherSitesFile(NewsmapError):
    code = Code.PUBLISHING


@dataclass
class Published:
    unknown: list[SitemapEntry] = field(default_factory=list)
    """The fresh entries that the state does not list."""
    disputed: list[str] = field(default_factory=list)
    """The URLs that the state lists, and the files lack or give another headline."""
    name: str | None = None
    """The publication's, if the files know more than the state."""
    layout: Layout = field(default_factory=dict)
    lost: str | None = None
    """The name of a file that this state has published, and that is gone or damaged."""


def read_published(run: Run) -> Published:
    name, now = run.settings.file_name, run.clock()
    with connection_to(run.target) as folder:
        first = folder.read(name) or b""
        shards = {
            each: folder.read(each) or b"" for each in shard_names(first) if news_files(name).match(each)
        }
    files = {each: _urls(content) for each, content in ({name: first} | shards).items()}
    urls = [url for each in files.values() for url in each]
    entries = {url_key(each.url): each for url in urls if (each := _entry(url, run, now))}
    listed = {url_key(run.origin + path_and_query(each.url)): each for each in run.news.listed()}
    _refuse_another_sites(urls, entries.values() if listed.keys().isdisjoint(entries) else (), run)
    unknown = [
        entry
        for key, entry in entries.items()
        if key not in listed and not outside_window(entry, now) and not run.secrets.are_in(entry.url)
    ]
    was_written = name in written_to(run.target, news_files(name), run.news.meta)
    lost = (file for file, found in files.items() if was_written and not (found or (shards and file == name)))
    disputed = [
        each.url
        for key, each in listed.items()
        if key not in entries or entries[key].headline != each.headline
    ]
    return Published(
        unknown,
        disputed if urls else [],
        _text(urls[0], "news/publication/name") if unknown else None,
        {
            shard_number(each): Shard.of((_text(url, "loc") for url in files[each]), content, now)
            for each, content in shards.items()
        },
        next(lost, None),
    )


def _refuse_another_sites(urls: list[etree._Element], unknown: Collection[SitemapEntry], run: Run) -> None:
    """It is another site's file if it lists another host, or only stories that these settings leave out."""
    sites = {origin(_text(url, "loc")) for url in urls}
    others = [
        each
        for each in sites
        if not (is_same_site(each, run.origin) or is_same_site(each, run.settings.site))
    ]
    if unknown and all(exclusion_reason(each.article(), run) for each in unknown):
        others.append(f"another part of {run.origin}")
    if others:
        raise OtherSitesFile(
            f"{run.settings.file_name} in {run.target.location} is the sitemap of {others[0]}. Give each site"
            " its own `file_name` or `out`. If the site has moved, remove that file."
        )


def _urls(content: bytes) -> list[etree._Element]:
    with suppress(etree.XMLSyntaxError):  # A damaged file is replaced.
        if is_ours(content):
            return etree.fromstring(content, etree.XMLParser(resolve_entities=False)).findall("{*}url")
    return []


def _text(url: etree._Element, path: str) -> str:
    return url.findtext("{*}" + path.replace("/", "/{*}")) or ""


def _entry(url: etree._Element, run: Run, now: datetime) -> SitemapEntry | None:
    try:
        published = parse_time(_text(url, "news/publication_date"))
    except ValueError:
        return None
    return SitemapEntry(
        url=run.origin + path_and_query(_text(url, "loc")),
        headline=_text(url, "news/title"),
        published=published,
        counts_from=instant(published, run.zone),
        language=_text(url, "news/publication/language"),
        name=_text(url, "news/publication/name") or None,
        image=_text(url, "image/loc") or None,
        sources=dict.fromkeys(("headline", "published"), "the published sitemap"),
        listed_at=now,
    )
