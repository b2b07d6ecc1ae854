"""Finding log files, and reading only what is new in them.

A log is known by its first bytes, and not by its name or inode. So it is the same log after it was renamed,
copied or compressed, and another one after it was truncated.
"""

import gzip
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from glob import glob
from hashlib import sha256
from io import BufferedIOBase, BytesIO
from pathlib import Path

from newsmap.discovery.sources.access_log import LONGEST_LINE, parse_line
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.sitemap.files import GZIP_MAGIC

_HEAD = 4096
_BLOCK = 2**21
_SAMPLE = 200  # Lines that show whether the format is known.


@dataclass
class Position:
    """How far one log has been read."""

    seen: datetime
    head: str = ""
    """A digest of its first bytes, as far as they were read."""
    offset: int = 0
    packed_size: int = 0
    """The size of its gzipped form, once that was read to the end."""
    is_understood: bool = False
    """Whether a line of it was in a known format."""


def log_files(setting: Path, kept: timedelta) -> list[Path]:
    """The files that `setting` names and their rotated forms, if they changed lately. Oldest first."""
    try:
        named = [setting] if setting.exists() else list(map(Path, glob(str(setting))))  # noqa: PTH207
        found = {each for path in named or [setting] for each in _with_rotated(path) if each.is_file()}
    except OSError as error:
        raise NewsmapError(f"The access log {setting} cannot be read: {error.strerror}.") from None
    if not found:
        cause = "is a folder. Name the log in it" if setting.is_dir() else "does not exist"
        raise NewsmapError(f"The access log {setting} {cause}.")
    changed = {}
    for path in found:
        with suppress(FileNotFoundError):  # It is being rotated.
            changed[path] = path.stat().st_mtime
    recent = (path for path in changed if changed[path] > time.time() - kept.total_seconds())
    return sorted(recent, key=lambda path: (changed[path], path in named))


def _with_rotated(path: Path) -> Iterator[Path]:
    """logrotate makes access.log.1, access.1.log or access.log-20300310. Caddy adds the time."""
    name, stem, suffix = map(re.escape, (path.name, path.stem, path.suffix))
    before_suffix = r"\.\d\d?|-\d{8}|-\d{4}-\d\d-\d\dT[\w.-]+"
    rotated = re.compile(rf"(?:{name}(?:[.-]\d[\d._-]*)?|{stem}(?:{before_suffix}){suffix})(?:\.gz)?")
    yield path
    with suppress(FileNotFoundError):
        yield from (each for each in path.parent.iterdir() if rotated.fullmatch(each.name))


def new_blocks(path: Path, positions: list[Position], now: datetime) -> Iterator[tuple[Position, bytes]]:
    """The whole lines that were not read before, each block with the position after it.

    A log that was read before starts with an empty block. A new one is added to `positions`.
    """
    with path.open("rb") as file:
        packed_size = path.stat().st_size if file.peek(2).startswith(GZIP_MAGIC) else 0
        stream: BufferedIOBase = gzip.GzipFile(fileobj=file) if packed_size else file
        head = stream.read(_HEAD)
        position = _position_of(head, positions) or Position(now)
        position.seen = now
        if position.offset:
            yield position, b""
        if packed_size and position.packed_size == packed_size:
            return
        stream.seek(position.offset)
        # A short log may grow meanwhile. What is read of it must not go beyond the head that identifies it.
        for block in _blocks(stream if len(head) == _HEAD else BytesIO(head[position.offset :])):
            if not position.offset:
                positions.append(position)
            position.offset += len(block)
            position.head = _digest(head[: position.offset])
            position.is_understood = position.is_understood or _has_known_format(block)
            yield position, block
        position.packed_size = packed_size or position.packed_size


def _position_of(head: bytes, positions: Sequence[Position]) -> Position | None:
    same = (each for each in positions if each.head == _digest(head[: each.offset]))
    return max(same, key=lambda each: each.offset, default=None)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _blocks(stream: BufferedIOBase) -> Iterator[bytes]:
    """A last line without its end may still be growing, so it counts only if it can be parsed."""
    rest = b""
    while piece := stream.read(_BLOCK):
        piece = rest + piece.replace(b"\r", b"\n")
        end = piece.rfind(b"\n") + 1
        end = len(piece) if len(piece) - end > LONGEST_LINE else end
        rest = piece[end:]
        if end:
            yield piece[:end]
    if (request := parse_line(rest)) and request.agent is not None:
        yield rest


def _has_known_format(block: bytes) -> bool:
    """By its last lines, as the server's settings may have been corrected since the first."""
    requests = map(parse_line, block.rsplit(b"\n", _SAMPLE)[-_SAMPLE:])
    return any(each and each.agent is not None for each in requests)


def lines_with(word: bytes, block: bytes) -> Iterator[bytes]:
    """Searching for the word is a hundred times as fast as parsing every line."""
    end = 0
    while (found := block.find(word, end)) >= 0:
        end = block.find(b"\n", found) + 1 or len(block)
        yield block[block.rfind(b"\n", 0, found) + 1 : end]
