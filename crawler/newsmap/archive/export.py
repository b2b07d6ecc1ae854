"""The end of a finished crawl: deciding on every article, and writing the inventory and the sitemaps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from newsmap.archive.scope import Scope
from newsmap.archive.settling import settle_all
from newsmap.config import Config
from newsmap_pipelines.clock import CLOCK_SKEW, instant
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.patterns import first_match
from newsmap_pipelines.publish.targets import Target
from newsmap_pipelines.publish.upload import publish
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.sitemap.archive_set import FAMILY, INDEX, sitemap_files
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.sitemap.rules import url_fault
from newsmap_pipelines.store.archive.earlier import keep_if_much_is_lost
from newsmap_pipelines.store.archive.inventory import Archived
from newsmap_pipelines.store.archive.readings import Find
from newsmap_pipelines.store.archive.state import ArchiveStore
from newsmap_pipelines.store.archive.verdicts import verdicts
from newsmap_pipelines.tables import save_csv

_WANTING = {
    "timezone": "have a time without a zone, and keep only their date",
    "date_format": "have a date whose order of day and month is unknown, and stay undated",
    "encoding": "have a headline that does not fit their character set, and stay without one",
}


@dataclass(slots=True, kw_only=True)
class ArchiveOutcome(RunResult):
    undated: int = 0
    broken_links: int = 0
    copies: dict[str, int] = field(default_factory=dict)
    """How many URLs of each form were taken for copies, and not fetched."""
    traps: dict[str, int] = field(default_factory=dict)


class Export:
    def __init__(
        self,
        store: ArchiveStore,
        scope: Scope,
        config: Config,
        outcome: ArchiveOutcome,
        show_progress: Callable[[str], None],
    ) -> None:
        self._store, self._scope, self._config = store, scope, config
        self._outcome, self._show_progress = outcome, show_progress

    def run(self, target: Target, now: datetime) -> None:
        """Each step can be repeated, and the crawl counts as unfinished until the last has been taken."""
        with self._store.transaction():
            self._decide(now)
        self._write_tables()
        self._report_gaps()
        if self._outcome.listed:
            with self._store.transaction():
                self._replace_inventory(now)
            self._store.inventory.save(self._config.state)
            self._publish(target, now)
        else:
            self._outcome.report(Severity.FAILURE, self._why_empty())
        self._store.meta.pop("unfinished", None)

    def _decide(self, now: datetime) -> None:
        store = self._store
        for setting, count in settle_all(store, self._scope, self._config, now, self._show_progress).items():
            self._outcome.report(Severity.NOTE, f"{count:,} articles {_WANTING[setting]}. Set `{setting}`.")
        self._show_progress("Telling stories from their copies")
        store.pages.clear_verdicts()
        for verdict in verdicts(store.readings, lambda find: self._objection(find, now)):
            store.pages.keep_verdict(*verdict)

    def _objection(self, find: Find, now: datetime) -> tuple[Reason, str] | None:
        config, article = self._config, find.article
        if find.noindex and not config.ignore_noindex:
            return Reason.NOINDEX, find.noindex
        if closed := self._scope.site.closed_to_google(article.url):
            return Reason.CLOSED_TO_GOOGLE, closed
        if pattern := first_match(config.exclude, article.url):
            return Reason.EXCLUDED, f"it matches {pattern}"
        if config.include and not first_match(config.include, article.url):
            return Reason.NOT_INCLUDED, ""
        if article.published and instant(article.published, config.timezone) > now + CLOCK_SKEW:
            return Reason.FUTURE, article.published.isoformat()
        day, since, until = article.day, config.since, config.until
        if (since or until) and not (day and (since or day) <= day <= (until or day)):
            return Reason.OUT_OF_RANGE, str(day or "it has no date")
        if fault := url_fault(self._scope.public(article.url)):
            return Reason.UNWRITABLE, f"its URL {fault.text}"
        return None

    def _write_tables(self) -> None:
        pages, outcome, folder = self._store.pages, self._outcome, self._config.state
        self._show_progress("Writing the tables")
        save_csv(folder / "pages.csv", ("url", "outcome", "detail", "found_on"), pages.outcomes())
        save_csv(folder / "broken-links.csv", ("url", "problem", "found_on"), self._counting_broken_links())
        outcome.left_out = pages.count_outcomes()
        outcome.listed = outcome.left_out.pop(Reason.LISTED, 0)
        outcome.copies, outcome.traps = (
            pages.count_skipped(Reason.DUPLICATE),
            pages.count_skipped(Reason.TRAP),
        )

    def _counting_broken_links(self) -> Iterator[tuple[str, ...]]:
        last = None
        for url, *rest in self._store.pages.broken_links():
            self._outcome.broken_links += url != last
            last = url
            yield url, *rest

    def _report_gaps(self) -> None:
        outcome, pages = self._outcome, self._store.pages
        if failed := pages.count(Reason.FAILED):
            retry = f"--urls {self._config.state / 'broken-links.csv'}"
            message = (
                f"{failed:,} requests failed, so articles may be missing. To try those again, add {retry}"
            )
            outcome.report(Severity.ATTENTION, message)
        # A few closed pages are usual, such as an account or a members' area.
        if (blocked := pages.count(Reason.BLOCKED)) > outcome.listed / 50:
            outcome.report(
                Severity.ATTENTION, f"The site refused {blocked:,} pages, so articles may be missing."
            )
        if noindex := outcome.left_out.get(Reason.NOINDEX):
            message = f"{noindex:,} articles say noindex. For a staging site, add --ignore-noindex."
            outcome.report(Severity.NOTE, message)

    def _why_empty(self) -> str:
        return (
            f"No article was found, so no sitemap was written. {self._config.state / 'pages.csv'} says what "
            "became of each URL. For a site that builds its links with scripts, give a list with --urls."
        )

    def _replace_inventory(self, now: datetime) -> None:
        store, outcome = self._store, self._outcome
        self._show_progress("Writing the inventory")
        outcome.new, outcome.removed = store.inventory.replace(map(self._public, store.readings.listed()))
        outcome.undated = store.inventory.count_undated()
        if earlier := keep_if_much_is_lost(store, outcome.removed, self._config.state, now):
            message = (
                f"{outcome.removed:,} articles of the last archive are gone. That one is kept in {earlier}."
            )
            outcome.report(Severity.ATTENTION, message)
        store.meta["origins"] = {"listed": self._scope.listed_origin, "fetched": self._scope.site.origin}

    def _public(self, article: Archived) -> Archived:
        scope = self._scope
        if not self._config.list_as and not article.alternates:
            return article
        return replace(
            article,
            url=scope.public(article.url),
            image=article.image and scope.public(article.image),
            alternates={code: scope.public(scope.own(url)) for code, url in article.alternates.items()},
        )

    def _publish(self, target: Target, now: datetime) -> None:
        notes = self._store.meta
        public_url = (self._config.public_url or self._scope.listed_origin).rstrip("/")
        versions = notes.get("shards", {})
        files = sitemap_files(self._store.inventory, public_url=public_url, versions=versions, now=now)
        self._outcome.files_changed = publish(target, map(self._announced, files), family=FAMILY, meta=notes)
        notes["shards"] = versions
        self._outcome.published, self._outcome.sitemap_url = True, f"{public_url}/{INDEX}"

    def _announced(self, file: SitemapFile) -> SitemapFile:
        self._show_progress(f"Writing {file.name}")
        return file
