"""Replacing a set of files so that a reader always finds a whole one.

Every changed file is first stored out of view, so a full disk or a stranger's file stops the job before
anything has changed. Then the shards are revealed, then the entry file, and then the surplus goes.
"""

import gzip
import re
import time
import zlib
from collections.abc import Iterable, MutableMapping
from contextlib import suppress
from io import BytesIO
from typing import Any

from lxml import etree

from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.publish.folder import DRAFT, Folder, Target
from newsmap_pipelines.sitemap.files import SitemapFile, is_ours

GRACE_SECONDS = 1.0  # For a reader who has just taken the old index to fetch its shards.


def publish(
    target: Target, files: Iterable[SitemapFile], *, family: re.Pattern[str], notes: MutableMapping[str, Any]
) -> list[str]:
    """Make `files` (shards first, entry file last) the only ones of their `family` in `target`.

    Returns the names that were written or removed.
    """
    key = f"publish.written {family.pattern}"
    before = notes.get(key, {})
    written = set(before["names"]) if before.get("address") == target.address else set()
    try:
        with target.connect() as folder:
            names, changed = _replace_set(folder, files, family, written)
    except OSError as error:
        cause = (error.strerror or str(error) or type(error).__name__).rstrip(".")
        raise NewsmapError(f"Publishing to {target.address} failed: {cause}.") from None
    if (after := {"address": target.address, "names": names}) != before:
        notes[key] = after
    return changed


def _replace_set(
    folder: Folder, files: Iterable[SitemapFile], family: re.Pattern[str], written: set[str]
) -> tuple[list[str], list[str]]:
    _remove_drafts(folder, family)
    names: list[str] = []
    drafts: dict[str, str] = {}
    try:
        for file in files:
            names.append(file.name)
            if _is_due(folder, file, written):
                drafts[file.name] = folder.draft(file)
        for name, draft in drafts.items():
            folder.reveal(draft, name)
    except Exception:
        with suppress(Exception):  # The connection may be gone. The next run tidies up.
            _remove_drafts(folder, family)
        raise
    surplus = _surplus(folder, names, family, written)
    if surplus and drafts:
        time.sleep(GRACE_SECONDS)
    for name in surplus:
        folder.remove(name)
    return names, [*drafts, *surplus]


def _remove_drafts(folder: Folder, family: re.Pattern[str]) -> None:
    """Those of another family stay: an archive run may be at work in the same folder."""
    for name in folder.names(".newsmap-"):
        if (draft := DRAFT.fullmatch(name)) and family.fullmatch(draft["name"]):
            folder.remove(name)


def _is_due(folder: Folder, file: SitemapFile, written: set[str]) -> bool:
    present = folder.read(file.name)
    if present == file.content:
        return False
    if present is not None and not _may_touch(present, was_written=file.name in written):
        raise OSError(f"{file.name} is there already, and newsmap did not write it. Move it, or change --out")
    return True


def _surplus(folder: Folder, names: list[str], family: re.Pattern[str], written: set[str]) -> list[str]:
    stem = names[-1].partition(".")[0] if names else ""
    return [
        name
        for name in sorted(set(folder.names(stem)).difference(names))
        if family.fullmatch(name)
        and (content := folder.read(name)) is not None
        and _may_touch(content, was_written=name in written)
    ]


def _may_touch(content: bytes, *, was_written: bool) -> bool:
    """A file of ours can lose its marker to damage. A sound one without it is another program's."""
    return is_ours(content) or (was_written and not _is_sound(content))


def _is_sound(content: bytes) -> bool:
    stream = gzip.open(BytesIO(content)) if content.startswith(b"\x1f\x8b") else BytesIO(content)  # noqa: SIM115
    try:
        for _, element in etree.iterparse(stream, resolve_entities=False):
            element.clear()
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error):
        return False
    return True
