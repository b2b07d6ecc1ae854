"""Groups of pages, and how their members vote.

The pages of a group have one URL pattern, and a candidate in one slot. Each votes with the probability
that it gives to that candidate on its own, so a few odd members change little.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from newsmap.evidence.page import StoredModel


class Vote(NamedTuple):
    pattern: str
    slot: str
    value: str
    probability: float
    is_confirmed: bool | None
    """Whether a feed or a teaser gives the same. None if they say nothing."""
    link_slots: tuple[str, ...] = ()
    """Where other pages link to the voter."""
    traits: frozenset[str] = frozenset()
    """The features by which to compare it with the site's other pages."""
    day: str = ""


class Tally(NamedTuple):
    pages: int = 0
    support: float = 0
    """The sum of the probabilities."""
    mentioned: int = 0
    confirmed: int = 0
    values: int = 0
    """How many different ones there are."""
    days: int = 0
    """On how many different days its pages were published."""


NO_VOTES = Tally()


class Groups(StoredModel):
    """The votes on one question. A single vote is not kept, as it tells nothing of other pages."""

    by_group: dict[str, dict[str, Tally]] = {}
    """By URL pattern, and then by slot."""
    by_slot: dict[str, Tally] = {}
    by_pattern: dict[str, Tally] = {}
    """Here each page votes once, for its likeliest candidate."""
    by_link: dict[str, Tally] = {}
    most_support: float = 0
    """That of the strongest slot."""
    confirmed: int = 0
    traits: dict[str, float] = {}
    """For each trait, the share of the support that comes from pages with it."""

    def of(self, pattern: str, slot: str) -> Tally:
        return self.by_group.get(pattern, {}).get(slot, NO_VOTES)


NO_GROUPS = Groups()


def count_votes(pages: Iterable[list[Vote]]) -> Groups:
    """`pages` has the votes of each page."""
    pages = [votes for votes in pages if votes]
    votes = [vote for own in pages for vote in {vote.slot: vote for vote in reversed(own)}.values()]
    best = [max(own, key=lambda vote: vote.probability) for own in pages]
    patterns = defaultdict(list)
    for vote in votes:
        patterns[vote.pattern] += [(slot, vote) for slot in dict.fromkeys([vote.slot, first_part(vote.slot)])]
    by_slot = _tallies((vote.slot, vote) for vote in votes)
    return Groups(
        by_group={pattern: found for pattern, own in sorted(patterns.items()) if (found := _tallies(own))},
        by_slot=by_slot,
        by_pattern=_tallies((vote.pattern, vote) for vote in best),
        by_link=_tallies((slot, vote) for vote in best for slot in vote.link_slots),
        most_support=max((tally.support for tally in by_slot.values()), default=0),
        confirmed=sum(bool(vote.is_confirmed) for vote in best),
        traits=_shares(best),
    )


def first_part(slot: str) -> str:
    """Of a story's slot, that of its headline."""
    return slot.partition(", ")[0]


def _shares(votes: list[Vote]) -> dict[str, float]:
    support: defaultdict[str, float] = defaultdict(float)
    for vote in votes:
        for trait in vote.traits:
            support[trait] += vote.probability
    total = sum(vote.probability for vote in votes) or 1
    return {trait: round(support[trait] / total, 2) for trait in sorted(support)}


def _tallies(votes: Iterable[tuple[str, Vote]]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for name, vote in votes:
        groups[name].append(vote)
    return {
        name: Tally(
            len(own),
            round(sum(sorted(vote.probability for vote in own)), 3),
            sum(vote.is_confirmed is not None for vote in own),
            sum(bool(vote.is_confirmed) for vote in own),
            len({vote.value for vote in own}),
            len({vote.day for vote in own if vote.day}),
        )
        for name, own in sorted(groups.items())
        if len(own) > 1
    }
