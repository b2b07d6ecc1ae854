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
from newsmap.status.record import FILE_NAME, Record, file_digest, known_record, write_record
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.http_client import RequestFailed
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.notify.alert import alert
from newsmap_pipelines.notify.chat import Webhook
from newsmap_pipelines.problems import Code
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.urls import is_same_site

_BY_FLAGS = (Code.SETTINGS, Code.PUBLISHING, Code.PUBLIC_URL, Code.PLACEMENT)
"""The problems that a mistyped flag can cause."""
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


SCHEDULED = Invocation()


def record_run(
    config: Config,
    result: RunResult,
    now: datetime,
    invocation: Invocation = SCHEDULED,
    files: Sequence[SitemapFile] = (),
    googlebot: Summary | None = None,
) -> None:
    """Write the record and send any alert. What goes wrong in that is added to `result`."""
    before = _record_before(config, result.started)
    if not is_same_site(before.site, config.site):
        before = Record(site=config.site)
    # A person who tries a new flag sees the result, and the team need not. From cron it comes again.
    is_trial = (config.state / FILE_NAME).is_file() and not invocation.flags.issubset(before.flags)
    before.flags = [*invocation.flags, *(set(before.flags) - invocation.flags)][:_KNOWN_FLAGS]
    local = {} if "://" in config.out else _digests(Path(config.out).absolute(), files)
    is_elsewhere = bool(before.files) and before.files.keys().isdisjoint(local)
    if result.published and not (is_trial and is_elsewhere):
        before.files = local
    troubles = [problem for problem in result.problems if problem.severity is not Severity.NOTE]
    is_mistyped = before.site != config.site or all(problem.rule in _BY_FLAGS for problem in troubles)
    if is_trial and ((troubles and is_mistyped) or is_elsewhere):
        with suppress(OSError):
            write_record(config.state, before)
        return
    if invocation.is_whole:
        before.site, before.stale_after = config.site, invocation.stale_after
    before.googlebot = googlebot or (before.googlebot if config.access_log else None)

    def save() -> Record:
        record = before.model_copy(deep=True)
        record.add(result, now, is_whole=invocation.is_whole)
        try:
            write_record(config.state, record)
            (config.state / UNRECORDED).unlink(missing_ok=True)
        except OSError as error:
            text = f"The status cannot be written to {config.state}: {error.strerror}."
            result.report(Code.STATE.message(text))
            record.add(result, now, is_whole=False)
            with suppress(OSError):
                (config.state / UNRECORDED).touch()
        return record

    if problem := _alert(config, save(), result):
        result.add([problem])
        save()


def record_failure(
    config: Config, problem: Message, now: datetime, invocation: Invocation = SCHEDULED
) -> RunResult:
    """Record a run that has no result of its own. Another site's record stays as it is."""
    result = RunResult(site=config.site, started=now, finished=now)
    result.report(problem)
    if is_same_site(_record_before(config, now).site, config.site):
        record_run(config, result, now, invocation)
    return result


def _record_before(config: Config, time: datetime) -> Record:
    with suppress(NewsmapError):
        return known_record(config, time)
    return Record(site=config.site)


def _digests(folder: Path, files: Sequence[SitemapFile]) -> dict[Path, str | None]:
    return {folder / each.name: file_digest(each.content) for each in files}


def webhook_of(config: Config) -> Webhook | None:
    return Webhook(config.alert_webhook, config.alert_format) if config.alert_webhook else None


def _alert(config: Config, record: Record, result: RunResult) -> Message | None:
    if (webhook := webhook_of(config)) is None:
        return None
    incidents = [incident for incident in record.open_incidents if incident.code != Code.WEBHOOK]
    latest = {each.kind: each for each in record.incidents}
    try:
        alert(
            webhook,
            config.state,
            site=config.site,
            time=result.started,
            current={each.stage: each.message for each in incidents if each.is_current},
            unchecked={each.stage for each in incidents if not each.is_current},
            past={each.stage: each.text for each in latest.values() if each.ended},
            passed={problem.kind for problem in result.problems if problem.rule == Code.FILE_LOST},
        )
    except RequestFailed as cause:
        text = f"The alert webhook failed: {cause}. The next run will try again."
        return Code.WEBHOOK.message(text, cause=str(cause))
    return None
