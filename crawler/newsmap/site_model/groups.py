"""Groups of pages, and how their members vote.

The pages of a group have one URL pattern, and a candidate in one slot. Each votes with the probability
that it gives to that candidate on its own, so a few odd members change little.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from math import fsum
from typing import NamedTuple

from pydantic import Field

from newsmap.evidence.page import Candidate, StoredModel

_STRONG = 8  # With more support, the pages of a URL pattern show what is usual for it.


class Option(NamedTuple):
    """A candidate as one of the answers to a question."""

    candidate: Candidate
    features: Mapping[str, float]
    """The candidate's own, and those that need the rest of the site or an earlier answer."""
    is_confirmed: bool | None = None
    """Whether a feed or a teaser gives the same. None if they say nothing."""
    link_slots: tuple[str, ...] = ()
    """Where other pages show a dated teaser of this one."""
    traits: frozenset[str] = frozenset()
    """The features by which to compare the page with the site's others."""
    day: str = ""


class Weighed(NamedTuple):
    option: Option
    score: float
    """Its log-odds against having no answer."""
    probability: float = 0
    """That of its value, which other options may share."""
    group_features: Mapping[str, float] = {}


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

    by_group: dict[str, dict[str, Tally]] = Field(default={})
    """By URL pattern, and then by slot."""
    by_slot: dict[str, Tally] = Field(default={})
    by_pattern: dict[str, Tally] = Field(default={})
    """Here each page votes once, for its likeliest candidate."""
    by_link: dict[str, Tally] = Field(default={})
    whole: Tally = NO_VOTES
    """The support of the strongest slot, and the number of all pages that are confirmed."""
    traits: dict[str, dict[str, float]] = Field(default={})
    """The share of the support from pages with each trait: on the site, and by each strong URL pattern."""


NO_GROUPS = Groups()


def count_votes(pages: Iterable[tuple[str, list[Weighed]]]) -> Groups:
    """The tallies of a question, from the URL pattern and the options of each page."""
    patterns: defaultdict[str, list[tuple[str, Weighed]]] = defaultdict(list)
    best = []
    for pattern, votes in pages:
        if votes:
            first_by_slot = {vote.option.candidate.slot: vote for vote in reversed(votes)}
            patterns[pattern] += first_by_slot.items()
            best.append((pattern, max(votes, key=lambda vote: vote.probability)))
    by_slot, by_pattern = _tallies(chain.from_iterable(patterns.values())), _tallies(best)
    strongest = max((tally.support for tally in by_slot.values()), default=0)
    strong = [name for name, tally in by_pattern.items() if tally.support > max(tally.pages / 2, _STRONG)]
    return Groups(
        by_group={pattern: found for pattern, own in sorted(patterns.items()) if (found := _tallies(own))},
        by_slot=by_slot,
        by_pattern=by_pattern,
        by_link=_tallies((slot, vote) for _, vote in best for slot in vote.option.link_slots),
        whole=Tally(support=strongest, confirmed=sum(bool(vote.option.is_confirmed) for _, vote in best)),
        traits={name: _shares([vote for own, vote in best if name in ("", own)]) for name in ("", *strong)},
    )


def _shares(votes: list[Weighed]) -> dict[str, float]:
    """For each trait, the share of the support that comes from pages with it."""
    support = Counter[str]()
    for vote in votes:
        support.update(dict.fromkeys(vote.option.traits, vote.probability))
    total = sum(vote.probability for vote in votes) or 1
    return {trait: round(support[trait] / total, 2) for trait in sorted(support)}


def _tallies(votes: Iterable[tuple[str, Weighed]]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for name, vote in votes:
        groups[name].append(vote)
    return {name: _tally(own) for name, own in sorted(groups.items()) if len(own) > 1}


def _tally(votes: list[Weighed]) -> Tally:
    options = [vote.option for vote in votes]
    return Tally(
        pages=len(votes),
        support=round(fsum(vote.probability for vote in votes), 3),
        mentioned=sum(option.is_confirmed is not None for option in options),
        confirmed=sum(bool(option.is_confirmed) for option in options),
        values=len({option.candidate.value for option in options}),
        days=len({option.day for option in options if option.day}),
    )
