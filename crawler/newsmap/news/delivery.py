"""What follows the publishing: verify it, notify search engines, read the logs, and record the run."""

import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import sha256

from newsmap.config import Config
from newsmap.fetch.frontier import GeneratorFrontier
from newsmap.fetch.redirects import Chain, follow_redirects
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.fetch.site import Route, Site, is_own_form, origin_route
from newsmap.news.silence import silence
from newsmap.status.recording import SCHEDULED, Invocation, record_run
from newsmap_pipelines.clock import system_clock
from newsmap_pipelines.export.news import UNANNOUNCED
from newsmap_pipelines.http_client import Response, request
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.notify.indexnow import IndexNow
from newsmap_pipelines.notify.pending import Ping, Service, notify
from newsmap_pipelines.notify.search_console import SearchConsole
from newsmap_pipelines.publish.verify import Fetch, check_placement, listed_urls, verify
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.run import Run
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.urls import absolute, is_same_site, origin

_ANNOUNCED = Key[str | None]("notify.announced", None)  # A digest of the last files that were announced.


def deliver(run: Run, config: Config, site: Site, invocation: Invocation = SCHEDULED) -> None:
    """End a news run of any spider, failed or not. Blocks, and reports through the run's result."""
    store, result, googlebot = run.news, run.result, None
    with _reporting_state_errors(config, result):
        fetch = partial(_fetch, config, site, result)
        _notify(run, config, fetch)
        if config.public_url and result.published and not result.failed:
            result.add(_check_public_files(run, config, site, fetch))
        if not result.failed:
            hours = config.max_silence_hours
            result.add([silence(store, run.clock(), has_news=bool(result.new), hours=hours)])
        if config.access_log and invocation.is_whole:
            from newsmap.googlebot.reading import read_logs

            googlebot = read_logs(
                config, store.listed(), result, run.clock(), [each.name for each in run.files]
            )
    result.finished = run.clock()
    with _reporting_state_errors(config, result), store.transaction():
        store.add_run(result)
        store.meta[UNANNOUNCED] = []
        if not result.failed:
            store.prune(run.clock())
    record_run(config, result, run.clock.machine(), invocation, run.files, googlebot)


@contextmanager
def _reporting_state_errors(config: Config, result: RunResult) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        result.report(Severity.FAILURE, f"The state in {config.state} cannot be used: {error}.")


def _notify(run: Run, config: Config, fetch: Fetch) -> None:
    meta, result = run.news.meta, run.result
    # The digest shows a change that an earlier run published, and was killed before it could announce.
    digest = sha256(b"".join(file.content for file in run.files)).hexdigest()[:16]
    changed = result.published and (result.files_changed or meta[_ANNOUNCED] not in (None, digest))
    changes: dict[Service, Collection[str]] = {
        service: [result.sitemap_url] if changed else [] for service in _sitemap_services(config, run.files)
    }
    if key := config.indexnow_key:
        index_now = IndexNow(config.indexnow_endpoint, key, run.target, _public_folder(result), fetch, meta)
        changes[index_now] = meta[UNANNOUNCED]
    notify(changes, meta, result, run.clock())
    if result.published:
        meta[_ANNOUNCED] = digest


def _check_public_files(run: Run, config: Config, site: Site, fetch: Fetch) -> Iterator[Message | None]:
    yield verify(run.files, _public_folder(run.result), fetch, run.news.meta, run.clock())
    if (robots := site.robots.get(site.origin)) and not (config.submitted or config.search_console_key):
        yield check_placement(run.result.sitemap_url, listed_urls(run.files), robots.sitemaps)


def _public_folder(result: RunResult) -> str:
    return result.sitemap_url.rpartition("/")[0] + "/"


def _sitemap_services(config: Config, files: Sequence[SitemapFile]) -> list[Service]:
    services: list[Service] = [Ping(n, each.get_secret_value()) for n, each in enumerate(config.ping, 1)]
    if config.search_console_key:
        # The articles show whether the site goes by its www or its bare name.
        site = config.search_console_property or f"{origin(next(listed_urls(files), config.site))}/"
        services.append(SearchConsole(config.search_console_endpoint, config.search_console_key, site))
    return services


def _fetch(config: Config, site: Site, result: RunResult, url: str, limit: int) -> Response:
    """GET a public file. Only the site itself gets the credentials and the delay."""
    frontier = GeneratorFrontier(follow_redirects([FetchRequest(url)], _same_host_target))
    while step := frontier.next_request():
        headers = {}
        if is_own_form(config.site, step.url):
            headers = {"User-Agent": config.user_agent} | config.site_headers
            result.requests += 1
            time.sleep(max(config.delay, site.crawl_delay))
        route = origin_route(config, site, step.url) or Route(step.url, "", {})
        response = request(
            "GET", route.url, headers=headers | route.headers, limit=limit, host_name=route.host_name or None
        )
        target = 300 <= response.status < 400 and absolute(response.headers.get("Location", ""), step.url)
        frontier.receive(FetchResult(url=step.url, at=system_clock(), detail=target or ""))
    return response


def _same_host_target(chain: Chain) -> str | None:
    """A redirect is followed only between the http, https and www forms of one host."""
    url, target = chain[-1].url, chain[-1].detail
    return target if target != url and is_same_site(target, url) else None
