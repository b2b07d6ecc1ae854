"""Whether Google can find the sitemap, in a place that it accepts, and gets there what was published."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from lxml import etree

from newsmap.config import Config
from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.site import Route, Site, is_own_form, origin_route
from newsmap_pipelines.http_client import Fetch, RequestFailed, Response, request
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.run import Run
from newsmap_pipelines.sitemap.files import SitemapFile, is_ours, short_digest
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.urls import absolute, folder_of, is_same_site, origin

_CACHE_MINUTES = 30  # For so long a cache may serve a version that was replaced.
_TRUSTED_SECONDS = 53 * 60  # A proxy rule can break while the files stay the same.


@dataclass
class _Check:
    """The last one of the sitemap's URL."""

    url: str = ""
    at: datetime | None = None
    is_served: bool = False


@dataclass
class _PublicFile:
    digest: str = ""
    """Of the current version. The empty one stands for whatever was there before the first check."""
    seen: float | None = None
    """When the public URL last served that version."""
    replaced: dict[str, float] = field(default_factory=dict)
    """When each recent version was replaced. On a busy site, a cache is always a version behind."""

    def updated(self, file: SitemapFile, now: datetime) -> "_PublicFile":
        oldest = (now - timedelta(minutes=_CACHE_MINUTES)).timestamp()
        recent = {digest: when for digest, when in self.replaced.items() if when > oldest}
        if (digest := short_digest(file.content)) == self.digest:
            return _PublicFile(digest, self.seen, recent)
        return _PublicFile(digest, None, recent | {self.digest: now.timestamp()})


_CHECK = Key[_Check]("public check", _Check())
_PUBLIC_FILES = Key[dict[str, _PublicFile]]("verify", {})
_INDEX_SEEN = Key[datetime | None]("verify.index", None)


def check_reach(run: Run, config: Config, site: Site, fetch: Fetch) -> None:
    """Report what keeps Google from the published files, or set the result's `next_step`."""
    result, robots = run.result, site.robots.get(site.origin)
    if not (config.public_url or robots):  # Another spider has made the requests.
        result.next_step = "Set `public_url`, so that the sitemap's URL is checked."
        return
    named = [url for url in site.sitemaps() if url.partition("?")[0].endswith(f"/{config.file_name}")]
    is_submitted = bool(config.submitted or config.search_console_key)
    is_known = config.public_url or is_submitted or result.sitemap_url in named
    url = named[0] if named and not is_known else result.sitemap_url
    is_announced = is_submitted or url in named or site.own(url) in named
    if not (config.public_url or site.may_fetch(url)):
        result.next_step = (
            f"robots.txt names {url}, on another host. Set `public_url`, so that it is checked."
        )
        return
    is_served = bool(is_announced or config.public_url) and _is_served(run, config, site, url, fetch)
    if not (is_served and is_announced):
        serve = f"See that {url} serves the file from `out`. " * (not is_served)
        announce = f"Add `Sitemap: {url}` to robots.txt, or submit it in Search Console and set `submitted`."
        result.next_step = (serve + announce * (not is_announced)).strip()
    if robots and config.public_url and not is_submitted:
        result.add([check_placement(url, listed_urls(run.files), robots.sitemaps)])
    if is_served and run.full_index and (full_url := folder_of(url) + run.full_index.name) in site.sitemaps():
        result.add([_verify_full_index(run, full_url, run.full_index, fetch)])
    result.add([_blocked_file(site, [folder_of(url) + file.name for file in run.files])])


def _is_served(run: Run, config: Config, site: Site, url: str, fetch: Fetch) -> bool:
    """Whether `url` serves the files. It is checked hourly and, if the user has set it, after each change."""
    meta, now = run.news.meta, run.clock()
    before, files = meta[_PUBLIC_FILES], {folder_of(url) + file.name: file for file in run.files}
    versions = {place: before.get(place, _PublicFile()).updated(file, now) for place, file in files.items()}
    last = meta[_CHECK]
    is_trusted = last.url == url and last.is_served and _is_recent(last.at, now)
    if not config.public_url and (is_trusted or site.requests >= config.max_requests):
        meta[_PUBLIC_FILES] = versions
        return is_trusted
    problem = None
    for place, version in reversed(versions.items()):
        if not _is_recent(version.seen, now):
            if problem := _compare(place, files[place], fetch, version.replaced):
                break
            version.seen = now.timestamp()
    is_served = problem is None or problem.severity is Severity.NOTE
    meta[_PUBLIC_FILES], meta[_CHECK] = versions, _Check(url, now, is_served)
    if config.public_url or run.news.runs(1):  # Before the first run, there was no file to serve.
        run.result.add([problem])
    return is_served


