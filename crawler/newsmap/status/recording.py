"""Adding a run to the record, and alerting by it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from newsmap.config import Config
from newsmap.googlebot.summary import Summary
from newsmap.status.marks import UNRECORDED
from newsmap.status.record import Record, read_record, write_record
from newsmap_pipelines.http_client import RequestFailed
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.notify.alert import alert
from newsmap_pipelines.notify.chat import Webhook
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.urls import is_same_site

_WEBHOOK = "webhook"
_KNOWN_FLAGS = 50


@dataclass(frozen=True)
class Invocation:
    """How a run was started."""

    flags: frozenset[str] = frozenset()
    """A digest of each setting that was given on the command line."""
    stale_after: float | None = None
    """Set by `watch`, which reports an interrupted run itself."""
    is_whole: bool = True
    """False for a run that reads only a few pages."""

    @classmethod
    def typed(cls, flags: Mapping[str, Any], *, is_whole: bool = True) -> Self:
        """The config file is no setting: it says which site is meant."""
        pairs = (
            f"{name}={value}" for name, value in flags.items() if value and name not in ("file", "config")
        )
        digests = (sha256(ascii(pair).encode()).hexdigest()[:8] for pair in pairs)
        return cls(frozenset(digests), is_whole=is_whole)

    def is_untried(self, record: Record | None) -> bool:
        """Whether it has a flag that no run has worked with, and that may be a typing mistake."""
        return not self.flags.issubset(record.flags if record else ())


SCHEDULED = Invocation()


def record_run(
    config: Config,
    result: RunResult,
    now: datetime,
    invocation: Invocation = SCHEDULED,
    files: Sequence[str] = (),
    googlebot: Summary | None = None,
) -> None:
    """Write the record and send any alert. What goes wrong in that is added to `result`."""
    before = read_record(config.state)
    if before is None or not is_same_site(before.site, config.site):
        before = Record(site=config.site)
    if result.failed and config.site != before.site and invocation.is_untried(before):
        return
    if not result.failed:
        before.flags = [*invocation.flags, *(set(before.flags) - invocation.flags)][:_KNOWN_FLAGS]
    if invocation.is_whole:
        before.site, before.stale_after = config.site, invocation.stale_after
    if result.published:
        before.files = [] if "://" in config.out else [Path(config.out, name).absolute() for name in files]
    before.googlebot = googlebot or (before.googlebot if config.access_log else None)

    def save() -> Record:
        record = before.model_copy(deep=True)
        record.add(result, now, is_whole=invocation.is_whole)
        try:
            write_record(config.state, record)
            (config.state / UNRECORDED).unlink(missing_ok=True)
        except OSError as error:
            text = f"The status cannot be written to {config.state}: {error.strerror}."
            result.report(Severity.FAILURE, text)
            record.add(result, now, is_whole=False)
            with suppress(OSError):
                (config.state / UNRECORDED).touch()
        return record

    if problem := _alert(config, save(), result.started):
        result.add([problem])
        save()


def record_failure(
    config: Config, cause: str, now: datetime, invocation: Invocation = SCHEDULED
) -> RunResult:
    """Record a run that has no result of its own. Another site's record stays as it is."""
    result = RunResult(site=config.site, started=now, finished=now)
    result.report(Severity.FAILURE, cause)
    if (record := read_record(config.state)) is None or is_same_site(record.site, config.site):
        record_run(config, result, now, invocation)
    return result


def webhook_of(config: Config) -> Webhook | None:
    return Webhook(config.alert_webhook, config.alert_format) if config.alert_webhook else None


def _alert(config: Config, record: Record, time: datetime) -> Message | None:
    if (webhook := webhook_of(config)) is None:
        return None
    own = Message(Severity.ATTENTION, "", rule=_WEBHOOK).kind
    incidents = [each for each in record.open_incidents if each.kind != own]
    try:
        alert(
            webhook,
            config.state,
            site=config.site,
            time=time,
            current={each.kind: each.message for each in incidents if each.is_current},
            unchecked={each.kind for each in incidents if not each.is_current},
            past={each.kind: each.text for each in record.incidents if each.ended},
        )
    except RequestFailed as cause:
        text = f"The alert webhook failed: {cause}. The next run will try again."
        return Message(Severity.ATTENTION, text, rule=_WEBHOOK)
    return None
