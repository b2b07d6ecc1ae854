"""A webhook for each change in a site's health.

What was last reported is the name of an empty file beside the state. That works when the database is
damaged or the disk is full, which is when an alert matters most.
"""

import html
import json
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from newsmap_pipelines.messages import Severity
from newsmap_pipelines.publish.web import NoAnswer, request
from newsmap_pipelines.results import RunResult

_STATUS = {0: "healthy", 3: "attention", 1: "failed"}
_WORDS = {"healthy": "has recovered.", "attention": "needs a look.", "failed": "is failing."}


def alert(webhook: SecretStr, outcome: RunResult, state: Path) -> None:
    """Post the site's health if it is not what was last posted. A failed post is repeated by the next run."""
    status = _STATUS[outcome.exit_status]
    marks = list(state.glob("alerted.*"))
    if status == (marks[0].suffix[1:] if marks else "healthy"):
        return
    if cause := _post(webhook, outcome, status):
        outcome.report(Severity.ATTENTION, f"The alert webhook failed: {cause}. The next run will try again.")
        return
    with suppress(OSError):  # With nowhere to remember it, the alert is repeated, which beats silence.
        for mark in marks:
            mark.unlink()
        if status != "healthy":
            state.mkdir(parents=True, exist_ok=True, mode=0o700)
            (state / f"alerted.{status}").touch()


def _post(webhook: SecretStr, outcome: RunResult, status: str) -> str | None:
    """Returns the cause of a failure."""
    problems = [problem.text for problem in outcome.problems if problem.severity is not Severity.NOTE]
    text = "\n".join([f"newsmap: {outcome.site} {_WORDS[status]}", *problems])
    message = {
        "text": html.escape(text, quote=False),  # Chat services read <...> as links and mentions.
        "site": outcome.site,
        "status": status,
        "problems": problems,
        "time": outcome.started.isoformat(),
    }
    body = json.dumps(message).encode()
    try:
        reply = request(
            "POST", webhook.get_secret_value(), headers={"Content-Type": "application/json"}, body=body
        )
    except NoAnswer as error:
        return str(error)
    return None if reply.ok else f"it answered {reply.status}"
