"""How every question is decided: each option's own features are weighed, and then the votes of its groups."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import exp, log

from newsmap.decide.case import Answer, Case, Option, Question, Weighed
from newsmap.evidence.page import FIXED
from newsmap.site_model.groups import NO_GROUPS, NO_VOTES, Groups, Tally, Vote, first_part

Weights = Mapping[str, Mapping[str, float]]
"""By table and feature. Each question has a table for one page, and one for its groups."""

_CERTAIN = 30.0
_USUAL = 0.85
_ESTABLISHED = 15  # A slot with so much support is a kind of its own, however large the others are.


@cache
def shipped_weights() -> Weights:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def weigh_alone(question: Question, options: Sequence[Option], weights: Weights) -> list[Weighed]:
    """The options as the page's own evidence weighs them. A fixed one has no rivals."""
    table = weights[question.name]
    if fixed := [option for option in options if option.candidate.has(FIXED)]:
        return [Weighed(fixed[0], _CERTAIN if fixed[0].candidate.value else -_CERTAIN, 1)]
    scores = [
        sum([table.get(name, 0) for name in option.candidate.features.split()])
        + _score(option.features, table)
        for option in options
    ]
    return _with_probabilities(question, [Weighed(*pair, 0) for pair in zip(options, scores, strict=True)])


def votes_of(case: Case, alone: Sequence[Weighed]) -> list[Vote]:
    return [
        Vote(case.pattern, *option.candidate[:2], probability * (score > -_CERTAIN), *option[2:])
        for option, score, probability, _ in alone
    ]


def answer(question: Question, case: Case, alone: Sequence[Weighed], weights: Weights) -> Answer:
    groups, table = case.site.groups.get(question.name, NO_GROUPS), weights[f"{question.name}_group"]
    weighed = list(alone)
    if groups.by_slot and not any(option.candidate.has(FIXED) for option, *_ in alone):
        features = [group_features(groups, case.pattern, own) for own in alone]
        pairs = zip(alone, features, strict=True)
        weighed = [
            own._replace(score=own.score + _score(more, table), group_features=more) for own, more in pairs
        ]
        weighed = _with_probabilities(question, weighed)
    weighed.sort(key=lambda own: (-round(own.probability, 6), -own.score))
    is_open = not weighed or (question.may_be_open and weighed[0].probability < _open_probability(weighed))
    return Answer(weighed, None if is_open or weighed[0].score == -_CERTAIN else weighed[0].option.candidate)


