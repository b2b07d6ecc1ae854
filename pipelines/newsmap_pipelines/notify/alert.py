"""An alert when a problem begins, and one when it ends.

Each problem that was reported is the name of an empty file beside the state. That works when the database is
damaged or the disk is full, which is when an alert matters most.
"""

from collections.abc import Mapping, Set
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from newsmap_pipelines.messages import Message
from newsmap_pipelines.notify.chat import Alert, Webhook
from newsmap_pipelines.results import SiteStatus

_MARK = "alerted."
_UNSENT = "unsent."  # So that a problem is still told of if it ends before the webhook works.


def alert(
    webhook: Webhook,
    state: Path,
    *,
    site: str,
    time: datetime,
    current: Mapping[str, Message],
    unchecked: Set[str],
    past: Mapping[str, str],
    passed: Set[str] = frozenset(),
) -> None:
    """Post what has changed since the last post, or raise `RequestFailed`. Problems are given by their kind.

    The `unchecked` ones have neither been met by this run, nor found to be gone. The `passed` ones
    it has found and ended.
    """
    status = SiteStatus.of(current.values())
    marks = {path.name.removeprefix(_MARK) for path in state.glob(f"{_MARK}*")}
    # A mark that is only a status stands for all the problems of that status.
    reported = set(current) if marks == {str(status)} else marks
    unsent = {path.name.removeprefix(_UNSENT) for path in state.glob(f"{_UNSENT}*")} | passed
    new, ended = current.keys() - reported, (reported | unsent) - current.keys() - unchecked
    with suppress(OSError):
        for kind in new | passed:
            (state / f"{_UNSENT}{kind}").touch()
    if new or ended:
        problems = [each.text for _, each in sorted(current.items(), key=lambda item: item[0] not in new)]
        solved = [text for kind, text in past.items() if kind in ended]
        webhook.post(Alert(f"newsmap: {site} {status.alert_words}.", site, status, time, problems, solved))
    with suppress(OSError):  # With nowhere to remember it, the alert is repeated, which beats silence.
        for kind in (unsent | new) - unchecked:
            (state / f"{_UNSENT}{kind}").unlink(missing_ok=True)
        for kind in marks - current.keys() - unchecked:
            (state / f"{_MARK}{kind}").unlink()
        for kind in current.keys() - marks:
            (state / f"{_MARK}{kind}").touch()
