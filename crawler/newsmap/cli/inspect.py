"""`newsmap inspect`: show how pages are read."""

import gc
from typing import TYPE_CHECKING, Annotated, Any

from rich.text import Text
from typer import Argument, Exit, Option

from newsmap.cli.options import READING, Flags, Json, Verbose, with_flags
from newsmap.cli.terminal import as_text, print_json, print_row, say, start_logging, stdout
from newsmap_pipelines.reasons import TEACHABLE
from newsmap_pipelines.wording import printable, way_out

if TYPE_CHECKING:
    from newsmap.extract import Reading

_OTHERS = 4  # Of the candidates that lost.


@with_flags("file", *READING)
def command(
    flags: Flags,
    target: Annotated[str, Argument(metavar="TARGET", help="A URL, a saved page or a WARC file.")],
    url: Annotated[str | None, Option(help="The URL of a saved page.")] = None,
    json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Read a URL, a saved page or a WARC file, and show each value with its source. Nothing is stored."""
    from newsmap.config.sources import load
    from newsmap.diagnose.inspection import inspect

    start_logging(verbose=verbose)
    gc.set_threshold(50_000)  # At the default of 700, a fifth of the time goes to collecting nothing.
    inspection = inspect(target, url, load(**flags))
    for number, reading in enumerate(inspection.readings):
        if json:
            print_json(_as_json(reading))
        else:
            _print(reading, reading.url or target, first=number == 0)
    raise Exit(1 if inspection.failed else 0)


def _as_json(reading: "Reading") -> dict[str, Any]:
    from newsmap.config.selectors import FIELDS

    return {
        "url": reading.canonical or reading.url or None,
        "article": reading.article,
        **{field: getattr(reading, field) for field in FIELDS},
        "sources": reading.sources,
        "fetched_url": reading.url or None,
        "reason": reading.reason,
        "detail": reading.detail,
        "modified": reading.modified,
        "warnings": _warnings(reading),
    }


def _warnings(reading: "Reading") -> list[str]:
    no_zone = "The page's time has no time zone, so the date stands alone. Set `timezone` to keep the time."
    doubts = [reading.doubt.about(reading.url)] if reading.doubt else []
    return [*reading.warnings, *([no_zone] if reading.zone_missing else []), *doubts]


def _print(reading: "Reading", title: str, *, first: bool) -> None:
    stdout.print(Text(("" if first else "\n") + printable(title), "bold"))
    print_row("article", "yes" if reading.article else "no", reading.sources.get("article", ""))
    if reading.reason:
        said = reading.detail == reading.sources.get("article")
        print_row("left out", reading.reason, reading.reason.meaning if said else reading.detail)
        if reading.reason in TEACHABLE:
            print_row("", way_out(reading.reason, reading.url).strip())
    if "url" in reading.sources:
        print_row("url", reading.canonical or reading.url, reading.sources["url"])
    for field, candidates in reading.candidates.items():
        shown, rule = as_text(getattr(reading, field) or ""), reading.sources.get(field, "")
        print_row(field, shown or "-", rule)
        # The winner itself stands among the others if it lost the site's name or gained a time zone.
        winner = next((found for found in candidates if found.label == rule), None)
        for other in [found for found in candidates if found.value != shown][:_OTHERS]:
            text = other.value.replace("|", " or ") if field == "published" else other.value
            word = "from" if other is winner else "not"
            say(f"{'':14}{word} {text}  ({other.label})", "dim")
    for warning in _warnings(reading):
        stdout.print(Text.assemble(("  warning     ", "yellow"), printable(warning)))
