"""Showing what an example would change."""

from itertools import islice
from pathlib import Path

from newsmap.cli.terminal import print_row, stdout
from newsmap.teach import settings_file
from newsmap.teach.lesson import Difference, Lesson
from newsmap.teach.sample import FetchedPage
from newsmap_pipelines.reasons import TEACHABLE
from newsmap_pipelines.wording import counted, printable, short_url

_PAGES = 10


def print_preview(lesson: Lesson, file: Path) -> None:
    stdout.print(f"\n{printable(lesson.url)}", style="bold")
    if lesson.visible_settings:
        _print_differences(lesson.differences(lesson.url))
    else:
        stdout.print("newsmap reads the page like that already.")
    _print_other_cause(lesson.after.fetched[lesson.url])
    if lesson.replaced:
        _warn("This replaces your earlier example on the same page.")
    if lesson.visible_settings:
        _print_others(lesson)
        stdout.print(f"\nThe settings for {printable(file)}", style="bold")
        for line in settings_file.as_text(lesson.visible_settings).splitlines():
            stdout.print(f"  {printable(line)}")
    stdout.print()


def _print_others(lesson: Lesson) -> None:
    others = lesson.others()
    changed = sum(map(bool, others.values()))
    stdout.print(f"\nOf the other pages that were compared, {changed:,} would change.", style="bold")
    for url, differences in islice(others.items(), _PAGES):
        stdout.print(printable(short_url(url, lesson.url)))
        _print_differences(differences)
    if changed > _PAGES:
        stdout.print(f"and {counted(changed - _PAGES, 'more page')}")


def _print_differences(differences: list[Difference]) -> None:
    for field, before, after in differences:
        print_row(field.capitalize(), after, f"was {before}")
    if not differences:
        stdout.print("  no change", style="dim")


def _print_other_cause(page: FetchedPage) -> None:
    """An example does not mend all that keeps a story out of the sitemap."""
    reading = page.reading
    if reading.article and reading.reason:
        step = " Teach that too." if reading.reason in TEACHABLE else ""
        _warn(f"It is still left out as {reading.reason}: {reading.detail}.{step}")
    elif reading.article and reading.zone_missing:
        _warn("Its time has no time zone, so only the date is written. Set `timezone`.")


def _warn(text: str) -> None:
    stdout.print(printable(text), style="yellow")
