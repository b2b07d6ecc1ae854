"""One run of the archive: crawl, send the articles down the pipelines, and say what it holds and lacks."""

from collections.abc import Iterator
from itertools import groupby

from newsmap.archive.articles import PROFILE, Archive, Rereading
from newsmap.archive.catalog import Entries
from newsmap.archive.frontier import ArchiveFrontier
from newsmap.archive.other_pages import OtherPages
from newsmap.config import Config
from newsmap.discovery.sources.traffic import urls_to_archive
from newsmap.fetch.frontier import Job
from newsmap.fetch.site import Site
from newsmap_pipelines.copies import Originals
from newsmap_pipelines.errors import NewsmapError, UsageError
from newsmap_pipelines.items import Article
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import Reason, Verdict
from newsmap_pipelines.run import ArchiveResult, Run
from newsmap_pipelines.store.archive import ORIGINS, UNFINISHED, Origins
from newsmap_pipelines.tables import save_csv
from newsmap_pipelines.wording import counted, teach_command

_VERDICTS_AT_ONCE = 1000
_USUALLY_BLOCKED = 0.02  # A few blocked pages are usual, such as an account or a members' area.
_WANTING = {
    "timezone": "Only the date is written for {} without a time zone. Set `timezone`.",
    "date_format": "No date is written for {}, because the order of day and month is unknown."
    f" Run {teach_command()} on one of them, or set `date_format`.",
    "encoding": "No headline is written for {}, because the character set is wrong. Set `encoding`.",
}


class ArchiveJob(Job):
    frontier: ArchiveFrontier

    def __init__(self, run: Run, config: Config, site: Site) -> None:
        if config.warc and config.urls:
            raise UsageError("Give --warc or --urls, not both. A second run adds to the same archive.")
        site.obey_robots, site.list_as = not config.ignore_robots, config.list_as
        run.check_target()
        urls = urls_to_archive(config.urls, config.site) if config.urls else None
        self._run, self._config, self._site, self._store = run, config, site, run.archive
        self._archive = Archive(run.archive, site, config)
        super().__init__(ArchiveFrontier(run, self._archive, urls))
        self._rereading = Rereading(self._archive)
        self._verdicts: list[tuple[str, Verdict | None]] = []

    def articles(self) -> Iterator[Article | None]:
        run, archive, site, store = self._run, self._archive, self._site, self._store
        if site.stopped:
            raise NewsmapError(f"Stopped because {site.stopped}. The next run goes on from here.")
        for count in self.frontier.replay(self._config.warc) if self._config.warc else ():
            run.show_progress(f"{count:,} records read")
            yield None
        archive.learn()
        store.meta[PROFILE] = archive.profile.to_json()
        run.zone = run.zone or archive.profile.timezone
        for count in self._rereading.steps(run.clock()):
            run.show_progress(f"Reading dates and headlines again: {count:,} pages")
            yield None
        run.show_progress("Telling stories from their copies")
        run.origin = site.public(f"{site.origin}/").rstrip("/")
        store.pages.clear_verdicts()
        store.catalog.add_to_next(OtherPages(archive))
        originals = Originals(store.readings.lookup, store.readings.canonicals())
        for article in store.readings.articles():
            originals.mark(article)
            article.blocked_for_google = site.blocked_for_google(article.url, is_news=False)
            article.url = site.public(article.url)
            article.image = article.image and site.public(article.image)
            article.canonical = article.canonical and site.public(article.canonical)
            article.alternates = {tag: site.public(site.own(url)) for tag, url in article.alternates.items()}
            yield article

    def record(self, article: Article, verdict: Verdict | None) -> None:
        self._verdicts.append((self._site.own(article.url) if self._site.list_as else article.url, verdict))
        if len(self._verdicts) >= _VERDICTS_AT_ONCE:
            self._save_verdicts()

    def finish(self) -> None:
        run, store, result = self._run, self._store, self._run.result
        assert isinstance(result, ArchiveResult)
        self._save_verdicts()
        run.show_progress("Writing the tables")
        self._write_tables(result)
        self._report_gaps(result)
        if result.published:
            store.catalog.add_to_next(Entries(self._archive))
            store.catalog.replace_with_next()
            store.visits.mark_all(is_exported=True)
            store.meta[ORIGINS] = Origins(listed=run.origin, fetched=self._site.origin)
        store.meta[UNFINISHED] = None

    def _save_verdicts(self) -> None:
        with self._store.transaction():
            for url, verdict in self._verdicts:
                self._store.pages.keep_verdict(url, verdict)
        self._verdicts.clear()

    def _write_tables(self, result: ArchiveResult) -> None:
        pages, folder = self._store.pages, self._config.state

        def broken_links() -> Iterator[tuple[str, ...]]:
            for _, rows in groupby(pages.broken_links(), key=lambda row: row[0]):
                result.broken_links += 1
                yield from map(tuple, rows)

        save_csv(folder / "pages.csv", ("url", "outcome", "detail", "found_on"), pages.outcomes())
        save_csv(folder / "broken-links.csv", ("url", "problem", "found_on"), broken_links())
        result.requests, result.left_out = self._site.requests, pages.count_outcomes()
        result.listed = result.left_out.pop(Reason.LISTED, 0)
        result.undated = self._store.inventory.count_undated() if result.published else 0
        result.copies, result.traps = pages.count_skipped(Reason.DUPLICATE), pages.count_skipped(Reason.TRAP)

    def _report_gaps(self, result: ArchiveResult) -> None:
        pages, folder, found = self._store.pages, self._config.state, self._rereading
        for setting, count in found.wanting.items():
            if count:
                result.report(Code.MARKUP.message(_WANTING[setting].format(counted(count, "article"))))
        if failed := pages.count(Reason.FAILED):
            retry = f"To try those again, add --urls {folder / 'broken-links.csv'}"
            text = f"{counted(failed, 'request')} failed, so articles may be missing. {retry}"
            result.report(Code.REQUESTS.message(text, count=failed))
        if (blocked := pages.count(Reason.BLOCKED)) > result.listed * _USUALLY_BLOCKED:
            text = f"The site refused {counted(blocked, 'page')}, so articles may be missing."
            result.report(Code.REQUESTS.message(text, count=blocked))
        if noindex := result.left_out.get(Reason.NOINDEX):
            text = (
                f"Noindex keeps out {counted(noindex, 'article')}. For a staging site, add --ignore-noindex."
            )
            result.report(Code.MARKUP.message(text, count=noindex))
        if not result.listed:
            text = (
                f"No article was found, so no sitemap was written. {folder / 'pages.csv'} says what became "
                "of each URL. For a site that builds its links with scripts, give a list with --urls."
            )
            result.report(Code.NO_STORIES.message(text))
        result.add(found.doubts.messages(result.listed))
        result.add(found.matches.messages(str(url) for url, *_ in pages.outcomes()))
