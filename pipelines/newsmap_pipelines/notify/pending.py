"""Telling services about a published change, and again on later runs until they have taken it."""

from collections.abc import Collection, Mapping, MutableMapping, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any, Protocol
from urllib.parse import quote

from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.publish.web import NoAnswer, Reply, request
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.urls import absolute

PATIENCE = timedelta(hours=1).total_seconds()  # How long a service may be down before a person should look.
GIVE_UP_AFTER = timedelta(days=7).total_seconds()
_LONGEST_RETRY_AFTER = timedelta(days=1).total_seconds()
_KEY = "notify"


class Refused(Exception):
    def __init__(self, reply: Reply, meanings: Mapping[int, str] | None = None) -> None:
        meaning = (meanings or {}).get(reply.status)
        super().__init__(f"it answered {reply.status}" + (f" ({meaning})" if meaning else ""))
        self.passing = reply.status in (408, 429) or reply.status >= 500
        wait = reply.headers.get("Retry-After", "").strip()
        self.retry_after = min(float(wait), _LONGEST_RETRY_AFTER) if wait.isdecimal() else 0


class Service(Protocol):
    @property
    def name(self) -> str:
        """For messages, so free of secrets."""

    @property
    def settings(self) -> str:
        """All that a user might correct. A change ends the wait for the next try."""

    def send(self, urls: Sequence[str]) -> None:
        """Announce that `urls` have changed, or raise `Refused`, `NoAnswer` or `NewsmapError`."""


class Ping:
    def __init__(self, number: int, address: str) -> None:
        self.name = f"ping address {number}"
        self.settings = address

    def send(self, urls: Sequence[str]) -> None:
        address = self.settings.replace("{sitemap}", quote(urls[0], safe=""))
        reply = request("GET", absolute(address) or address)
        if not reply.ok:
            raise Refused(reply, {404: "the address is gone", 410: "the address is gone"})


def notify(
    news: Mapping[Service, Collection[str]],
    notes: MutableMapping[str, Any],
    outcome: RunResult,
    now: datetime,
) -> None:
    """Add each service's changed URLs to what it is owed, and send that if the files are published."""
    moment = now.timestamp()
    before = notes.get(_KEY, {})
    debts = {}
    for service, urls in news.items():
        debt = before.get(service.name, {})
        owed = {url: since for url, since in debt.get("urls", {}).items() if moment - since < GIVE_UP_AFTER}
        if owed := owed | dict.fromkeys(urls, moment):
            debts[service.name] = debt | {"urls": owed}
    if debts != before:
        notes[_KEY] = debts  # Stored first, so that a kill loses nothing.
    if not (outcome.published and debts):
        return
    for service in news:
        if service.name not in debts:
            continue
        debt = debts[service.name]
        if failure := _try(service, list(debt["urls"]), debt.get("failure"), moment):
            debt["failure"] = failure
            patient = failure["passing"] and moment - failure["since"] < PATIENCE
            outcome.report(
                Severity.NOTE if patient else Severity.ATTENTION,
                f"Notifying {service.name} failed: {failure['cause']}. A later run will try again.",
            )
        else:
            del debts[service.name]
        notes[_KEY] = debts


def _try(service: Service, urls: list[str], last: dict[str, Any] | None, now: float) -> dict[str, Any] | None:
    """Send, unless it is too soon after the `last` failure. Returns the failure that now stands."""
    settings = sha256(service.settings.encode()).hexdigest()[:8]
    if last and last["settings"] != settings:
        last = None
    if last and now < last["next_try"]:
        return last
    try:
        service.send(urls)
    except (Refused, NoAnswer, NewsmapError) as error:
        since = last["since"] if last else now
        wait = PATIENCE if now - since >= PATIENCE else 0
        return {
            "settings": settings,
            "cause": str(error).rstrip("."),
            "passing": error.passing if isinstance(error, Refused) else isinstance(error, NoAnswer),
            "since": since,
            "next_try": now + max(wait, error.retry_after if isinstance(error, Refused) else 0),
        }
    return None
