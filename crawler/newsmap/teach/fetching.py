"""Getting the sample for an example. Nothing is stored or published."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from newsmap.archive.articles import learn_from_sample
from newsmap.archive.saved import read_archive
from newsmap.config import Config
from newsmap.diagnose.dry_run import dry_run, stored_pages
from newsmap.diagnose.explanation import records_from
from newsmap.diagnose.probe import MAX_REQUESTS, SiteProbe
from newsmap.diagnose.typed_urls import typed_url
from newsmap.discovery.url_patterns import family, shape
from newsmap.evidence.mentions import Mentions, stored_mentions
from newsmap.evidence.page import Evidence
from newsmap.fetch.frontier import Steps
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap.history.readings import Readings
from newsmap.history.saved import read_state
from newsmap.news.crawl import NewsCrawl
from newsmap.news.fetching.fetcher import OverBudget
from newsmap.site_model.profile import SiteProfile
from newsmap.teach.likeness import ALIKE, Likeness
from newsmap.teach.sample import FetchedPage, Sample, SitePage, Stored
from newsmap_pipelines.errors import NewsmapError, UsageError
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.reasons import UNREAD
from newsmap_pipelines.secrets import without_placeholders
from newsmap_pipelines.store.archive import ARCHIVE
from newsmap_pipelines.store.meta import SITE
from newsmap_pipelines.store.news_format import NEWS
from newsmap_pipelines.urls import origin, path_and_query

_ARCHIVED = 1000  # The pages of an archive that a pattern is tried on.
_SIMILAR, _OTHER_KINDS = 10, 6  # Pages to fetch.
_MOST_KINDS = 50
_ENOUGH_STORIES = 5  # With fewer in the state, the site is probed as `init` does it.


@dataclass
class _Saved:
    home: str | None
    profile: SiteProfile | None = None
    pages: dict[str, Stored] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)


def fetch_sample(
    typed: str, config: Config, show_progress: Callable[[str], None]
) -> tuple[Sample, FetchedPage]:
    """The sample, and the page that the user has named."""
    saved = _read_saved(config)
    url = typed_url(typed, saved.home)
    config = config.model_copy(update={"url": saved.home or f"{origin(url)}/"})
    site = Site.of(config)
    url = without_placeholders(site.secrets.hide(url))
    site.obey_robots = not config.ignore_robots
    if not site.contains(url):
        raise UsageError(f"{url} is not on {site.origin}. For another site, give its --config.")
    known = [SitePage(*page, config, saved.profile or SiteProfile()) for page in saved.pages.values()]

    def steps(crawl: NewsCrawl) -> Steps[None]:
        with suppress(OverBudget):
            yield from _requests(crawl, url, known, saved.unread)

    budget = config.model_copy(update={"max_requests": 3 * MAX_REQUESTS + len(config.examples)})
    responses: dict[str, FetchResult] = {}
    with dry_run(budget, site, steps, show_progress, responses=responses) as (result, store):
        if failures := [problem.text for problem in result.problems if problem.severity is Severity.FAILURE]:
            raise NewsmapError(failures[0])
        chain = records_from(site.own(url), store, site)
        readings = Readings(store, site, config)
        fresh = {page.url: (page, mentions) for page, mentions in stored_pages(store, readings)}
    record = next((each for each in chain if each.url in fresh), None)
    if record is None:
        cause = (
            f"{chain[-1].reason}, {chain[-1].detail or chain[-1].reason.meaning}" if chain else "no response"
        )
        raise NewsmapError(f"{url} cannot be read: {cause.rstrip('.')}.")
    fresh |= {
        own: (fresh[own][0], said) for own, said in _saved_mentions(config, fresh.keys() - saved.pages.keys())
    }
    responses = {own: responses[own] for own in fresh if own in responses}
    sample = Sample(config, saved.profile or readings.profile, (fresh | saved.pages).values(), responses)
    return sample, sample.fetched[record.url]


def _read_saved(config: Config) -> _Saved:
    """What an archive and the news runs know. The news state counts where both do."""
    saved = _Saved(config.url)
    if (config.state / ARCHIVE.file_name).exists():
        with read_archive(config) as archive:
            saved.home = saved.home or archive.store.meta[SITE] or f"{archive.site.origin}/"
            saved.profile = learn_from_sample(archive.store, archive.site)
            for row in archive.store.readings.sample(_ARCHIVED, f"{archive.site.origin}/"):
                saved.pages[row["url"]] = Evidence.from_json(row["json"]), stored_mentions(row["mentions"])
    if (config.state / NEWS.file_name).exists():
        with read_state(config) as state:
            readings = Readings(state.store, Site.of(state.config), state.config)
            saved.home, saved.profile = state.config.url, readings.profile
            saved.pages |= {page.url: (page, said) for page, said in stored_pages(state.store, readings)}
            latest = state.store.pages.where("evidence IS NULL ORDER BY rowid DESC LIMIT ?", _ARCHIVED)
            saved.unread = [record.url for record in latest if record.reason in UNREAD]
    saved.profile = saved.profile if saved.pages else None
    return saved


def _saved_mentions(config: Config, urls: Collection[str]) -> Iterator[tuple[str, Mentions]]:
    """What the runs have seen of these pages on others, so that they are read as a run reads them."""
    if (config.state / ARCHIVE.file_name).exists():
        with read_archive(config) as archive:
            for url, row in ((url, row) for url in urls if (row := archive.store.pages.find(url))):
                yield url, stored_mentions(archive.store.readings.mentions(row["id"]))
    if (config.state / NEWS.file_name).exists():
        with read_state(config) as state:
            readings = Readings(state.store, Site.of(state.config), state.config)
            for record in filter(None, map(state.store.pages.get, urls)):
                yield record.url, readings.mentions_of(record)


def _requests(crawl: NewsCrawl, url: str, known: list[SitePage], unread: list[str]) -> Steps[None]:
    site, registry = crawl.known.site, crawl.known.registry

    def fetch(urls: Iterable[str]) -> Steps[object]:
        return crawl.fetcher.fetch_unread([registry.record_seen(site.own(own)).url for own in urls])

    if sum(page.reading.article for page in known) < _ENOUGH_STORIES:
        yield from SiteProbe(site).steps(crawl)
    else:
        yield from crawl.home.open()
    if not crawl.home.is_reached:
        return
    yield from fetch([url, *(site.origin + example.page for example in crawl.known.config.examples)])
    url = registry.resolve_redirects(site.own(url)).url
    seen = [*unread, *(own.url for own in registry.seen.values() if own.reason in UNREAD)]
    yield from fetch(_similar(url, [page.url for page in known], seen) + _other_kinds(known))


def _similar(url: str, read: list[str], unread: list[str]) -> list[str]:
    """URLs of its own folder, and of its shape in any folder, from all over the site."""
    urls = sorted({*read, *unread} - {url}, key=lambda own: zlib.crc32(path_and_query(own).encode()))
    nearest = list(islice((own for own in urls if family(own) == family(url)), _SIMILAR // 2))
    alike = (own for own in urls if shape(own) == shape(url))
    return list(dict.fromkeys([*nearest, *alike]))[:_SIMILAR]


def _other_kinds(known: list[SitePage]) -> list[str]:
    """A page of each of the commonest templates, which a selector should leave as they are."""
    likeness, kinds = Likeness(page.evidence for page in known), dict[str, int]()
    for page in known:
        first = next(
            (url for url in islice(kinds, _MOST_KINDS) if likeness.of(url, page.url) >= 2 * ALIKE), page.url
        )
        kinds[first] = kinds.get(first, 0) + (1 + 4 * page.reading.article)
    return sorted(kinds, key=kinds.__getitem__, reverse=True)[:_OTHER_KINDS]
