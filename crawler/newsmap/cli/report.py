"""`newsmap report`: write the HTML report."""

from pathlib import Path
from typing import Annotated

from typer import Option

from newsmap.cli import options
from newsmap.cli.terminal import printable, stdout
from newsmap_pipelines.clock import system_clock


def command(
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The file to write.", show_default="report.html in the state folder"),
    ] = None,
    config_file: options.ConfigFile = None,
    state: options.State = None,
    timezone: Annotated[str | None, Option(help="Time zone to show.", show_default="the site's")] = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a private HTML page on the sitemap's health and contents."""
    from newsmap.config.sources import load
    from newsmap.news.saved import read_state
    from newsmap.report.page import FILE_NAME, write_report

    config = load(config_file, state=state, timezone=timezone)
    path = output or config.state
    path = path / FILE_NAME if output is None or output.is_dir() else path
    with read_state(config) as saved:
        write_report(saved, path, system_clock())
    if not quiet:
        stdout.print(printable(path.absolute()))
