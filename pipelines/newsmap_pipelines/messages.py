"""Something that a person should know: about a run, a sitemap, a site or a redirect."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from hashlib import sha256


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
    """The name of its kind, for programs. For a run's problem, that is its `Code`."""
    subject: str = ""
    """What tells it from other problems with that code, such as a service's name."""
    cause: str = ""
    """What may differ while the problem stays the same, such as the HTTP status in an outage."""
    url: str | None = None
    count: int | None = None
    new_url: str | None = None
    """Where `url` should redirect to."""
    file: str = ""
    line: int = 0

    @property
    def kind(self) -> str:
        """Equal for one problem in every run, and fit for a file's name."""
        return sha256(ascii(self.rule + self.subject).encode()).hexdigest()[:8]

    def to_json(self) -> dict[str, object]:
        details = {"subject": self.subject, "cause": self.cause, "url": self.url, "count": self.count}
        given = {name: value for name, value in details.items() if value}
        return {"severity": self.severity, "message": self.text, "code": self.rule, **given}
