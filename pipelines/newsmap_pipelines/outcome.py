"""How a run went. Scrapy exits 0 after nearly any failure, so the run keeps its own account."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class Severity(StrEnum):
    NOTE = "note"  # Worth knowing; the run is healthy.
    ATTENTION = "attention"  # Published, but a person should look.
    FAILURE = "failure"


@dataclass(frozen=True, slots=True)
class Problem:
    severity: Severity
    message: str


@dataclass(slots=True, kw_only=True)
class Outcome:
    site: str
    started: datetime
    finished: datetime | None = None
    requests: int = 0
    listed: int = 0
    new: int = 0
    expired: int = 0
    removed: int = 0
    """Stories that left the sitemap before their time: taken down, closed or moved."""
    left_out: dict[str, int] = field(default_factory=dict)
    """How many of the URLs that this run met have each reason."""
    published: bool = False
    """Whether the files in `out` are now up to date, rewritten or not."""
    files_changed: list[str] = field(default_factory=list)
    sitemap_url: str = ""
    problems: list[Problem] = field(default_factory=list)

    def report(self, severity: Severity, message: str) -> None:
        if (problem := Problem(severity, message)) not in self.problems:
            self.problems.append(problem)

    @property
    def failed(self) -> bool:
        return any(problem.severity is Severity.FAILURE for problem in self.problems)

    @property
    def exit_status(self) -> int:
        if self.failed:
            return 1
        return 3 if any(problem.severity is Severity.ATTENTION for problem in self.problems) else 0
