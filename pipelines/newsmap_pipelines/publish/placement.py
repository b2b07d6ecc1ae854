"""Whether a sitemap lies where search engines will find it and believe it."""

from collections.abc import Iterable, Iterator, Sequence

from lxml import etree

from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.urls import absolute, origin


def listed_urls(files: Iterable[SitemapFile]) -> Iterator[str]:
    for file in files:
        for entry in etree.fromstring(file.content).iterfind("{*}url"):
            yield entry.findtext("{*}loc", "")


def judge_placement(sitemap_url: str, urls: Iterable[str], robots_sitemaps: Sequence[str]) -> Message | None:
    """What stands in the way of a sitemap that lists `urls`, and that nobody submitted in Search Console."""
    folder = sitemap_url.rpartition("/")[0] + "/"
    outside = next((url for url in urls if not url.startswith(folder)), None)
    site = origin(outside or sitemap_url)
    elsewhere = site != origin(sitemap_url)
    rule = (
        f"The sitemap is on {origin(sitemap_url)} and the articles are on another host, {site}."
        if elsewhere
        else f"A sitemap covers only its own folder, {folder}, and the articles lie outside it."
    )
    if sitemap_url in map(absolute, robots_sitemaps):
        if outside and not elsewhere:
            return Message(Severity.NOTE, f"{rule} Submit it in Search Console, then set `submitted`.")
        return None
    remedy = (
        "Submit it in Search Console and set `submitted`, "
        f"or add this line to {site}/robots.txt: Sitemap: {sitemap_url}"
    )
    if outside:
        return Message(Severity.ATTENTION, f"{rule} {remedy}")
    return Message(Severity.NOTE, f"robots.txt does not name the sitemap. {remedy}")
