"""What a check found, and where."""

from collections import Counter
from dataclasses import dataclass

from newsmap_pipelines.sitemap.rules import Fault, Severity

SHOWN_PER_RULE = 20


@dataclass(frozen=True, slots=True)
class Finding:
    file: str
    line: int
    severity: Severity
    rule: str
    problem: str
    fix: str
    url: str | None
    """The `loc` of the entry, which finds the place in a file that is all one line."""


class Findings:
    """Counts every finding and keeps the first `limit` of each kind, so that a common one hides no other."""

    def __init__(self, limit: int = SHOWN_PER_RULE) -> None:
        self._limit = limit
        self._counts: Counter[tuple[Severity, str]] = Counter()
        self._kept: list[Finding] = []

    def add(self, file: str, line: int, fault: Fault, url: str | None = None) -> None:
        self._counts[fault.severity, fault.rule] += 1
        if self._counts[fault.severity, fault.rule] <= self._limit:
            self._kept.append(Finding(file, line, fault.severity, fault.rule, fault.problem, fault.fix, url))

    def count(self, severity: Severity) -> int:
        return sum(count for (each, _), count in self._counts.items() if each == severity)

    @property
    def shown(self) -> list[Finding]:
        return sorted(self._kept, key=lambda finding: (finding.file, finding.line))

    @property
    def not_shown(self) -> dict[str, int]:
        """How many more there are of each rule."""
        more: Counter[str] = Counter()
        for (_, rule), count in self._counts.items():
            more[rule] += max(0, count - self._limit)
        return dict(+more)
