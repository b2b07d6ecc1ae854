"""Something that a person should know: about a run, a sitemap, a site or a redirect."""

import re
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from hashlib import sha256

_VARYING = re.compile(r"\S*/\S*[^\s.,:]|\d[\d,]*(?:[.:]\d+)*(?: (?:second|minute|hour|day)s?\b)?")
_PLURAL = re.compile(r"(?:ies|y|s)\b")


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

    @property
    def kind(self) -> str:
        """Equal for one problem in every run: its rule, or its first clause less URLs, paths and numbers."""
        clause = re.split(r"[.,:;]", _VARYING.sub("", self.text))[0]
        name = self.rule or _PLURAL.sub("", clause)
        return sha256(ascii(name).encode()).hexdigest()[:8]
