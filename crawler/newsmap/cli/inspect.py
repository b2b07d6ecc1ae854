"""`newsmap inspect`: show how pages are read."""

import gc
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

from rich.text import Text
from typer import Argument, Exit, Option

from newsmap.cli import options
from newsmap.cli.terminal import print_json, printable, start_logging, stdout

if TYPE_CHECKING:
    from newsmap.extract import Reading

_FIELDS = ("headline", "published", "language", "image")


def command(
    target: Annotated[str, Argument(metavar="TARGET", help="A URL, a saved page or a WARC file.")],
    url: Annotated[str | None, Option(help="The address of a saved page.")] = None,
    config: options.ConfigFile = None,
    name: options.Name = None,
    language: options.Language = None,
    timezone: options.Timezone = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Read a URL, a saved page or a WARC file, and show each value with its rule. Nothing is stored."""
    from newsmap.config.sources import load
    from newsmap.diagnose.inspection import inspect

    start_logging(verbose=verbose)
    gc.set_threshold(50_000)  # At the default of 700, a fifth of the time goes to collecting nothing.
    inspection = inspect(target, url, load(config, name=name, language=language, timezone=timezone))
    for number, reading in enumerate(inspection.readings):
        if json:
            print_json(_as_json(reading))
        else:
            _print(reading, reading.url or target, first=number == 0)
    raise Exit(1 if inspection.failed else 0)


def _as_json(reading: "Reading") -> dict[str, Any]:
    return {
        "url": reading.canonical or reading.url or None,
        "article": reading.article,
        **{field: getattr(reading, field) for field in _FIELDS},
        "sources": reading.sources,
        "fetched_url": reading.url or None,
        "reason": reading.reason,
        "detail": reading.detail,
        "modified": reading.modified,
        "warnings": _warnings(reading),
    }


def _warnings(reading: "Reading") -> list[str]:
    no_zone = "The page's time has no zone, so the date stands alone. Set `timezone` to keep the time."
    return [*reading.warnings, *([no_zone] if reading.zone_missing else [])]


def _print(reading: "Reading", title: str, *, first: bool) -> None:
    stdout.print(Text(("" if first else "\n") + printable(title), "bold"))
    _row("article", "yes" if reading.article else "no", reading.sources.get("article", ""))
    if reading.reason:
        said = reading.detail == reading.sources.get("article")
        _row("left out", reading.reason, reading.reason.meaning if said else reading.detail)
    if "url" in reading.sources:
        _row("url", reading.canonical or reading.url, reading.sources["url"])
    for field, candidates in reading.candidates.items():
        value, rule = getattr(reading, field), reading.sources.get(field, "")
        shown = value.isoformat() if isinstance(value, date) else value
        _row(field, shown or "-", rule)
        for loser in (each for each in candidates if each.value != shown):
            text = loser.value.replace("|", " or ") if field == "published" else loser.value
            # The winner itself stands here if it lost the site's name or gained a zone.
            word = (
                "from" if loser is next((each for each in candidates if each.rule == rule), None) else "not"
            )
            stdout.print(printable(f"{'':13}{word} {text}  ({loser.rule})"), style="dim")
    for warning in _warnings(reading):
        stdout.print(Text.assemble(("  warning    ", "yellow"), printable(warning)))


def _row(name: str, value: str, rule: str) -> None:
    stdout.print(
        Text.assemble(f"  {name:11}", printable(value), (printable(f"  ({rule})") if rule else "", "cyan"))
    )
