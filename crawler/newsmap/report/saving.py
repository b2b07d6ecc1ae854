"""Writing the report, the overview and the history where only their owner can read them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TextIO

from newsmap.archive.saved import holds_only_an_archive
from newsmap.config import Config
from newsmap.history.saved import read_state
from newsmap.report import history
from newsmap.report.archive import render_archive
from newsmap.report.contents import Contents
from newsmap.report.page import render_overview, render_report
from newsmap.status.overview import SiteHealth
from newsmap.status.record import Record, read_record
from newsmap_pipelines.atomic import replace_text, temp_name
from newsmap_pipelines.errors import NewsmapError, UsageError
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.store.news import OUT, NewsStore
from newsmap_pipelines.tables import CSV_ENCODING, write_csv
from newsmap_pipelines.urls import is_same_site

FILE_NAME = "report.html"
OVERVIEW_NAME = "overview.html"
_RUNS_TEMP = f".{FILE_NAME}.tmp"  # Always the same, so that killed runs do not pile up files.
_SIGNATURE = '<meta name="generator" content="newsmap">'


def write_report(
    config: Config, path: Path, now: datetime, pictures: Mapping[str, bytes] | None = None
) -> None:
    _refuse_public(path, [config.out, *_folders(read_record(config.state))])
    if holds_only_an_archive(config):
        page = render_archive(config, now)
    else:
        with _store_of(config) as store:
            _refuse_public(path, [store.meta[OUT] if store else None])
            page = render_report(Contents(config, store, now), pictures or {})
    save_page(path, page)


def save_page(path: Path, page: str) -> None:
    with _private(path, _SIGNATURE, temp_name(path.name)) as file:
        file.write(page)


def rewrite_report(
    config: Config, now: datetime, store: NewsStore | None = None, temp: str = _RUNS_TEMP
) -> Message | None:
    """After a run, which gives its open `store` if it has one. A failure here is only worth a note."""
    try:
        with ExitStack() as stack:
            store = store or stack.enter_context(_store_of(config))
            page = render_report(Contents(config, store, now, whole=False), {})
        with _private(config.state / FILE_NAME, _SIGNATURE, temp) as file:
            file.write(page)
    except NewsmapError as error:
        return Code.STATE.message(f"The report is not up to date: {error}", Severity.NOTE)
    return None


def write_overview(sites: Sequence[SiteHealth], path: Path, now: datetime) -> list[Message]:
    """Also renews each site's own report, so that the two agree. Gives what went wrong with those."""
    _refuse_public(path, _public_folders(sites))
    reports, problems = {}, []
    for site in sites:
        if site.config and site.health.record.runs:
            if problem := rewrite_report(site.config, now, temp=temp_name(FILE_NAME)):
                problems.append(problem)
            else:
                reports[site.file] = site.config.state / FILE_NAME
    save_page(path, render_overview(sites, reports, path.parent, now))
    return problems


def write_history(sites: Sequence[SiteHealth], path: Path) -> list[Message]:
    """Gives what went wrong with one site of several."""
    problems = []

    def rows() -> Iterator[Sequence[object]]:
        for site in sites:
            try:
                if site.config is None:
                    raise UsageError(site.health.summary)
                with read_state(site.config) as state:
                    _refuse_public(path, [state.store.meta[OUT]])
                    yield from history.rows(state)
            except NewsmapError as error:
                if len(sites) == 1:
                    raise
                problems.append(Message(Severity.NOTE, f"{site.name} is left out: {error}"))

    _refuse_public(path, _public_folders(sites))
    with _private(path, ",".join(history.HEADER), temp_name("history.csv"), CSV_ENCODING) as file:
        write_csv(file, history.HEADER, rows())
    return problems


@contextmanager
def _store_of(config: Config) -> Iterator[NewsStore | None]:
    """None if the database cannot be read, but the record can say why."""
    with ExitStack() as stack:
        try:
            store = stack.enter_context(read_state(config)).store
        except NewsmapError:
            record, store = read_record(config.state), None
            if not (
                record and record.open_incidents and is_same_site(record.site, config.url or record.site)
            ):
                raise
        yield store


def _folders(record: Record | None) -> list[str]:
    return [str(each.parent) for each in list(record.files)[:1]] if record else []


def _public_folders(sites: Sequence[SiteHealth]) -> list[str]:
    return [out for each in sites if each.config for out in (each.config.out, *_folders(each.health.record))]


def _refuse_public(path: Path, folders: Iterable[str | None]) -> None:
    for out in folders:
        if out and "://" not in out and path.resolve().is_relative_to(Path(out).resolve()):
            raise UsageError(f"The report names embargoed stories, and {out} is public. Write it elsewhere.")


@contextmanager
def _private(path: Path, signature: str, temp: str, encoding: str = "utf-8") -> Iterator[TextIO]:
    """It replaces only an empty file, or one that starts with the `signature`."""
    try:
        if path.exists() and not _is_ours(path, signature):
            raise UsageError(f"{path} is not a report, so it stays. Name another file.")
        with replace_text(path, temp, encoding, 0o600) as file:
            yield file
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


def _is_ours(path: Path, signature: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(200)
    return not start or signature.encode() in start
