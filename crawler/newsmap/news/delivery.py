"""What follows the publishing: verify it, notify search engines, and alert a person."""

import sqlite3
import time
from base64 import b64encode
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial
from hashlib import sha256

from newsmap.config import Config
from newsmap.fetch.frontier import GeneratorFrontier
from newsmap.fetch.redirects import Chain, follow_redirects
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.fetch.site import is_own_form
from newsmap_pipelines.clock import system_clock
from newsmap_pipelines.http_client import Response, request
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.notify.alert import alert
from newsmap_pipelines.notify.indexnow import IndexNow
from newsmap_pipelines.notify.pending import Ping, Service, notify
from newsmap_pipelines.notify.search_console import SearchConsole
from newsmap_pipelines.publish.targets import Target
from newsmap_pipelines.publish.verify import check_placement, listed_urls, verify
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.store.meta import Key, StateMeta
from newsmap_pipelines.urls import absolute, origin, site_key

_ANNOUNCED = Key[str | None]("notify.announced", None)  # A digest of the last files that were announced.


def deliver(
    config: Config,
    meta: StateMeta,
    result: RunResult,
    *,
    files: Sequence[SitemapFile],
    changed_urls: Collection[str],
    robots_sitemaps: Sequence[str] | None,
    target: Target,
    now: datetime,
    crawl_delay: float = 0,
) -> None:
    """End a news run, failed or not. Blocks, and reports through `result`."""
    try:
        _notify(config, meta, result, files, changed_urls, target, now)
        if config.public_url and result.published and not result.failed:
            fetch = partial(_fetch, config, result, max(config.delay, crawl_delay))
            problems = [verify(files, _public_folder(result), fetch, meta, now)]
            if robots_sitemaps is not None and not (config.submitted or config.search_console_key):
                problems.append(check_placement(result.sitemap_url, listed_urls(files), robots_sitemaps))
            for problem in filter(None, problems):
                result.report(problem.severity, problem.text)
    except sqlite3.Error as error:
        result.report(Severity.FAILURE, f"The state in {config.state} cannot be used: {error}.")
    if config.alert_webhook:
        alert(config.alert_webhook, result, config.state)


def alert_failure(config: Config, message: str) -> None:
    """Report a run that never got as far as `deliver`."""
    if config.alert_webhook:
        result = RunResult(site=config.site, started=system_clock())
        result.report(Severity.FAILURE, message)
        alert(config.alert_webhook, result, config.state)


def _notify(
    config: Config,
    meta: StateMeta,
    result: RunResult,
    files: Sequence[SitemapFile],
    changed_urls: Collection[str],
    target: Target,
    now: datetime,
) -> None:
    # The digest shows a change that an earlier run published, and was killed before it could announce.
    digest = sha256(b"".join(file.content for file in files)).hexdigest()[:16]
    last = meta[_ANNOUNCED]
    changed = result.published and (result.files_changed or last not in (None, digest))
    changes: dict[Service, Collection[str]] = {
        service: [result.sitemap_url] if changed else [] for service in _sitemap_services(config, files)
    }
    if key := config.indexnow_key:
        changes[IndexNow(config.indexnow_endpoint, key, target, _public_folder(result))] = changed_urls
    notify(changes, meta, result, now)
    if result.published:
        meta[_ANNOUNCED] = digest


def _public_folder(result: RunResult) -> str:
    return result.sitemap_url.rpartition("/")[0] + "/"


def _sitemap_services(config: Config, files: Sequence[SitemapFile]) -> list[Service]:
    services: list[Service] = [Ping(n, each.get_secret_value()) for n, each in enumerate(config.ping, 1)]
    if config.search_console_key:
        # The articles show whether the site goes by its www or its bare name.
        site = config.search_console_property or f"{origin(next(listed_urls(files), config.site))}/"
        services.append(SearchConsole(config.search_console_endpoint, config.search_console_key, site))
    return services


def _fetch(config: Config, result: RunResult, delay: float, url: str, limit: int) -> Response:
    """GET a public file. Only the site itself gets the credentials and the delay."""
    frontier = GeneratorFrontier(follow_redirects([FetchRequest(url)], _same_host_target))
    while step := frontier.next_request():
        headers = {}
        if is_own_form(config.site, step.url):
            headers = _site_headers(config)
            result.requests += 1
            time.sleep(delay)
        response = request("GET", step.url, headers=headers, limit=limit)
        target = 300 <= response.status < 400 and absolute(response.headers.get("Location", ""), step.url)
        frontier.receive(FetchResult(url=step.url, at=system_clock(), detail=target or ""))
    return response


def _same_host_target(chain: Chain) -> str | None:
    """A redirect is followed only between the http, https and www forms of one host."""
    url, target = chain[-1].url, chain[-1].detail
    return target if target != url and site_key(origin(target)) == site_key(origin(url)) else None


def _site_headers(config: Config) -> dict[str, str]:
    headers = {"User-Agent": config.user_agent}
    if config.auth:
        headers["Authorization"] = f"Basic {b64encode(config.auth.get_secret_value().encode()).decode()}"
    return headers | {name: value.get_secret_value() for name, value in config.headers.items()}
