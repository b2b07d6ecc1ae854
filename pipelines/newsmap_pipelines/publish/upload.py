"""Replacing a set of files so that a reader always finds a whole one.

Every changed file first gets a temporary name, so a full disk or another program's file stops the job before
anything has changed. Then the shards are committed, then the entry file, and then the surplus is removed.
"""

import gzip
import re
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

from lxml import etree

from newsmap_pipelines.atomic import TEMP_NAME, temp_name
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.publish.targets import Folder, Target
from newsmap_pipelines.sitemap.files import GZIP_MAGIC, SitemapFile, is_ours
from newsmap_pipelines.store.meta import Key, StateMeta

GRACE_SECONDS = 1.0  # For a reader who has just taken the old index to fetch its shards.


@dataclass(frozen=True)
class _Written:
    """The last set that was published, and its target's location."""

    address: str
    names: list[str]


def publish(
    target: Target, files: Iterable[SitemapFile], *, family: re.Pattern[str], meta: StateMeta
) -> list[str]:
    """Make `files` (shards first, entry file last) the only ones of their `family` in `target`.

    Returns the names that were written or removed.
    """
    key = Key[_Written](f"publish.written {family.pattern}", _Written("", []))
    written = set(meta[key].names if meta[key].address == target.location else ())
    try:
        with target.connect() as folder:
            names, changed = _replace_set(folder, files, family, written)
    except OSError as error:
        cause = (error.strerror or str(error) or type(error).__name__).rstrip(".")
        raise NewsmapError(f"Publishing to {target.location} failed: {cause}.") from None
    meta[key] = _Written(target.location, names)
    return changed


def _replace_set(
    folder: Folder, files: Iterable[SitemapFile], family: re.Pattern[str], written: set[str]
) -> tuple[list[str], list[str]]:
    _remove_temps(folder, family)
    names: list[str] = []
    temps: dict[str, str] = {}
    try:
        for file in files:
            names.append(file.name)
            if _needs_writing(folder, file, written):
                temps[file.name] = temp_name(file.name)
                folder.write_temp(temps[file.name], file)
        for name, temp in temps.items():
            folder.commit(temp, name)
    except Exception:
        with suppress(Exception):  # The connection may be gone. The next run tidies up.
            _remove_temps(folder, family)
        raise
    surplus = _surplus(folder, names, family, written)
    if surplus and temps:
        time.sleep(GRACE_SECONDS)
    for name in surplus:
        folder.remove(name)
    return names, [*temps, *surplus]


def _remove_temps(folder: Folder, family: re.Pattern[str]) -> None:
    """Those of another family stay: an archive run may be at work in the same folder."""
    for name in folder.names(".newsmap-"):
        if (temp := TEMP_NAME.fullmatch(name)) and family.fullmatch(temp["name"]):
            folder.remove(name)


def _needs_writing(folder: Folder, file: SitemapFile, written: set[str]) -> bool:
    present = folder.read(file.name)
    if present == file.content:
        return False
    if present is not None and not _may_replace(present, was_written=file.name in written):
        raise OSError(f"{file.name} is there already, and newsmap did not write it. Move it, or change --out")
    return True


def _surplus(folder: Folder, names: list[str], family: re.Pattern[str], written: set[str]) -> list[str]:
    stem = names[-1].partition(".")[0] if names else ""
    return [
        name
        for name in sorted(set(folder.names(stem)).difference(names))
        if family.fullmatch(name)
        and (content := folder.read(name)) is not None
        and _may_replace(content, was_written=name in written)
    ]


def _may_replace(content: bytes, *, was_written: bool) -> bool:
    """A file of ours can lose its marker to damage. Well-formed XML without it is another program's."""
    return is_ours(content) or (was_written and not _is_xml(content))


def _is_xml(content: bytes) -> bool:
    stream = gzip.open(BytesIO(content)) if content.startswith(GZIP_MAGIC) else BytesIO(content)  # noqa: SIM115
    try:
        for _, element in etree.iterparse(stream, resolve_entities=False):
            element.clear()
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error):
        return False
    return True
