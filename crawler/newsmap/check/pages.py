"""Compares what a sitemap says about its pages with what the pages say."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from newsmap.config import Config
from newsmap.discovery.responses import examine
from newsmap.extract import Evidence, Reading, Unreadable, learn, settle
from newsmap.site_model.titles import key
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap_pipelines.languages import google_code
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.sitemap.check import CheckedEntry
from newsmap_pipelines.sitemap.content import span
from newsmap_pipelines.sitemap.findings import error, warning
from newsmap_pipelines.sitemap.rules import quoted
from newsmap_pipelines.urls import normalize

_SAME_TIME = timedelta(minutes=1)  # Many pages show no seconds.
_UNLIST = "Take it out of the sitemap."


class Audit:
    """Takes each page as it arrives, and judges them together, as a crawl would."""

    def __init__(self, config: Config, site: Site) -> None:
        self._config, self._site = config, site
        self._read: list[tuple[CheckedEntry, Evidence]] = []
        self._found: list[tuple[CheckedEntry, Message]] = []

    def receive(self, listed: CheckedEntry, answer: FetchResult) -> None:
        if objection := self._site.closed_to_google(listed.url):
            self._found.append(
                (listed, error("closed-to-google", objection, "Allow it there, or unlist it."))
            )
        if answer.reason:
            self._found.append((listed, _fetch_fault(answer)))
            return
        try:
            _, evidence = examine(answer, self._config)
        except Unreadable as cause:
            if cause.reason in (Reason.TOO_LARGE, Reason.FAILED):
                self._found.append((listed, _not_checked(cause.detail)))
            elif listed.is_story or cause.reason is Reason.EMPTY:  # An ordinary sitemap may list a PDF.
                self._found.append((listed, error("page", f"There is no page: {cause.detail}", _UNLIST)))
        else:
            self._read.append((listed, evidence))

    def faults(self, now: datetime) -> Iterator[tuple[CheckedEntry, Message]]:
        yield from self._found
        profile = learn(evidence for _, evidence in self._read)
        for listed, evidence in self._read:
            for fault in _page_faults(listed, evidence, settle(evidence, self._config, profile), now):
                yield listed, fault


def _not_checked(cause: str) -> Message:
    return warning("not-checked", f"The page was not compared: {cause}", "Look at it yourself.")


def _fetch_fault(answer: FetchResult) -> Message:
    match answer.reason:
        case Reason.REDIRECT:
            return error("redirect", f"The page redirects to {answer.detail}", "List the final address.")
        case Reason.ROBOTS | Reason.TOO_LARGE:
            return _not_checked(answer.detail)
        case Reason.NOT_FOUND:
            return error("page", f"The page does not exist: {answer.detail}", _UNLIST)
    return error("page", f"The page cannot be fetched: {answer.detail}", "Make it answer 200, or unlist it.")


def _page_faults(
    listed: CheckedEntry, evidence: Evidence, reading: Reading, now: datetime
) -> Iterator[Message]:
    if reading.reason is Reason.BLOCKED:
        yield _not_checked(reading.detail)
        return
    if evidence.noindex:
        yield error("noindex", f"The page forbids indexing: {evidence.noindex}", "Lift that, or unlist it.")
    elif reading.unavailable_after and reading.unavailable_after <= now:
        yield error("noindex", "The page's unavailable_after time has passed", _UNLIST)
    if listed.has_image and evidence.noimageindex:
        yield warning("noindex", "The page says noimageindex", "Leave the image out.")
    if normalize(reading.canonical or reading.url) != normalize(listed.url):
        yield error(
            "canonical", f"The page names {reading.canonical} as its address", "List that one instead."
        )
    if reading.reason in (Reason.SOFT_404, Reason.PASSWORD):
        yield error("page", f"There is nothing to read: {reading.detail}", _UNLIST)
    elif listed.is_story and reading.reason in (Reason.LISTING, Reason.NOT_ARTICLE):
        problem = f"The page does not look like a news story: {reading.detail}"
        yield warning("not-article", problem, "Give news tags to single articles only.")
    elif listed.is_story:
        faults = (
            _title_fault(listed, reading),
            _time_fault(listed, reading),
            _language_fault(listed, evidence),
        )
        yield from filter(None, faults)


def _title_fault(listed: CheckedEntry, reading: Reading) -> Message | None:
    if not reading.headline or "\ufffd" in reading.headline:
        return _not_checked("its headline cannot be read")
    if not listed.title or key(listed.title) == key(reading.headline):
        return None
    problem = f"The title is {quoted(listed.title)}, but the page shows {quoted(reading.headline)}"
    # A wording from elsewhere on the page is at least this story's, and might be the one that readers see.
    on_page = any(key(each.value) == key(listed.title) for each in reading.candidates["headline"])
    severity = Severity.ATTENTION if on_page else Severity.FAILURE
    return Message(severity, problem, "Give the headline that readers see.", rule="wrong-title")


def _time_fault(listed: CheckedEntry, reading: Reading) -> Message | None:
    if reading.published is None:
        return _not_checked("it shows no date that can be read for certain")
    if listed.published is None or _agree(listed.published, reading.published):
        return None
    fix = "Give the time of the first publication."
    if reading.modified and _agree(listed.published, reading.modified):
        fix += " This one is the last change."
    elif listed.published.timetuple()[:5] == reading.published.timetuple()[:5]:
        fix += " The clock time is right, but the offset is not."
    problem = f"The date is {listed.published.isoformat()}, but the page says {reading.published.isoformat()}"
    return error("wrong-date", problem, fix)


def _agree(listed: datetime | date, shown: datetime | date) -> bool:
    if isinstance(listed, datetime):
        earliest, latest = span(shown)
        return earliest - listed < _SAME_TIME and listed - latest < _SAME_TIME
    return listed in (
        (shown.date(), shown.astimezone(UTC).date()) if isinstance(shown, datetime) else (shown,)
    )


def _language_fault(listed: CheckedEntry, evidence: Evidence) -> Message | None:
    if not listed.language or not evidence.languages:
        return None
    rule, language = evidence.languages[0]
    if google_code(listed.language) == language:
        return None
    problem = f"The language is {listed.language}, but the page's is {language}, going by {rule}"
    return error("wrong-language", problem, "Give each story its own language.")
