"""The tables and the messages that say what a finished archive holds and lacks."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.run import ArchiveResult
from newsmap_pipelines.store.archive import ArchiveStore
from newsmap_pipelines.tables import save_csv
from newsmap_pipelines.wording import teach_command

_USUALLY_BLOCKED = 0.02  # A few blocked pages are usual, such as an account or a members' area.
_WANTING = {
    "timezone": "have a time without a time zone, and keep only their date. Set `timezone`",
    "date_format": "have a date whose order of day and month is unknown, and stay undated."
    f" Run {teach_command()} on one of them, or set `date_format`",
    "encoding": "have a headline that does not fit their character set, and stay without one. Set `encoding`",
}


def write_tables(store: ArchiveStore, folder: Path, result: ArchiveResult) -> None:
    def broken_links() -> Iterator[tuple[str, ...]]:
        last = None
        for url, *rest in store.pages.broken_links():
            result.broken_links += url != last
            last = url
            yield url, *rest

    save_csv(folder / "pages.csv", ("url", "outcome", "detail", "found_on"), store.pages.outcomes())
    save_csv(folder / "broken-links.csv", ("url", "problem", "found_on"), broken_links())
    result.left_out = store.pages.count_outcomes()
    result.listed = result.left_out.pop(Reason.LISTED, 0)
    result.undated = store.inventory.count_undated() if result.published else 0
    result.copies = store.pages.count_skipped(Reason.DUPLICATE)
    result.traps = store.pages.count_skipped(Reason.TRAP)


def report_gaps(store: ArchiveStore, folder: Path, result: ArchiveResult, wanting: Mapping[str, int]) -> None:
    """`wanting` says how many articles each setting would improve."""
    for setting, count in wanting.items():
        if count:
            result.report(Code.MARKUP.message(f"{count:,} articles {_WANTING[setting]}."))
    if failed := store.pages.count(Reason.FAILED):
        retry = f"To try those again, add --urls {folder / 'broken-links.csv'}"
        text = f"{failed:,} requests failed, so articles may be missing. {retry}"
        result.report(Code.REQUESTS.message(text, count=failed))
    if (blocked := store.pages.count(Reason.BLOCKED)) > result.listed * _USUALLY_BLOCKED:
        text = f"The site refused {blocked:,} pages, so articles may be missing."
        result.report(Code.REQUESTS.message(text, count=blocked))
    if noindex := result.left_out.get(Reason.NOINDEX):
        text = f"{noindex:,} articles say noindex. For a staging site, add --ignore-noindex."
        result.report(Code.MARKUP.message(text, count=noindex))
    if not result.listed:
        text = (
            f"No article was found, so no sitemap was written. {folder / 'pages.csv'} says what became of "
            "each URL. For a site that builds its links with scripts, give a list with --urls."
        )
        result.report(Code.NO_STORIES.message(text))
