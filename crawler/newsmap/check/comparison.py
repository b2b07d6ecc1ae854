"""Comparing the headline, the time and the language in an entry with those of its page."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from newsmap.evidence.titles import key
from newsmap.extract import Evidence, Reading
from newsmap_pipelines.clock import SAME_TIME
from newsmap_pipelines.languages import google_code
from newsmap_pipelines.messages import Message
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.sitemap.check import CheckedEntry
from newsmap_pipelines.sitemap.content import span
from newsmap_pipelines.sitemap.findings import error, warning
from newsmap_pipelines.sitemap.rules import quoted

_NO_STORY = (Reason.BLOCKED, Reason.SOFT_404, Reason.PASSWORD, Reason.LISTING, Reason.NOT_ARTICLE)


def differences(entry: CheckedEntry, reading: Reading, evidence: Evidence) -> Iterator[Message | None]:
    if entry.has_image and evidence.noimageindex:
        yield warning("noindex", "The page says noimageindex", "Leave the image out.")
    if entry.is_story and reading.reason not in _NO_STORY:
        yield _title_difference(entry, reading)
        yield _time_difference(entry, reading)
        yield _language_difference(entry, evidence)


def not_checked(cause: str) -> Message:
    return warning("not-checked", f"The page was not compared: {cause}", "Look at it yourself.")


def _title_difference(entry: CheckedEntry, reading: Reading) -> Message | None:
    if not reading.headline or "\ufffd" in reading.headline:
        return not_checked("its headline cannot be read")
    if not entry.title or key(entry.title) == key(reading.headline):
        return None
    text = f"The title is {quoted(entry.title)}, but the page shows {quoted(reading.headline)}"
    # A wording from elsewhere on the page is at least this story's, and might be the one that readers see.
    on_page = any(key(each.value) == key(entry.title) for each in reading.candidates["headline"])
    return (warning if on_page else error)("wrong-title", text, "Give the headline that readers see.")


def _time_difference(entry: CheckedEntry, reading: Reading) -> Message | None:
    if reading.published is None:
        return not_checked("it shows no date that can be read for certain")
    if entry.published is None or _agree(entry.published, reading.published):
        return None
    fix = "Give the time of the first publication."
    if reading.modified and _agree(entry.published, reading.modified):
        fix += " This one is the last change."
    elif entry.published.timetuple()[:5] == reading.published.timetuple()[:5]:
        fix += " The clock time is right, but the offset is not."
    text = f"The date is {entry.published.isoformat()}, but the page says {reading.published.isoformat()}"
    return error("wrong-date", text, fix)


def _agree(listed: datetime | date, shown: datetime | date) -> bool:
    if isinstance(listed, datetime):
        earliest, latest = span(shown)
        return earliest - listed < SAME_TIME and listed - latest < SAME_TIME
    if isinstance(shown, datetime):
        return listed in (shown.date(), shown.astimezone(UTC).date())
    return listed == shown


def _language_difference(entry: CheckedEntry, evidence: Evidence) -> Message | None:
    if not entry.language or not evidence.languages:
        return None
    language, rule = evidence.languages[0].value, evidence.languages[0].label
    if google_code(entry.language) == language:
        return None
    text = f"The language is {entry.language}, but the page's is {language}, going by {rule}"
    return error("wrong-language", text, "Give each story its own language.")