def group_features(groups: Groups, pattern: str, own: Weighed) -> dict[str, float]:
    """What the other pages say of an option. Each feature grows with their number, and is 0 without them."""
    slot = own.option.candidate.slot
    group, on_site = groups.of(pattern, slot), groups.by_slot.get(slot, NO_VOTES)
    similar = groups.by_pattern.get(pattern, NO_VOTES)
    links = [groups.by_link[slot] for slot in own.option.link_slots if slot in groups.by_link]
    share = max(group.pages, 1) / max(similar.pages, 1)
    lacking = [
        trait for trait, part in groups.traits.items() if part > _USUAL and trait not in own.option.traits
    ]
    rare = [trait for trait in own.option.traits if groups.traits.get(trait, 0) < 1 - _USUAL]
    contrasts = [
        *(f"unusually_not_{trait}" for trait in lacking),
        *(f"unusually_{trait}" for trait in sorted(rare)),
    ]
    return dict.fromkeys(contrasts, _trust(groups.most_support)) | {
        "own_evidence_in_a_group": _trust(group.pages) * own.score,
        "own_evidence_among_similar_urls": _trust(similar.pages) * own.score,
        "size_of_its_group": _trust(group.pages),
        "votes_of_its_group": _lean(group),
        "votes_for_its_slot_on_the_site": _lean(on_site),
        "votes_of_pages_with_its_headline_slot": _lean(groups.of(pattern, first_part(slot))),
        "different_days_in_its_group": _trust(group.days / 2) * group.values / max(group.pages, 1),
        "steady_and_varied": _trust(group.days / 2) * share**2,
        "votes_of_similar_urls": _lean(similar),
        "votes_of_pages_linked_alike": max(map(_lean, links), default=0),
        "votes_of_the_least_pages_linked_alike": min(map(_lean, links), default=0),
        "lacks_what_is_usual": _trust(groups.most_support) * min(len(lacking), 4) / 2,
        "has_what_is_rare": _trust(groups.most_support) * min(len(rare), 4) / 2,
        "only_other_groups_are_confirmed": _trust(groups.confirmed)
        * (not group.confirmed and not own.option.is_confirmed),
        "number_of_similar_urls": _trust(similar.pages),
        "share_of_similar_urls_with_its_slot": _trust(similar.pages) * share,
        "share_of_similar_urls_that_choose_it": _trust(similar.pages) * group.support / max(similar.pages, 1),
        "repeated_values_in_its_group": _trust(group.pages) * (1 - group.values / max(group.pages, 1)),
        "confirmed_itself": _trust(groups.most_support) * bool(own.option.is_confirmed),
        "slot_that_others_contradict": _trust(on_site.mentioned)
        * (on_site.confirmed * 3 < on_site.mentioned * 2)
        * (own.option.is_confirmed is None),
        "confirmed_in_its_group": min(group.confirmed, 2) / 2,
        "confirmed_in_its_slot": _trust(on_site.mentioned) * on_site.confirmed / max(on_site.mentioned, 1),
        "only_other_slots_are_confirmed": _trust(groups.confirmed)
        * (not on_site.confirmed and not own.option.is_confirmed),
        "a_stronger_slot_on_the_site": _trust(groups.most_support)
        * max(1 - on_site.support / min(max(groups.most_support, 1), _ESTABLISHED), 0),
    }


def reasons(question: str, weighed: Weighed, weights: Weights, *, against: bool = False) -> list[str]:
    """The features that weighed most for an option, or `against` it, in words."""
    own = dict.fromkeys(weighed.option.candidate.features.split(), 1.0) | dict(weighed.option.features)
    effects = {name: value * weights[question].get(name, 0) for name, value in own.items()}
    table = weights[f"{question}_group"]
    votes = (
        value * table.get(name, 0) for name, value in weighed.group_features.items() if name[:3] != "own"
    )
    effects["the votes of similar pages"] = sum(votes)
    effects.pop("prior", None)
    sign = -1 if against else 1
    ranked = sorted(
        (name for name in effects if sign * effects[name] > 0), key=lambda name: -sign * effects[name]
    )
    return [name.replace("_", " ") for name in ranked[:3]]


def _score(features: Mapping[str, float], table: Mapping[str, float]) -> float:
    return sum([table.get(name, 0) * value for name, value in features.items()])


def _with_probabilities(question: Question, weighed: list[Weighed]) -> list[Weighed]:
    odds = [(own.option.candidate.value, exp(min(own.score, _CERTAIN))) for own in weighed]
    total = sum(chance for _, chance in odds) + question.may_be_open or 1
    shares = (sum([chance for other, chance in odds if question.is_same(value, other)]) for value, _ in odds)
    return [own._replace(probability=share / total) for own, share in zip(weighed, shares, strict=True)]


def _open_probability(weighed: list[Weighed]) -> float:
    return 1 / (1 + sum(exp(min(own.score, _CERTAIN)) for own in weighed))


def _trust(pages: float) -> float:
    """From 0 for one page to nearly 1 for some dozens."""
    return max(pages - 1, 0) / (pages + 2)


def _lean(tally: Tally) -> float:
    """The log-odds of a group's votes, drawn to 0 for a small one."""
    return _trust(tally.pages) * log((tally.support + 0.5) / (tally.pages - tally.support + 0.5)) / 2
