"""The answers that a WARC file holds."""

import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from newsmap.fetching import PAGE_LIMIT, Answer, reason_for_status
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import normalize


def read_warc(path: Path) -> Iterator[Answer]:
    """Each HTTP response in the file, in order, redirects and errors included. It may be compressed."""
    try:
        with path.open("rb") as file:
            for record in ArchiveIterator(file, arc2warc=True):
                url = normalize((record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>"))
                if url and record.rec_type in ("response", "resource"):
                    yield _answer(record, url)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror or error}.") from None
    except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is no sound WARC file: {' '.join(str(error).split())[:200]}") from None


def _answer(record: Any, url: str) -> Answer:
    try:
        at = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date") or "")
        status = int(record.http_headers.get_statuscode()) if record.http_headers else 200
    except ValueError:
        at = datetime.fromtimestamp(0, UTC)
        return Answer(url=url, at=at, reason=Reason.FAILED, detail="its record has no valid date or status")
    headers: dict[str, str] = {}
    for name, value in (
        record.http_headers.headers if record.http_headers else [("content-type", record.content_type or "")]
    ):
        name = name.lower()
        headers[name] = f"{headers[name]}\n{value}" if name in headers else value
    body = record.content_stream().read(PAGE_LIMIT + 1)
    reason = reason_for_status(status)
    detail = f"HTTP {status}" if reason else ""
    if reason is Reason.REDIRECT:
        target = normalize(headers["location"], url) if headers.get("location") else None
        reason, detail = (
            (reason, target) if target else (Reason.FAILED, f"{detail} without a web address to go to")
        )
    elif len(body) > PAGE_LIMIT:
        reason, detail, body = Reason.TOO_LARGE, f"it is larger than {PAGE_LIMIT // 2**20} MB", b""
    at = at.replace(tzinfo=at.tzinfo or UTC)
    return Answer(url=url, at=at, status=status, headers=headers, body=body, reason=reason, detail=detail)
