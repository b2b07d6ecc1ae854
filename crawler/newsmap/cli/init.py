"""`newsmap init`: probe a site and write its settings file."""

import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.text import Text
from typer import Argument, Exit, Option

from newsmap.cli import options
from newsmap.cli.rows import print_fields, print_row
from newsmap.cli.summary import show_problems
from newsmap.cli.terminal import printable, progress, start_logging, stderr, stdout
from newsmap_pipelines.messages import Message
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.wording import counted, short_url

if TYPE_CHECKING:
    from newsmap.diagnose.explanation import Explanation
    from newsmap.diagnose.survey import Findings

_PREVIEWS = 3


def command(
    url: Annotated[str, Argument(metavar="URL", help="The site's home page.")],
    file: Annotated[Path, Option("--config", envvar="NEWSMAP_CONFIG", help="The file to write.")] = Path(
        "newsmap.toml"
    ),
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
    out: options.Out = None,
    state: options.State = None,
    name: options.Name = None,
    language: options.Language = None,
    timezone: options.Timezone = None,
    public_url: options.PublicUrl = None,
    quiet: options.Quiet = False,
    verbose: options.Verbose = False,
) -> None:
    """Probe a site and write its newsmap.toml."""
    from newsmap.config.sources import DEFAULT_FILE, load
    from newsmap.diagnose import settings_file
    from newsmap.diagnose.problems import diagnose
    from newsmap.diagnose.survey import probe
    from newsmap_pipelines.publish.targets import open_target

    settings_file.check_writable(file, force=force)
    # A file that is there already may be another site's, and its credentials must not reach this one.
    config = load(
        Path(os.devnull),
        url=url,
        out=out or "sitemaps",
        state=state or ".newsmap",
        name=name,
        language=language,
        timezone=timezone,
        public_url=public_url,
    )
    if out:
        open_target(config.out, config.out_password)  # This also refuses an address that holds a password.
    start_logging(verbose=verbose)
    with progress(quiet=quiet) as show_progress:
        found = probe(config, show_progress)
    if found.tour.home and not quiet:
        _print(found)

    diagnoses = diagnose(found, config)
    verdict = replace(found.outcome, problems=[Message(each.severity, each.message) for each in diagnoses])
    for problem, diagnosis in zip(verdict.problems, diagnoses, strict=True):
        show_problems(replace(verdict, problems=[problem]))
        for way in diagnosis.ways_out:
            stderr.print(f"  - {printable(way)}")
    if not verdict.failed:
        given = {
            "out": settings_file.as_seen_from(file, out),
            "state": settings_file.as_seen_from(file, state),
            "timezone": config.timezone.key if config.timezone else None,
            "public_url": config.public_url,
        }
        settings_file.write(file, settings_file.settings_text(found, given), force=force)
        if not quiet:
            option = "" if file == DEFAULT_FILE else f" --config {shlex.quote(str(file))}"
            stdout.print(printable(f"Wrote {file}. Look it over, then run: newsmap crawl{option}"))
    raise Exit(verdict.exit_status)


def _print(found: "Findings") -> None:
    def addresses(urls: list[str]) -> str:
        return ", ".join(short_url(url, found.url) for url in urls) or "none found"

    tour = found.tour
    stdout.print(f"Looked at {found.url} in {counted(found.outcome.requests, 'request')}.\n")
    print_row("Name", found.name or "unknown")
    print_row("Language", found.language or "unknown")
    print_row(
        "Time zone",
        ", ".join(found.offsets) or "unknown",
        found.likely_zone and f"probably {found.likely_zone}",
    )
    print_row("Feeds", addresses([look.url for look in tour.feeds]))
    print_row("Sitemaps", addresses([look.url for look in tour.sitemaps]))
    print_row("Sections", ", ".join(tour.sections.values()) or "none found")
    for story in _varied(found)[:_PREVIEWS]:
        verdict = (
            ("would be listed", "green") if story.reason is Reason.LISTED else (story.reason.value, "yellow")
        )
        stdout.print(Text.assemble("\n", printable(short_url(story.url, found.url)), "  ", verdict))
        print_fields(story.fields)
    stdout.print()


def _varied(found: "Findings") -> "list[Explanation]":
    """The stories, with one of each way of being read before the rest."""
    firsts = {
        tuple(each.source for each in story.fields.values()): story for story in reversed(found.stories)
    }
    return sorted(
        found.stories, key=lambda story: (story.reason is not Reason.LISTED, story not in firsts.values())
    )
