"""A webhook for each change in a site's status.

What was last reported is the name of an empty file beside the state. That works when the database is
damaged or the disk is full, which is when an alert matters most.
"""

import html
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from newsmap_pipelines.http_client import RequestFailed, request
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.results import RunResult, SiteStatus


def alert(webhook: SecretStr, result: RunResult, state: Path) -> None:
    """Post the site's status if it is not what was last posted. A failed post is repeated by the next run."""
    marks = list(state.glob("alerted.*"))
    if str(result.status) == (marks[0].suffix[1:] if marks else str(SiteStatus.HEALTHY)):
        return
    try:
        request("POST", webhook.get_secret_value(), json=_message(result)).raise_for_status()
    except RequestFailed as cause:
        result.report(Severity.ATTENTION, f"The alert webhook failed: {cause}. The next run will try again.")
        return
    with suppress(OSError):  # With nowhere to remember it, the alert is repeated, which beats silence.
        for mark in marks:
            mark.unlink()
        if result.status is not SiteStatus.HEALTHY:
            state.mkdir(parents=True, exist_ok=True, mode=0o700)
            (state / f"alerted.{result.status}").touch()


def _message(result: RunResult) -> dict[str, object]:
    problems = [problem.text for problem in result.problems if problem.severity is not Severity.NOTE]
    text = "\n".join([f"newsmap: {result.site} {result.status.alert_words}.", *problems])
    return {
        "text": html.escape(text, quote=False),  # Chat services read <...> as links and mentions.
        "site": result.site,
        "status": str(result.status),
        "problems": problems,
        "time": result.started.isoformat(),
    }
