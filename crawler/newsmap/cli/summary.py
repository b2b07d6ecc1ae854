"""The closing account of a news run."""

from newsmap.cli.terminal import complain, print_json, printable, stdout
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.results import RunResult

_LABELS = {
    Severity.NOTE: ("warning", "yellow"),
    Severity.ATTENTION: ("attention", "magenta"),
    Severity.FAILURE: ("error", "red"),
}


def show(outcome: RunResult, summary: list[str], *, as_json: bool = False, quiet: bool = False) -> None:
    if as_json:
        print_json(outcome.to_json())
    elif not quiet:
        for line in summary:
            stdout.print(printable(line))
    show_problems(outcome, quiet=quiet)


def show_problems(outcome: RunResult, *, quiet: bool = False, prefix: str = "") -> None:
    for problem in outcome.problems:
        if not quiet or problem.severity is not Severity.NOTE:
            complain(prefix + problem.text, *_LABELS[problem.severity])


def news_summary(outcome: RunResult) -> list[str]:
    if not outcome.published:
        return [f"Nothing was published. Requests made: {outcome.requests}."]
    changes = f"{outcome.new} new, {outcome.expired} expired" + (
        f", {outcome.removed} removed" * bool(outcome.removed)
    )
    left_out = ", ".join(f"{count} {reason}" for reason, count in outcome.left_out.items())
    return [
        f"Listed    {outcome.listed} ({changes})",
        f"Left out  {left_out or 'nothing'}",
        f"Requests  {outcome.requests}",
        f"Written   {', '.join(outcome.files_changed) or 'nothing, as the files are up to date'}",
        "",
        "The line for robots.txt:",
        f"Sitemap: {outcome.sitemap_url}",
    ]
