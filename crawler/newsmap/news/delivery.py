"""What follows the publishing: verify it, notify search engines, and alert a person."""

import sqlite3
import time
from base64 import b64encode
from collections.abc import Collection, MutableMapping, Sequence
from datetime import datetime
from functools import partial
from hashlib import sha256
from typing import Any

from newsmap.config import Config
from newsmap.fetch.site import is_own_form
from newsmap_pipelines.clock import system_clock
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.notify.alert import alert
from newsmap_pipelines.notify.indexnow import IndexNow
from newsmap_pipelines.notify.pending import Ping, Service, notify
from newsmap_pipelines.notify.search_console import SearchConsole
from newsmap_pipelines.publish.placement import judge_placement, listed_urls
from newsmap_pipelines.publish.targets import Target
from newsmap_pipelines.publish.verify import verify
from newsmap_pipelines.publish.web import Reply, request
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.urls import absolute, origin, site_key

_ANNOUNCED = "notify.announced"
_MOST_REDIRECTS = 3


def deliver(
    config: Config,
    notes: MutableMapping[str, Any],
    outcome: RunResult,
    *,
    files: Sequence[SitemapFile],
    changed_urls: Collection[str],
    robots_sitemaps: Sequence[str] | None,
    target: Target,
    now: datetime,
    crawl_delay: float = 0,
) -> None:
    """End a news run, failed or not. Blocks, and reports through `outcome`."""
    try:
        _notify(config, notes, outcome, files, changed_urls, target, now)
        if config.public_url and outcome.published and not outcome.failed:
            fetch = partial(_fetch, config, outcome, max(config.delay, crawl_delay))
            problems = [verify(files, _public_folder(outcome), fetch, notes, now)]
            if robots_sitemaps is not None and not (config.submitted or config.search_console_key):
                problems.append(judge_placement(outcome.sitemap_url, listed_urls(files), robots_sitemaps))
            for problem in filter(None, problems):
                outcome.report(problem.severity, problem.text)
    except sqlite3.Error as error:
        outcome.report(Severity.FAILURE, f"The state in {config.state} cannot be used: {error}.")
    if config.alert_webhook:
        alert(config.alert_webhook, outcome, config.state)


def alert_failure(config: Config, message: str) -> None:
    """Report a run that never got as far as `deliver`."""
    if config.alert_webhook:
        outcome = RunResult(site=config.site, started=system_clock())
        outcome.report(Severity.FAILURE, message)
        alert(config.alert_webhook, outcome, config.state)


def _notify(
    config: Config,
    notes: MutableMapping[str, Any],
    outcome: RunResult,
    files: Sequence[SitemapFile],
    changed_urls: Collection[str],
    target: Target,
    now: datetime,
) -> None:
    # The digest reveals a change that an earlier run published, and was killed before it could announce.
    digest = sha256(b"".join(file.content for file in files)).hexdigest()[:16]
    last = notes.get(_ANNOUNCED)
    changed = outcome.published and (outcome.files_changed or last not in (None, digest))
    news: dict[Service, Collection[str]] = {
        service: [outcome.sitemap_url] if changed else [] for service in _sitemap_services(config, files, now)
    }
    if key := config.indexnow_key:
        news[IndexNow(config.indexnow_endpoint, key, target, _public_folder(outcome))] = changed_urls
    notify(news, notes, outcome, now)
    if outcome.published and last != digest:
        notes[_ANNOUNCED] = digest


def _public_folder(outcome: RunResult) -> str:
    return outcome.sitemap_url.rpartition("/")[0] + "/"


def _sitemap_services(config: Config, files: Sequence[SitemapFile], now: datetime) -> list[Service]:
    services: list[Service] = [Ping(n, each.get_secret_value()) for n, each in enumerate(config.ping, 1)]
    if config.search_console_key:
        # The articles show whether the site goes by its www or its bare name.
        site = config.search_console_property or f"{origin(next(listed_urls(files), config.site))}/"
        services.append(SearchConsole(config.search_console_endpoint, config.search_console_key, site, now))
    return services


def _fetch(config: Config, outcome: RunResult, delay: float, url: str, limit: int) -> Reply:
    """GET a public file, following redirects only between the http, https and www forms of its host."""
    for _ in range(_MOST_REDIRECTS + 1):
        headers = {}
        if is_own_form(config.site, url):
            headers = _site_headers(config)
            outcome.requests += 1
            time.sleep(delay)
        reply = request("GET", url, headers=headers, limit=limit)
        onward = absolute(reply.headers.get("Location", ""), url) if 300 <= reply.status < 400 else None
        if not onward or onward == url or site_key(origin(onward)) != site_key(origin(url)):
            break
        url = onward
    return reply


def _site_headers(config: Config) -> dict[str, str]:
    headers = {"User-Agent": config.user_agent}
    if config.auth:
        headers["Authorization"] = f"Basic {b64encode(config.auth.get_secret_value().encode()).decode()}"
    return headers | {name: value.get_secret_value() for name, value in config.headers.items()}
