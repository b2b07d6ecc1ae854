"""Knowing when an answer may be wrong, and saying so if that could change the sitemap."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from newsmap.decide.case import Case
from newsmap.decide.story import STORY
from newsmap.decide.weighing import shipped_weights, weigh_alone
from newsmap.evidence.page import FIXED
from newsmap.evidence.urls import group_pattern
from newsmap.site_model.groups import NO_GROUPS, NO_VOTES
from newsmap.site_model.repetition import SEVERAL
from newsmap_pipelines.messages import Message
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.wording import counted, teach_command

_THIN = 0.4  # An answer with this chance of being wrong is in doubt.
_ERRORS_ALLOWED = 0.7  # A run asks for attention if it expects more errors than these,
_SHARE_ALLOWED = 0.01  # and this share of its stories.
_CLEAR = 6  # Few static pages have this score as a story.
_PATTERNS_KEPT = 1000


class Doubt(NamedTuple):
    what: str
    """In words that follow "this page"."""
    teach_flags: tuple[str, ...]
    chance: float = 1
    """That of an error."""

    def about(self, url: str, others: int = 0) -> str:
        more = f" The same holds for {counted(others, 'other page')}." if others else ""
        remedy = f"To settle it, run {teach_command(url)} with `{'` or `'.join(self.teach_flags)}`."
        return f"{url or 'This page'} {self.what}.{more} {remedy}"

    def message(self, example: str, pages: int) -> Message:
        return Code.DOUBT.message(self.about(example, pages - 1), subject=self.what, url=example, count=pages)


LISTED = Doubt("is listed, but may be no story", ("--not-story", "--story"))
LEFT_OUT = Doubt("is left out, but may be a story", ("--story", "--not-story"))
NO_DATE = Doubt("seems to be a story, but shows no date that is certain", ("--published", "--not-story"))
DATE = Doubt("has a date that may not be that of its publication", ("--published",))
HEADLINE = Doubt("has a headline that may be some other text", ("--headline",))


def doubt_about(case: Case, kind: Reason | None, *, is_dated: bool, is_set: bool) -> Doubt | None:
    """The strongest doubt. `kind` is why the page is no story, and `is_set` that settings decide that."""
    story, headline, date = (case.answers[name] for name in ("story", "headline", "date"))
    if not is_dated:
        return NO_DATE if kind is None or (kind is Reason.NO_DATE and case.is_among_stories) else None
    is_story, found = kind is None, []
    if not is_set and is_story == bool(story.chosen):
        chance = 1 - story.probability if is_story else max(story.probability, _chance_if_outvoted(case))
        found.append((LISTED if is_story else LEFT_OUT)._replace(chance=chance))
    if is_story and date.chosen:
        found.append(DATE._replace(chance=1 - date.probability - date.chance_of_none / 2))
    if is_story and (text := headline.chosen) and not text.has(FIXED):
        is_shared = "same_on_most_pages" in headline.options[0].option.features
        is_declared = text.has("equals_metadata") or text.has("schema_headline")  # As a daily column's is.
        chance = 1 if is_shared and not is_declared else 1 - headline.probability
        found.append(HEADLINE._replace(chance=chance))
    return max((own for own in found if own.chance > _THIN), key=lambda own: own.chance, default=None)


def _chance_if_outvoted(case: Case) -> float:
    """That a page is a story which loses the vote only because its section has a rare template.

    Without a feed, only a person can tell such a section from job offers or forum posts. It needs URLs of
    its own, so that one answer settles all its pages, and teasers, which copies for printing lack.
    """
    [weighed], groups = case.answers["story"].options, case.site.groups.get("story", NO_GROUPS)
    group = groups.by_group.get(case.pattern, {}).get(weighed.option.candidate.slot, NO_VOTES)
    is_most = 2 * group.support > groups.by_pattern.get(case.pattern, NO_VOTES).pages
    is_section = is_most and any(map(str.isalpha, case.pattern))
    traits = weighed.option.traits
    is_teased = "teased_by_its_headline" in traits and "named_on_every_page" not in traits
    if groups.whole.confirmed or not (is_section and is_teased):
        return 0
    [alone] = weigh_alone(STORY, [weighed.option], shipped_weights())
    return weighed.group_features.get("a_stronger_slot_on_the_site", 0) * min(alone.score / _CLEAR, 1)


class Doubts:
    """The doubts about the pages of one run."""

    def __init__(self, *, undated: float = 0) -> None:
        """`undated` is how much of an error a story without a date is, beside stories that have one."""
        self._undated_weight, self._errors = undated, 0.0
        self._unsure, self._undated = Counter[Doubt](), Counter[str]()  # By kind, and by URL pattern.
        self._examples: dict[Doubt | str, str] = {}
        self._dated: set[str] = set()

    def note_dated(self, url: str) -> None:
        if len(self._dated) < _PATTERNS_KEPT:
            self._dated.add(group_pattern(url))

    def add(self, url: str, doubt: Doubt) -> None:
        if doubt != NO_DATE:
            self._errors += doubt.chance
            self._unsure[kind := doubt._replace(chance=1)] += 1
            self._examples[kind] = min(url, self._examples.get(kind, url))
        elif (pattern := group_pattern(url)) in self._undated or len(self._undated) < _PATTERNS_KEPT:
            self._undated[pattern] += 1
            self._examples[pattern] = min(url, self._examples.get(pattern, url))

    def messages(self, stories: int) -> Iterator[Message]:
        """The doubts that are too many for a sitemap of so many `stories`."""
        allowed = _ERRORS_ALLOWED + _SHARE_ALLOWED * stories
        for doubt in sorted(self._unsure) if self._errors > allowed else ():
            yield doubt.message(self._examples[doubt], self._unsure[doubt])
        weights = {name: self._undated_weight if name in self._dated else 1 for name in sorted(self._undated)}
        worst = max(weights, key=lambda name: weights[name] * self._undated[name], default=None)
        if worst and weights[worst] * self._undated[worst] >= allowed + SEVERAL - 1:
            yield NO_DATE.message(self._examples[worst], self._undated[worst])
