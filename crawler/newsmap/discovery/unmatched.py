"""The settings that match nothing on the site: selectors, sections and URL patterns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from newsmap.config import Config
from newsmap.config.selectors import SelectorRule
from newsmap.evidence.page import Evidence
from newsmap.evidence.titles import key
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import BY_SETTINGS, MISSING, UNCLEAR, Reason
from newsmap_pipelines.urls import first_match, is_included
from newsmap_pipelines.wording import counted, teach_command

_SECTIONS = ("include_sections", "exclude_sections")
_PATTERNS = ("include", "exclude", "articles", "not_articles")
_TABLES = ("editions", "templates", "tag_rules")
_NOT_TRIED = {*BY_SETTINGS, *MISSING, *UNCLEAR, Reason.LISTING, Reason.PASSWORD}
_IN_A_ROW, _BY_CHANCE = 5, 0.002  # A selector for some of the stories misses a few in a row every day.


@dataclass
class _Tally:
    """How a selector has fared on pages, from the newest back."""

    example: str = ""
    newest_misses: int = 0
    matches: int = 0
    older_misses: int = 0

    def add(self, url: str, has_matched: bool) -> None:
        if has_matched:
            self.matches += 1
        elif self.matches:
            self.older_misses += 1
        else:
            self.example, self.newest_misses = self.example or url, self.newest_misses + 1

    @property
    def has_stopped(self) -> bool:
        usual = (self.older_misses + 1) / (self.older_misses + self.matches + 2)
        return self.newest_misses >= _IN_A_ROW and usual**self.newest_misses < _BY_CHANCE


class SettingMatches:
    def __init__(self, config: Config, *, is_newest_first: bool = False) -> None:
        """If the pages come newest first, it also notices a selector that a new design has broken."""
        self._config, self._rules, self._is_newest_first = config, config.selector_rules, is_newest_first
        self._unseen = {(name, section) for name in _SECTIONS for section in getattr(config, name)}
        self._of_stories: defaultdict[SelectorRule, _Tally] = defaultdict(_Tally)
        self._of_others: defaultdict[SelectorRule, _Tally] = defaultdict(_Tally)
        self._has_stories = False

    @property
    def needs_pages(self) -> bool:
        return bool(self._unseen or self._rules)

    def note(
        self, page: Evidence, reason: Reason | None, sections: Iterable[str], *, is_current: bool = True
    ) -> None:
        """Count a page whose outcome is `reason`. It `is_current` if it was read with these settings.

        Other pages can only show that a selector has matched once, and not how often it does.
        """
        if self._unseen:
            keys = set(map(key, sections))
            self._unseen = {(name, section) for name, section in self._unseen if key(section) not in keys}
        if not self._rules or reason in _NOT_TRIED or not is_included(self._config.include, page.url):
            return
        self._has_stories |= reason is not Reason.NOT_ARTICLE
        tallies, settled = self._of_others if reason is Reason.NOT_ARTICLE else self._of_stories, set()
        found = {own.slot for own in (*page.headlines, *page.dates, *page.languages, *page.images)}
        for rule in self._rules:
            if rule.is_for(page.url) and rule.field not in settled:
                if is_current or (rule.slot in found and not tallies[rule].matches):
                    tallies[rule].add(page.url, rule.slot in found)
                settled |= {rule.field} if rule.slot in found else set()

    def messages(self, urls: Iterable[str]) -> Iterator[Message]:
        """One for each setting that matches nothing. `urls` are all that have been seen."""
        for rule, tally in (self._of_stories if self._has_stories else self._of_others).items():
            is_always_there = rule.pattern and rule.field != "image"
            if not tally.matches or (self._is_newest_first and is_always_there and tally.has_stopped):
                yield self._about(rule, tally)
        for name, section in sorted(self._unseen):
            text = f"No story that was read is in “{section}”, which `{name}` names. Check its spelling."
            yield Code.UNMATCHED.message(text, Severity.NOTE, subject=f"{name} {section}")
        for name, pattern in self._unmatched_patterns(iter(urls)):
            text = f"The pattern `{pattern}` in `{name}` matches no URL that was seen."
            yield Code.UNMATCHED.message(text, Severity.NOTE, subject=f"{name} {pattern}")

    def _about(self, rule: SelectorRule, tally: _Tally) -> Message:
        """A warning, or a note if its kind of story may be rare or `not_images` may have taken its value."""
        url, count = tally.example, tally.newest_misses
        pages = f"the latest {count} stories" if tally.matches else counted(count, "page")
        way_out = "Remove it" if rule.field == "language" else f"Remove it, or run {teach_command(url)}"
        is_sure = rule.pattern and not (rule.field == "image" and self._config.not_images)
        text = f"The {rule} matches nothing on {pages}, such as {url}. {way_out}."
        severity = None if is_sure else Severity.NOTE
        return Code.UNMATCHED.message(text, severity, subject=str(rule), url=url, count=count)

    def _unmatched_patterns(self, urls: Iterator[str]) -> list[tuple[str, str]]:
        config = self._config
        patterns = [(name, pattern) for name in _PATTERNS for pattern in getattr(config, name)]
        patterns += [(name, row.pattern) for name in _TABLES for row in getattr(config, name) if row.pattern]
        while patterns and (url := next(urls, None)):
            patterns = [(name, pattern) for name, pattern in patterns if not first_match([pattern], url)]
        return patterns
