"""The dialogue of `teach` and `init`: a page's candidates by number, and what an example would change."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import typer
from pydantic import ValidationError
from rich.text import Text

from newsmap.cli.terminal import complain, is_interactive, print_row, stdout
from newsmap.config import Config
from newsmap.config.examples import Example
from newsmap.teach import settings_file
from newsmap.teach.choices import choices
from newsmap.teach.kinds import Inseparable
from newsmap.teach.lesson import Difference, Lesson, work_out
from newsmap.teach.sample import FetchedPage, Sample
from newsmap.teach.values import WANTED
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.reasons import TEACHABLE
from newsmap_pipelines.urls import first_match
from newsmap_pipelines.wording import counted, printable, short_url

_QUESTIONS = {
    "headline": "Which is its headline?",
    "published": "When was it first published?",
    "image": "Which picture leads it?",
}
_PREVIEWS = 10
_MOST_EXAMPLES = 3


def show_candidates(page: FetchedPage) -> None:
    stdout.print(printable(page.url), style="bold")
    for field in WANTED:
        _list(page, field)


def ask_about(page: FetchedPage) -> Example:
    """What is right already is left out, unless it is in doubt."""
    reading, values = page.reading, {}
    stdout.print(printable(page.url), style="bold")
    stdout.print(f"newsmap takes it for {'a story' if reading.article else 'no story'}.")
    if not typer.confirm("Is it a news story?", default=True):
        return Example(page=page.path, story=False)
    for field in WANTED:
        offered, now = _list(page, field), page.shown(field)
        while (answer := ask(f"Type a number or the value. Enter keeps “{printable(now)}”")) and not _is_fit(
            answer, offered
        ):
            stdout.print(f"There is no number {answer}.")
        answer = offered[int(answer) - 1] if re.fullmatch(r"\d\d?", answer) else answer
        if answer or (page.is_in_doubt(f"--{field}") and now in offered):
            values[field] = answer or now
    return Example(page=page.path, story=True, **values)


def settle_doubts(urls: list[str], sample: Sample, file: Path) -> bool:
    """Ask about a few of `urls`, and teach the answers. Says whether no doubt is left."""
    left = [url for url in urls if url in sample.fetched]
    for _ in range(_MOST_EXAMPLES):
        stdout.print(f"\nnewsmap is not sure how to read {counted(len(left), 'page')}.")
        if not left or not typer.confirm("Look at one now?", default=True):
            break
        page = sample.fetched[left.pop(0)]
        try:
            sample = teach(ask_about(page), page, sample, file, only=False, yes=False)
        except NewsmapError as error:
            complain(str(error))
        if not (left := [url for url in left if not _is_settled(sample.fetched[url])]):
            return _is_settled(sample.fetched[page.url])
    return False


def _is_settled(page: FetchedPage) -> bool:
    is_read = page.reading.article and page.reading.reason not in TEACHABLE
    return not page.reading.doubt and bool(is_read or first_match(page.config.not_articles, page.url))


def ask_setting(name: str, question: str, guess: str | None) -> Any:
    """The value of the answer or, after Enter, of `guess`."""
    hint = f"Enter keeps “{printable(guess)}”" if guess else "Enter leaves it open"
    while answer := ask(f"{question}. {hint}") or guess:
        try:
            return getattr(Config.model_validate({name: answer}), name)
        except ValidationError as error:
            complain(error.errors()[0]["msg"].removeprefix("Value error, "))
    return None


def ask(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip()


def _is_fit(answer: str, offered: list[str]) -> bool:
    return not re.fullmatch(r"\d\d?", answer) or 0 < int(answer) <= len(offered)


def _list(page: FetchedPage, field: str) -> list[str]:
    found = choices(page, field)
    stdout.print(f"\n{_QUESTIONS[field]}" + " newsmap sees none." * (not found), style="bold")
    for number, (value, context) in enumerate(found.items(), 1):
        stdout.print(
            Text.assemble(
                f"  {number:>2}  {printable(value)}", (f"  ({printable(context)})" * bool(context), "dim")
            )
        )
    return list(found)


def teach(
    example: Example, page: FetchedPage, sample: Sample, file: Path, *, only: bool, yes: bool
) -> Sample:
    """Show what `example` changes, and write it on a yes. Gives the sample under the settings in `file`."""
    try:
        lesson = work_out(example, page, sample, only=only)
    except NewsmapError as error:
        if isinstance(error, Inseparable) and is_interactive() and not yes:
            complain(error.cause, "warning", "yellow")
            if typer.confirm("Teach this one page alone?"):
                return teach(example, page, sample, file, only=True, yes=yes)
            return sample
        error.args = (f"{error} Nothing was changed.",)
        raise
    if lesson is None:
        stdout.print("\nnewsmap reads the page like that already, so nothing was changed.")
        _print_other_cause(page)
        return sample
    settings_file.check_not_overruled(lesson.settings)
    _print(lesson, file)
    if not (yes or (is_interactive() and typer.confirm("Write these settings?"))):
        hint = (
            " For this page alone, add --only."
            if {"articles", "not_articles"} & set(lesson.settings) and not only
            else ""
        )
        stdout.print("Nothing was changed." + (hint if is_interactive() else " Add --yes to write them."))
        return sample
    settings_file.save(file, lesson.settings, sample.config.site)
    stdout.print(printable(f"Wrote {file}. The next run reads the site again with these settings."))
    return lesson.after


def _print(lesson: Lesson, file: Path) -> None:
    stdout.print(f"\n{printable(lesson.url)}", style="bold")
    _print_differences(lesson.differences(lesson.url))
    _print_other_cause(lesson.after.fetched[lesson.url])
    others = lesson.others()
    changed = sum(map(bool, others.values()))
    stdout.print(f"\nOf the other pages that were compared, {changed:,} would change.", style="bold")
    for url, differences in islice(others.items(), _PREVIEWS):
        stdout.print(printable(short_url(url, lesson.url)))
        _print_differences(differences)
    if changed > _PREVIEWS:
        stdout.print(f"and {counted(changed - _PREVIEWS, 'more page')}")
    if earlier := lesson.replaced:
        said = ", ".join(
            f"{name} {value}"
            for name, value in earlier.model_dump(exclude={"page"}, exclude_none=True).items()
        )
        stdout.print(
            printable(f"This replaces your earlier example on the same page: {said}."), style="yellow"
        )
    stdout.print(f"\nThe settings for {printable(file)}", style="bold")
    settings = {name: value for name, value in lesson.settings.items() if name != "examples"}
    for line in settings_file.as_text(settings).splitlines():
        stdout.print(f"  {printable(line)}")
    stdout.print()


def _print_differences(differences: list[Difference]) -> None:
    for field, before, after in differences:
        print_row(field.capitalize(), after, f"was {before}")
    if not differences:
        stdout.print("  no change", style="dim")


def _print_other_cause(page: FetchedPage) -> None:
    """An example does not mend all that keeps a story out of the sitemap."""
    reading = page.reading
    if reading.article and reading.reason:
        step = " Teach that too." * (reading.reason in TEACHABLE)
        stdout.print(
            printable(f"It is still left out as {reading.reason}: {reading.detail}.{step}"), style="yellow"
        )
    elif reading.article and reading.zone_missing:
        stdout.print(
            "Its time has no time zone, so only the date is written. Set `timezone`.", style="yellow"
        )
