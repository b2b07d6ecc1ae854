"""`newsmap report`: write the HTML report."""

from pathlib import Path
from typing import Annotated

from typer import Option

from newsmap.cli.options import Flags, Quiet, with_flags
from newsmap.cli.terminal import stdout
from newsmap_pipelines.clock import system_clock
from newsmap_pipelines.wording import printable


@with_flags("file", "state", "timezone")
def command(
    flags: Flags,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The file to write.", show_default="report.html in the state folder"),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Write a private HTML page on the sitemap's health and contents."""
    from newsmap.archive.saved import holds_only_an_archive
    from newsmap.config.sources import load
    from newsmap.news.saved import read_state
    from newsmap.report.migration import write_archive_report
    from newsmap.report.page import FILE_NAME, write_report

    config = load(**flags)
    path = output or config.state
    path = path / FILE_NAME if output is None or output.is_dir() else path
    if holds_only_an_archive(config):
        write_archive_report(config, path, system_clock())
    else:
        with read_state(config) as saved:
            write_report(saved, path, system_clock())
    if not quiet:
        stdout.print(printable(path.absolute()))
