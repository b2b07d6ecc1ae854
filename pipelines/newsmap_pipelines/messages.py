"""Something that a person should know: about a run, a sitemap, a site or a redirect."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum


class Severity(StrEnum):
    NOTE = "note"  # Worth knowing; nothing is wrong.
    ATTENTION = "attention"  # The job was done, but a person should look.
    FAILURE = "failure"


@dataclass(frozen=True, slots=True)
class Message:
    severity: Severity
    text: str
    fix: str = ""
    """What to do about it. Several ways out stand on a line each."""
    _: KW_ONLY
    rule: str = ""
    """The name of its kind, for programs."""
    url: str | None = None
    new_url: str | None = None
    """Where `url` should redirect to."""
    file: str = ""
    line: int = 0
