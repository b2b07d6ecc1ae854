"""Archiving from a WARC file, with no network."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from newsmap.archive.reader import Reader
from newsmap.archive.scope import Scope
from newsmap.config import Config
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.warc import read_warc
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.pages import Priority
from newsmap_pipelines.store.archive.state import ArchiveStore
from newsmap_pipelines.urls import origin


def site_in(warc: Path) -> str:
    """The site of the first page in the file."""
    for answer in read_warc(warc):
        if answer.status == 200 and "html" in answer.headers.get("content-type", ""):
            return f"{origin(answer.url)}/"
    raise UsageError(f"{warc} holds no web page.")


def replay(
    warc: Path,
    store: ArchiveStore,
    scope: Scope,
    config: Config,
    begin: Callable[[], bool],
    show_progress: Callable[[str], None],
) -> None:
    """Read the site's pages in `warc`, from where an earlier run stopped."""
    reader = Reader(store, scope, config, explore=True)
    next(read_warc(warc), None)  # A file that cannot be read begins nothing.
    with store.transaction():
        is_new = begin()
        file = [str(warc), warc.stat().st_size]
        place = store.meta.get("place in file")
        done = place["records"] if place and place["file"] == file and not is_new else 0
        store.meta["place in file"] = {"file": file, "records": done}
    for number, answer in enumerate(islice(read_warc(warc), done, None), done + 1):
        with store.transaction():
            _take(answer, store, scope, reader)
            store.meta["place in file"] = {"file": file, "records": number}
        if number % 100 == 0:
            show_progress(f"{number:,} records read")
    store.pages.settle_waiting(Reason.UNVISITED, "it is not in the WARC file")


def _take(answer: FetchResult, store: ArchiveStore, scope: Scope, reader: Reader) -> None:
    url = scope.own(answer.url)
    to_own_form = answer.reason is Reason.REDIRECT and scope.own(answer.detail) == url
    if to_own_form or answer.status == 304 or scope.is_foreign(url):
        return
    link = reader.links.add(url, None, Priority.LINK)
    if link and not scope.refusal(url):
        page = store.pages.get(link.id)
        suspicion = reader.copy_forms.suspect(page)
        result = reader.read(page, answer, suspicion)
        # Another capture may show the site after its end, which takes nothing from what it had.
        if result.find or not store.readings.get(url):
            reader.keep(page, result, suspicion)
