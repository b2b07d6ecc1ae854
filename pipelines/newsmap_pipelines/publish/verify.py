"""Checking that the public address serves what was published."""

from collections.abc import Callable, MutableMapping, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.publish.web import NoAnswer, Reply
from newsmap_pipelines.sitemap.files import SitemapFile, is_ours

CACHE_ALLOWANCE = timedelta(minutes=30)
TRUSTED_FOR = timedelta(days=1)  # A proxy rule can break while the files stay the same.
_KEY = "verify"

Fetch = Callable[[str, int], Reply]
"""Gets a URL, and reads at most so many bytes."""


def verify(
    files: Sequence[SitemapFile], base: str, fetch: Fetch, notes: MutableMapping[str, Any], now: datetime
) -> Message | None:
    """Fetch each file that has not lately been seen under `base` as it is now, up to the first wrong one."""
    before = notes.get(_KEY, {})
    records = {base + file.name: _updated(before.get(base + file.name), file, now) for file in files}
    problem = None
    for file in reversed(files):
        record = records[url := base + file.name]
        if record["seen"] is None or not 0 <= now.timestamp() - record["seen"] < TRUSTED_FOR.total_seconds():
            if problem := _compare(url, file, fetch, record["replaced"]):
                break
            record["seen"] = now.timestamp()
    if records != before:
        notes[_KEY] = records
    return problem


def _updated(record: dict[str, Any] | None, file: SitemapFile, now: datetime) -> dict[str, Any]:
    """A file's digest, when that was last seen in public, and when its recent versions were replaced.

    On a busy site a cache is always a version behind, so the test is how long ago that version was replaced.
    The digest "" stands for whatever was there before the first check.
    """
    record = record or {"digest": "", "seen": None, "replaced": {}}
    oldest = (now - CACHE_ALLOWANCE).timestamp()
    replaced = {digest: when for digest, when in record["replaced"].items() if when > oldest}
    if (digest := _digest(file.content)) == record["digest"]:
        return record | {"replaced": replaced}
    return {"digest": digest, "seen": None, "replaced": replaced | {record["digest"]: now.timestamp()}}


def _compare(url: str, file: SitemapFile, fetch: Fetch, replaced: dict[str, float]) -> Message | None:
    try:
        reply = fetch(url, 2 * len(file.content) + 2**22)  # An older version may be much longer.
    except NoAnswer as error:
        return Message(Severity.ATTENTION, f"{url} could not be checked: {error}.")
    if reply.status != 200:
        onward = f" and leads to {reply.headers['Location']}" if "Location" in reply.headers else ""
        fault = f"answers {reply.status}{onward}"
    elif reply.body == file.content:
        return None
    elif not is_ours(reply.body):
        fault = "serves something other than the file that newsmap wrote"
    elif "" in replaced or _digest(reply.body) in replaced:
        return Message(Severity.NOTE, f"{url} still serves an earlier version, probably from a cache.")
    else:
        minutes = CACHE_ALLOWANCE // timedelta(minutes=1)
        fault = f"serves a version that is over {minutes} minutes out of date, from a cache or another folder"
    return Message(Severity.ATTENTION, f"{url} {fault}. Check that --public-url is where --out is served.")


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
