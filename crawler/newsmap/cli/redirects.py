"""`newsmap redirects`: map an old site's articles to a new site's, and verify the redirects."""

import sys
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

from rich.console import Console
from typer import Argument, Exit, Option

from newsmap.cli.options import Flags, Json, Quiet, with_flags
from newsmap.cli.terminal import print_json, progress, stderr, stdout
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.messages import Message
from newsmap_pipelines.tables import CSV_ENCODING, replacing, save_csv, write_csv
from newsmap_pipelines.wording import printable

if TYPE_CHECKING:
    from newsmap.redirects.matching import Comparison

_SHOWN = 5  # Findings of each kind. The file has them all.
_COLUMNS = ("old_url", "new_url", "detail")


class MapFormat(StrEnum):
    CSV = "csv"
    NGINX = "nginx"
    APACHE = "apache"


@with_flags("file", "concurrency", "ignore_robots")
def command(
    flags: Flags,
    old_state: Annotated[Path, Argument(help="The state folder of the old site's archive.")],
    new_state: Annotated[Path, Argument(help="The state folder of the new site's archive.")],
    form: Annotated[
        MapFormat, Option("--format", case_sensitive=False, help="The map's form.")
    ] = MapFormat.CSV,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file for the map.", show_default="standard output")
    ] = None,
    verify: Annotated[
        bool, Option("--verify", help="Request the old URLs, and see where they lead.")
    ] = False,
    at: Annotated[
        str | None,
        Option(metavar="ORIGIN", help="With --verify, the server to use in place of the old site."),
    ] = None,
    as_json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Map an old site's articles to a new site's, from an archive of each."""
    from newsmap.config.sources import load
    from newsmap.redirects.migration import Migration

    if at and not verify:
        raise UsageError("--at names the server for --verify, which is not given.")
    migration = Migration.between(old_state, new_state)
    comparison = migration.comparison
    if output:
        with replacing(output, CSV_ENCODING if form is MapFormat.CSV else "utf-8") as file:
            _write_map(file, form, comparison)
    elif not (verify or as_json):
        _write_map(sys.stdout, form, comparison)

    if verify:
        config = load(**flags)
        with progress(quiet=quiet) as show_progress:
            findings = migration.verify(config, at, show_progress)
        summary = f"Requested {migration.old_count:,} old URLs: {len(findings):,} faults."
    else:
        findings = comparison.findings
        summary = (
            f"Paired {len(comparison.pairs):,} of {migration.old_count:,} old articles. "
            f"The map has {len(comparison.redirects):,} redirects to {migration.new_site}."
        )
    table = new_state / ("redirects-verify.csv" if verify else "redirects-review.csv")
    rows = [(each.rule, each.url, each.new_url, each.text) for each in findings]
    save_csv(table, ("finding", *_COLUMNS), rows)
    if as_json:
        counts = {"old": migration.old_count, "paired": len(comparison.pairs)}
        urls = [{"old_url": pair.old.url, "new_url": pair.new.url} for pair in comparison.redirects]
        details = [dict(zip(("kind", *_COLUMNS), row, strict=True)) for row in rows]
        print_json(counts | {"redirects": urls, "findings": details})
    elif findings or not quiet:
        _show(stdout if verify or output else stderr, summary, findings, table)
    raise Exit(0 if not findings else 1 if verify else 3)


def _write_map(file: TextIO, form: MapFormat, comparison: "Comparison") -> None:
    from newsmap.redirects import maps

    pairs = comparison.redirects
    if form is MapFormat.CSV:
        rows = ((pair.old.url, pair.new.url, pair.matched_by, pair.new.headline) for pair in pairs)
        write_csv(file, ("old_url", "new_url", "matched_by", "headline"), rows)
    else:
        lines = maps.nginx if form is MapFormat.NGINX else maps.apache
        file.writelines(f"{line}\n" for line in lines([(pair.old.url, pair.new.url) for pair in pairs]))


def _show(console: Console, summary: str, findings: Sequence[Message], table: Path) -> None:
    console.print(summary)
    for kind, count in Counter(each.rule for each in findings).items():
        console.print(f"\n{kind}: {count:,}", style="bold yellow")
        for finding in [each for each in findings if each.rule == kind][:_SHOWN]:
            console.print(printable(f"  {finding.url}  {finding.text}"))
    if findings:
        console.print("\n" + printable(f"All of them are in {table}."))
