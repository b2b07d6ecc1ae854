"""Writing a local file under a temporary name, so that a reader finds the old content or the new one."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO, TextIO

TEMP_NAME = re.compile(r"\.?newsmap-[0-9a-f]{16}-(?P<name>.+)\.tmp")


def temp_name(name: str) -> str:
    """A name that no reader asks for, and that no other writer has."""
    return f".newsmap-{secrets.token_hex(8)}-{name}.tmp"


@contextmanager
def write_temp(temp: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """A new file, which is on the disk when the block ends. A `mode` holds whatever the umask is."""
    with open(temp, "xb", opener=lambda path, flags: os.open(path, flags, mode or 0o666)) as stream:
        if mode:
            temp.chmod(mode)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def replace_text(path: Path, temp: str, encoding: str, mode: int | None = None) -> Iterator[TextIO]:
    """A file named `temp` beside `path`, which takes the place of `path` if the block ends well."""
    source = path.with_name(temp)
    try:
        source.unlink(missing_ok=True)
        with write_temp(source, mode) as stream:
            text = TextIOWrapper(stream, encoding, errors="replace", newline="")
            yield text
            text.flush()
        source.replace(path)
    finally:
        with suppress(OSError):
            source.unlink()
