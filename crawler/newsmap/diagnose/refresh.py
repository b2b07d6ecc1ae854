"""Around `newsmap refresh`: which pages the user means, and what has become of them."""

from collections.abc import Iterator
from pathlib import Path

from newsmap.config import Config
from newsmap.diagnose.explanation import records_from
from newsmap.diagnose.typed_urls import typed_url
from newsmap.fetch.site import Site
from newsmap.history.saved import read_state
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.store.news import OUT


def pages_to_refresh(config: Config, typed: list[str]) -> tuple[Config, list[str]]:
    """The settings with the state's site, and the URLs. A copy brings the story that it stands for."""
    with read_state(config) as state:
        site, pages = Site.of(state.config), []
        for url in (typed_url(each, state.config.url) for each in typed):
            if not site.contains(url):
                raise UsageError(f"{url} is not on {site.origin}, the site of the state in {config.state}.")
            pages += [record.url for record in records_from(url, state.store, site)] or [url]
        out = state.store.meta[OUT]
    if out not in (None, config.out) and not Path(config.out, config.file_name).exists():
        raise UsageError(f"The last run published to {out}. Give refresh the same settings as crawl.")
    return config if config.url else state.config, list(dict.fromkeys(pages))


def outcomes(config: Config, pages: list[str]) -> Iterator[str]:
    with read_state(config) as state:
        for record in filter(None, map(state.store.pages.get, pages)):
            yield f"{record.url}: {record.reason}. {record.reason.meaning}"
