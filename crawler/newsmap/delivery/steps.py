"""What follows the publishing: verify it, notify search engines, read the logs, and record the run."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import sha256

from newsmap.config import Config
from newsmap.delivery.reach import check_reach, fetch_public
from newsmap.delivery.silence import silence
from newsmap.fetch.site import Site
from newsmap.status.recording import SCHEDULED, Invocation, record_run
from newsmap_pipelines.export.news import UNANNOUNCED
from newsmap_pipelines.notify.indexnow import IndexNow
from newsmap_pipelines.notify.pending import Ping, Service, notify
from newsmap_pipelines.notify.search_console import SearchConsole
from newsmap_pipelines.problems import Code
from newsmap_pipelines.publish.verify import Fetch, listed_urls
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.run import Run
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.urls import folder_of, origin

_ANNOUNCED = Key[str | None]("notify.announced", None)  # A digest of the last files that were announced.


def deliver(
    run: Run, config: Config, site: Site, invocation: Invocation = SCHEDULED, fetch: Fetch | None = None
) -> None:
    """End a news run of any spider, failed or not. Blocks, and reports through the run's result."""
    store, result, googlebot = run.news, run.result, None
    with _reporting_state_errors(config, result):
        fetch = fetch or partial(fetch_public, config, site, result)
        _notify(run, config, fetch)
        if result.published and not result.failed:
            check_reach(run, config, site, fetch)
        if not result.failed:
            hours = config.max_silence_hours
            result.add([silence(store, run.clock(), has_news=bool(result.new), hours=hours)])
        if config.access_log and invocation.is_whole:
            from newsmap.googlebot.reading import read_logs

            googlebot = read_logs(
                config, store.listed(), result, run.clock(), [each.name for each in run.files]
            )
            if googlebot and googlebot.sitemap_at:  # Google has found it, by whichever way.
                result.next_step = None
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
        result.report(Code.STATE.message(f"The state in {config.state} cannot be used: {error}."))


def _notify(run: Run, config: Config, fetch: Fetch) -> None:
    meta, result = run.news.meta, run.result
    # The digest shows a change that an earlier run published, and was killed before it could announce.
    digest = sha256(b"".join(file.content for file in run.files)).hexdigest()[:16]
    changed = result.published and (result.files_changed or meta[_ANNOUNCED] not in (None, digest))
    changes: dict[Service, Collection[str]] = {
        service: [result.sitemap_url] if changed else [] for service in _sitemap_services(config, run.files)
    }
    if key := config.indexnow_key:
        folder = folder_of(result.sitemap_url)
        changes[IndexNow(config.indexnow_endpoint, key, run.target, folder, fetch, meta)] = meta[UNANNOUNCED]
    notify(changes, meta, result, run.clock())
    if result.published:
        meta[_ANNOUNCED] = digest


def _sitemap_services(config: Config, files: Sequence[SitemapFile]) -> list[Service]:
    services: list[Service] = [Ping(n, each.get_secret_value()) for n, each in enumerate(config.ping, 1)]
    if config.search_console_key:
        # The articles show whether the site goes by its www or its bare name.
        site = config.search_console_property or f"{origin(next(listed_urls(files), config.site))}/"
        services.append(SearchConsole(config.search_console_endpoint, config.search_console_key, site))
    return services
