"""How a site is doing now: its record, and what has happened since. It makes no request."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from newsmap.config import Config
from newsmap.status.marks import UNRECORDED, is_marked, was_killed
from newsmap.status.record import Record, file_digest, known_record
from newsmap_pipelines.errors import NewsmapError, UsageError
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.results import SiteStatus
from newsmap_pipelines.sitemap.files import is_ours
from newsmap_pipelines.store.news_format import NEWS
from newsmap_pipelines.urls import is_same_site
from newsmap_pipelines.wording import counted, duration

KILLED = Code.RUN_ENDED.message(
    "A run was killed before it could finish. Look for a time limit, a restart or a lack of memory."
)
_NOT_FOUND_YET = "Google cannot find the sitemap yet"


@dataclass(frozen=True)
class Health:
    record: Record
    problems: list[Message]
    """The worst first."""
    title: str

    @property
    def status(self) -> SiteStatus:
        return SiteStatus.of(self.problems)

    @property
    def next_step(self) -> str | None:
        """What stands between a sound sitemap and Google."""
        return None if self.problems else self.record.next_step

    @property
    def summary(self) -> str:
        """The worst problem, or else what the sitemap holds."""
        if self.problems:
            return self.problems[0].text
        if not self.record.listed:
            return "It is a quiet day, with no fresh story."
        return f"The sitemap lists {counted(self.record.listed, 'story', 'stories')} from the last 48 hours."

    @classmethod
    def unreadable(cls, site: str, error: NewsmapError) -> "Health":
        return cls(Record(site=site), [error.message], "The site cannot be run")


def health_of(config: Config, now: datetime) -> Health:
    try:
        record = known_record(config)
    except NewsmapError as error:
        return Health.unreadable(config.url or "", error)
    if config.url and not is_same_site(record.site, config.url):
        return Health.unreadable(
            config.url, UsageError(f"The state in {config.state} belongs to {record.site}.")
        )
    titled = [
        *_since_the_record(record, config.state, now),
        *(
            (SiteStatus.of([each.message]).title, each.message)
            for each in record.open_incidents
            if each.is_current
        ),
    ]
    if gone := _lost_file(record, config.state):  # After the run's own failure, which may be the cause.
        titled.append(("The sitemap is gone", Code.FILE_LOST.message(gone)))
    titled.sort(key=lambda each: each[1].severity is not Severity.FAILURE)
    otherwise = _NOT_FOUND_YET if record.next_step else SiteStatus.HEALTHY.title
    return Health(record, [problem for _, problem in titled], titled[0][0] if titled else otherwise)


def _since_the_record(record: Record, state: Path, now: datetime) -> list[tuple[str, Message]]:
    """What no run could write down, each with a title."""
    found = []
    if was_killed(state):
        found.append((SiteStatus.FAILED.title, KILLED))
    if (state / UNRECORDED).is_file():
        text = f"The last run could not write its status to {state}. The disk may be full."
        found.append((SiteStatus.FAILED.title, Code.STATE.message(text)))
    for path in (state, state / NEWS.file_name):
        if os.access(path, os.F_OK) and not os.access(path, os.W_OK):
            text = f"{path} cannot be written, so every run fails. Correct its owner or its permissions."
            found.append(("The site cannot be run", Code.STATE.message(text)))
            break
    if record.last_run is None or record.overdue_at is None:
        text = "No run has finished yet. Run newsmap crawl."
        found.append(("No run has finished yet", Code.OVERDUE.message(text)))
    elif now > record.overdue_at:
        title = f"No run for {duration(now - record.last_run)}"
        text = f"{title}. See whether cron or newsmap watch is still running."
        found.append((title, Code.OVERDUE.message(text)))
    return found


def _lost_file(record: Record, state: Path) -> str | None:
    """A run that has not ended may have changed the files, and only their index must be there."""
    is_settled = not is_marked(state)
    for file, digest in list(record.files.items())[0 if is_settled else -1 :]:
        try:
            content = file.read_bytes()
        except FileNotFoundError:
            return f"{file} was deleted. The next good run writes it again."
        except OSError as error:
            return f"{file} cannot be read: {error.strerror}."
        if not is_ours(content) or (is_settled and digest not in (None, file_digest(content))):
            return f"Another program has replaced {file}."
    return None