def _verify_full_index(run: Run, url: str, index: SitemapFile, fetch: Fetch) -> Message | None:
    """Why `url` serves no version of the full sitemap's index. It is checked hourly, or until it does."""
    if _is_recent(run.news.meta[_INDEX_SEEN], run.clock()):
        return None
    if (problem := _compare(url, index, fetch, {"": 0})) and problem.severity is not Severity.NOTE:
        return problem
    run.news.meta[_INDEX_SEEN] = run.clock()
    return None


def _is_recent(when: datetime | float | None, now: datetime) -> bool:
    timestamp = when.timestamp() if isinstance(when, datetime) else when
    return timestamp is not None and 0 <= now.timestamp() - timestamp < _TRUSTED_SECONDS


def _compare(url: str, file: SitemapFile, fetch: Fetch, replaced: dict[str, float]) -> Message | None:
    try:
        response = fetch(url, 2 * len(file.content) + 2**22)  # An older version may be much longer.
    except RequestFailed as error:
        return Code.PUBLIC_URL.message(f"{url} could not be checked: {error}.", url=url, cause=str(error))
    if response.status not in (200, 203):
        onward = f" and leads to {response.headers['Location']}" if "Location" in response.headers else ""
        fault = f"returns HTTP {response.status}{onward}"
    elif response.body == file.content:
        return None
    elif not is_ours(response.body):
        fault = "serves something other than the file that newsmap wrote"
    elif "" in replaced or short_digest(response.body) in replaced:
        text = f"{url} still serves an earlier version, probably from a cache."
        return Code.PUBLIC_URL.message(text, Severity.NOTE)
    else:
        age = f"over {_CACHE_MINUTES} minutes out of date"
        fault = f"serves a version that is {age}, from a cache or another folder"
    fix = "Serve the files of `out` there, or correct `public_url`."
    text = f"{url} {fault}, so Google cannot fetch the sitemap. {fix}"
    return Code.PUBLIC_URL.message(text, url=url, cause=fault)


def listed_urls(files: Iterable[SitemapFile]) -> Iterator[str]:
    for file in files:
        for entry in etree.fromstring(file.content).iterfind("{*}url"):
            yield entry.findtext("{*}loc", "")


def check_placement(sitemap_url: str, urls: Iterable[str], robots_sitemaps: Sequence[str]) -> Message | None:
    """Why Google may ignore a sitemap that lists `urls`, if nobody submitted it in Search Console."""
    folder = folder_of(sitemap_url)
    outside = next((url for url in urls if not url.startswith(folder)), None)
    site = origin(outside or sitemap_url)
    is_named = sitemap_url in map(absolute, robots_sitemaps)
    line = f"add this line to {site}/robots.txt: Sitemap: {sitemap_url}"
    remedy = f"Submit it in Search Console and set `submitted`, or {line}"
    if outside and site == origin(sitemap_url):
        rule = f"A sitemap covers only its own folder, {folder}, and the articles lie outside it."
        remedy = "Submit it in Search Console, then set `submitted`." if is_named else remedy
        return Code.PLACEMENT.message(f"{rule} {remedy}", Severity.NOTE if is_named else None)
    if is_named:
        return None
    if outside:
        rule = f"The sitemap is on {origin(sitemap_url)} and the articles are on another host, {site}."
        return Code.PLACEMENT.message(f"{rule} {remedy}")
    return Code.PLACEMENT.message(f"robots.txt does not name the sitemap. {remedy}", Severity.NOTE)


def _blocked_file(site: Site, urls: list[str]) -> Message | None:
    """The first of our files from which robots.txt keeps Google, as with `Disallow: /*.xml$`."""
    if site.blocked_for_google(f"{site.origin}/", is_news=True):
        return None  # The run has reported that already.
    for url in urls:
        if rule := site.blocked_for_google(site.own(url), is_news=True):
            text = f"Google cannot read {url}: {rule}. Add an Allow line for it."
            return Code.CLOSED_TO_GOOGLE.message(text)
    return None


def fetch_public(config: Config, site: Site, result: RunResult, url: str, limit: int) -> Response:
    """GET a public file. Only the site itself gets the credentials and the delay.

    A redirect is followed only between the http, https and www forms of one host.
    """
    for _ in range(MAX_REDIRECTS + 1):
        headers = {}
        if is_own_form(config.site, url):
            headers = {"User-Agent": config.user_agent} | config.site_headers
            result.requests += 1
            if pause := max(config.delay, site.crawl_delay):
                time.sleep(pause)
        route = origin_route(config, site, url) or Route(url, "", {})
        response = request(
            "GET", route.url, headers=headers | route.headers, limit=limit, host_name=route.host_name or None
        )
        target = 300 <= response.status < 400 and absolute(response.headers.get("Location", ""), url)
        if not target or target == url or not is_same_site(target, url):
            break
        url = target
    return response
