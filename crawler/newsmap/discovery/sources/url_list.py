"""Reading a list of URLs: one a line, or a column of a crawler's or a spreadsheet's CSV export."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from w3lib.encoding import html_to_unicode

from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.urls import normalize

SIZE_LIMIT = 500 * 2**20
_SAMPLE = 200  # The rows from which the separator and the column are chosen.
_SEPARATORS = "\t;,|"
_URL_HEADINGS = ("address", "url", "urls", "loc", "page url", "permalink", "link", "page", "adresse")
_HOST_FIRST = re.compile(
    r"(?:[\w-]+\.)+(?:(?!s?html?\b|php\b|aspx?\b)[a-z]{2,}|\d+:\d+)(?::\d+)?(?:/|$)", re.I
)
_PATH = re.compile(
    r"[/?].*|(?![\d/.:-]+$|n/a$|text/html|image/)[^\s:]*(?:/|\.(?:s?html?|php|aspx?)\b)\S*", re.I
)

_Cell = tuple[int, str]  # With its line number.


def read_urls(path: Path, site: str) -> list[str]:
    """The normalized URLs in the file, in order and once each. Paths start at `site`."""
    try:
        urls = list(dict.fromkeys(_urls(_url_column(_text(path), site), site)))
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path}: {error}.") from None
    if not urls:
        raise UsageError(f"{path} holds no URLs. Give one a line, or a CSV file with a column named URL.")
    return urls


def _text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(SIZE_LIMIT + 1)
    if len(content) > SIZE_LIMIT:
        raise ValueError(f"it is larger than {SIZE_LIMIT // 2**20} MB; keep only the column of URLs")
    text = html_to_unicode("text/plain; charset=utf-8", content)[1]
    if "\0" in text.rstrip("\0"):
        raise ValueError("it is not a text file; save it as CSV in UTF-8")
    return text.rstrip("\0\x1a")


def _url(cell: str, site: str) -> str | None:
    """The URL that a cell holds, or None for a heading, a number or other words."""
    cell = cell.strip("'\"<>")
    if re.match(r"https?://", cell, re.I):
        return normalize(cell)
    if _HOST_FIRST.match(cell):
        return normalize(f"//{cell}", site)
    return normalize(cell, site) if _PATH.fullmatch(cell) else None


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip().strip("\ufeff\u200b") for cell in row]
        if any(cells) and not re.match(r"#(?!$)|sep=", cells[0]):
            yield reader.line_num, cells


def _url_column(text: str, site: str) -> Iterator[_Cell]:
    samples = {each: list(islice(_rows(text, each), _SAMPLE)) for each in _SEPARATORS}
    separator, after, column = _named_column(samples) or _unnamed_column(samples, site)
    return ((line, row[column]) for line, row in _rows(text, separator) if line > after and column < len(row))


def _named_column(samples: dict[str, list[tuple[int, list[str]]]]) -> tuple[str, int, int] | None:
    """The separator, the header's line and the column, if a heading says which holds the URLs."""
    found = [
        (-len(row), _URL_HEADINGS.index(heading), line, _SEPARATORS.index(separator), column)
        for separator, rows in samples.items()
        for line, row in rows[:20]
        for column, cell in enumerate(row)
        if (heading := cell.casefold().replace("_", " ")) in _URL_HEADINGS
        and not any("://" in other for other in row)
    ]
    if not found:
        return None
    *_, line, separator, column = min(found)
    return _SEPARATORS[separator], line, column


def _unnamed_column(samples: dict[str, list[tuple[int, list[str]]]], site: str) -> tuple[str, int, int]:
    for separator, sample in samples.items():
        rows = [row for _, row in sample]
        with_url = [row for row in rows if any(_url(cell, site) for cell in row)]
        if not with_url or min(map(len, with_url)) == 1:
            continue
        counts = [
            sum(bool(_url(row[column], site)) for row in with_url)
            for column in range(min(map(len, with_url)))
        ]
        columns = [column for column, count in enumerate(counts) if count > len(with_url) / 2]
        if len(columns) != 1:
            raise ValueError("it is unclear which column holds the pages; head that one URL")
        headed = any(len(row) == len(with_url[0]) for row in rows[: rows.index(with_url[0])])
        words = any(" " in cell for row in with_url for cell in row) or not any(with_url[0][1:])
        if separator in ",;" and columns == [0] and not headed and not words:
            raise ValueError(
                f"every URL is followed by {separator!r}, which may be part of it or start a column; "
                "add a first line that names the columns, or just URL for a plain list"
            )
        return separator, 0, columns[0]
    return "\t", 0, 0


def _urls(cells: Iterable[_Cell], site: str) -> Iterator[str]:
    """Words above the first URL are a title, below the last a footer, and in between a mistake."""
    started, stray = False, None
    for line, cell in cells:
        if url := _url(cell, site):
            if "\ufffd" in cell:
                raise ValueError(f"the URL in line {line} is not in UTF-8; save the file as UTF-8")
            if stray:
                raise ValueError(stray)
            started = True
            yield url
        elif re.match(r"(?!ftp:)\w+:/|https?\W", cell, re.I):
            raise ValueError(f"line {line} holds {cell[:80]!r}, which is not a valid URL")
        elif (
            started and not re.match(r"$|\(|ftp:|mailto:|tel:", cell) and cell.casefold() not in _URL_HEADINGS
        ):
            stray = stray or f"line {line} holds {cell[:80]!r}, which is neither a URL nor a path"
