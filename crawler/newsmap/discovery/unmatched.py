"""The settings that match nothing on the site: selectors, sections and URL patterns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from newsmap.config import Config
from newsmap.evidence.page import Evidence
from newsmap.evidence.titles import key
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import first_match
from newsmap_pipelines.wording import counted, teach_command

_SECTIONS = ("include_sections", "exclude_sections")
_PATTERNS = ("include", "exclude", "articles", "not_articles")
_TABLES = ("editions", "templates", "tag_rules")


@dataclass
class _Trials:
    """How the selectors have fared on some pages."""

    matched: set[str] = field(default_factory=set)
    misses: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)


def _field(slot: str) -> str:
    return slot.partition("~")[0]


class SettingMatches:
    def __init__(self, config: Config, *, latest: float = float("inf")) -> None:
        """A selector must match on one of the `latest` stories, which are those that are noted first."""
        self._config, self._latest = config, latest
        self._unseen = {(name, section) for name in _SECTIONS for section in getattr(config, name)}
        self._stories, self._others, self._story_count = _Trials(), _Trials(), 0

    @property
    def needs_pages(self) -> bool:
        return bool(self._unseen or self._config.selector_rules)

    def note(self, page: Evidence, reason: Reason | None, sections: Iterable[str]) -> None:
        """`reason` is that of the page's reading."""
        if self._unseen:
            keys = set(map(key, sections))
            self._unseen = {(name, section) for name, section in self._unseen if key(section) not in keys}
        if reason in (Reason.LISTING, Reason.SOFT_404, Reason.BLOCKED, Reason.PASSWORD):
            return
        self._story_count += reason is not Reason.NOT_ARTICLE
        trials = self._others if reason is Reason.NOT_ARTICLE else self._stories
        found = {own.slot for own in (*page.headlines, *page.dates, *page.languages, *page.images)}
        for _, slots in groupby(sorted(page.selectors, key=_field), _field):
            for slot in slots:  # Those after the first that matches are not tried.
                if slot in found:
                    trials.matched.update([slot] * (trials.misses[slot] < self._latest))
                    break
                trials.misses[slot] += 1
                trials.examples.setdefault(slot, page.url)

    def messages(self, urls: Iterable[str]) -> Iterator[Message]:
        """`urls` are all that have been seen."""
        trials = self._stories if self._story_count else self._others
        for rule in self._config.selector_rules:
            if (url := trials.examples.get(name := rule.slot)) and name not in trials.matched:
                count = int(min(trials.misses[name], self._latest))
                way_out = (
                    "Remove it" if rule.field == "language" else f"Remove it, or run {teach_command(url)}"
                )
                text = f"The {rule} matches nothing on {counted(count, 'page')}, such as {url}. {way_out}."
                severity = None if rule.pattern else Severity.NOTE  # Its kind of story may be rare.
                yield Code.UNMATCHED.message(text, severity, subject=str(rule), url=url, count=count)
        for name, section in sorted(self._unseen):
            text = f"No story that was read is in “{section}”, which `{name}` names. Check its spelling."
            yield Code.UNMATCHED.message(text, Severity.NOTE, subject=f"{name} {section}")
        for name, pattern in self._unmatched_patterns(iter(urls)):
            text = f"The pattern `{pattern}` in `{name}` matches no URL that was seen."
            yield Code.UNMATCHED.message(text, Severity.NOTE, subject=f"{name} {pattern}")

    def _unmatched_patterns(self, urls: Iterator[str]) -> list[tuple[str, str]]:
        config = self._config
        patterns = [(name, pattern) for name in _PATTERNS for pattern in getattr(config, name)]
        patterns += [(name, row.pattern) for name in _TABLES for row in getattr(config, name) if row.pattern]
        while patterns and (url := next(urls, None)):
            patterns = [(name, pattern) for name, pattern in patterns if not first_match([pattern], url)]
        return patterns
