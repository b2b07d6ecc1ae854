"""Telling services about a published change, and again on later runs until they have accepted it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Annotated, Protocol
from urllib.parse import quote

from pydantic import AliasChoices, Field

from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.http_client import RequestFailed, request
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.store.meta import Key, StateMeta
from newsmap_pipelines.urls import absolute

# After so long an outage a person is told, and the tries come at this interval.
TOLERATED_OUTAGE = timedelta(hours=1).total_seconds()
GIVE_UP_AFTER = timedelta(days=7).total_seconds()


class Service(Protocol):
    name: str
    """For messages, so free of secrets."""
    settings: str
    """All that a user might correct. A change ends the wait for the next try."""

    def send(self, urls: Sequence[str]) -> None:
        """Announce that `urls` have changed, or raise `RequestFailed` or `NewsmapError`."""


class Ping:
    def __init__(self, number: int, url: str) -> None:
        self.name = f"ping address {number}"  # The state knows its pending notifications by this name.
        self.settings = url

    def send(self, urls: Sequence[str]) -> None:
        url = self.settings.replace("{sitemap}", quote(urls[0], safe=""))
        request("GET", absolute(url) or url).raise_for_status(dict.fromkeys((404, 410), "the URL is gone"))


@dataclass(frozen=True)
class _Failure:
    settings: str
    """A digest of the service's."""
    cause: str
    temporary: Annotated[bool, Field(validation_alias=AliasChoices("temporary", "passing"))]
    since: float
    next_try: float


@dataclass
class _Pending:
    urls: dict[str, float] = field(default_factory=dict)
    """When each one changed."""
    failure: _Failure | None = None


_PENDING = Key[dict[str, _Pending]]("notify", {})


def notify(
    changes: Mapping[Service, Collection[str]], meta: StateMeta, result: RunResult, now: datetime
) -> None:
    """Add each service's changed URLs to those that are pending, and send them if the files are published."""
    moment, before = now.timestamp(), meta[_PENDING]
    pending_notifications = {}
    for service, changed in changes.items():
        earlier = before.get(service.name, _Pending())
        kept = {url: since for url, since in earlier.urls.items() if moment - since < GIVE_UP_AFTER}
        if urls := kept | dict.fromkeys(changed, moment):
            pending_notifications[service.name] = _Pending(urls, earlier.failure)
    if pending_notifications != before:
        meta[_PENDING] = pending_notifications  # Stored first, so that a kill loses nothing.
    for service in changes:
        if not (result.published and (pending := pending_notifications.get(service.name))):
            continue
        if failure := _send(service, pending, moment):
            pending.failure = failure
            tolerated = failure.temporary and moment - failure.since < TOLERATED_OUTAGE
            text = f"Notifying {service.name} failed: {failure.cause}. A later run will try again."
            severity = Severity.NOTE if tolerated else None
            result.report(Code.NOTIFYING.message(text, severity, subject=service.name, cause=failure.cause))
        else:
            del pending_notifications[service.name]
        meta[_PENDING] = pending_notifications


def _send(service: Service, pending: _Pending, now: float) -> _Failure | None:
    """Send, unless it is too soon after the last failure. Returns the failure that now stands."""
    settings = sha256(service.settings.encode()).hexdigest()[:8]
    last = pending.failure if pending.failure and pending.failure.settings == settings else None
    if last and now < last.next_try:
        return last
    try:
        service.send(list(pending.urls))
    except (RequestFailed, NewsmapError) as error:
        since = last.since if last else now
        temporary, wait = False, TOLERATED_OUTAGE if now - since >= TOLERATED_OUTAGE else 0
        if isinstance(error, RequestFailed):
            temporary, wait = error.temporary, max(wait, error.retry_after)
        return _Failure(settings, str(error).rstrip("."), temporary, since, now + wait)
    return None
