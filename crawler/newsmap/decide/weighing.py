"""How every question is decided: each option's own features are weighed, and then the votes of its groups."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files
from math import exp, log
from operator import eq

from newsmap.decide.case import Answer, Case, Question
from newsmap.evidence.page import FIXED
from newsmap.site_model.groups import NO_GROUPS, NO_VOTES, Groups, Option, Tally, Weighed

Weights = Mapping[str, Mapping[str, float]]
"""By table and feature. Each question has a table for one page, and one for its groups."""

_CERTAIN = 30.0
_USUAL = 0.85
_ESTABLISHED = 15  # A slot with so much support is a kind of its own, however large the others are.


@cache
def shipped_weights() -> Weights:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def weigh_alone(question: Question, options: Sequence[Option], weights: Weights) -> list[Weighed]:
    """The options as the page's own evidence weighs them. Beside a fixed one, only those that agree stay."""
    scored = [Weighed(option, _score(option.features, weights[question.name])) for option in options]
    if not options or not (fixed := options[0].candidate).has(FIXED):
        return _weighed(question, scored)
    same = (own for own in scored[1:] if (question.is_same or eq)(own.option.candidate.value, fixed.value))
    first = Weighed(options[0], _CERTAIN, 1) if fixed.value else Weighed(options[0], -_CERTAIN)
    return [first, *(own._replace(probability=1) for own in same)]


def answer(question: Question, case: Case, alone: Sequence[Weighed], weights: Weights) -> Answer:
    groups, table = case.site.groups.get(question.name, NO_GROUPS), weights[f"{question.name}_group"]
    if groups.by_slot and not any(own.option.candidate.has(FIXED) for own in alone[:1]):
        votes = ((own, group_features(groups, case.pattern, own)) for own in alone)
        scored = [Weighed(own.option, own.score + _score(more, table), 0, more) for own, more in votes]
        alone = _weighed(question, scored)
    ranked = sorted(alone, key=lambda own: (-round(own.probability, 6), -own.score))
    chance_of_none = 1 / (1 + sum(map(_odds, (own.score for own in ranked)))) * question.may_be_open
    is_open = not ranked or ranked[0].probability < chance_of_none
    return Answer(ranked, None if is_open else ranked[0].option.candidate, chance_of_none)


def group_features(groups: Groups, pattern: str, own: Weighed) -> dict[str, float]:
    """What the other pages say of an option. Each feature grows with their number, and is 0 without them."""
    slot, is_confirmed = own.option.candidate.slot, own.option.is_confirmed
    group, on_site = groups.by_group.get(pattern, {}).get(slot, NO_VOTES), groups.by_slot.get(slot, NO_VOTES)
    features = _of_votes(group, groups.by_pattern.get(pattern, NO_VOTES), on_site, groups.whole, is_confirmed)
    return (_of_traits(groups, pattern, own.option.traits) if own.option.traits else {}) | {
        **features,
        "own_evidence_in_a_group": features["size_of_its_group"] * own.score,
        "own_evidence_among_similar_urls": features["number_of_similar_urls"] * own.score,
    }


@lru_cache(maxsize=1024)
def _of_votes(
    group: Tally, similar: Tally, on_site: Tally, whole: Tally, is_confirmed: bool | None
) -> Mapping[str, float]:
    share, variety = max(group.pages, 1) / max(similar.pages, 1), group.values / max(group.pages, 1)
    unconfirmed = _trust(whole.confirmed) * (not is_confirmed)
    is_contradicted = on_site.confirmed * 3 < on_site.mentioned * 2 and is_confirmed is None
    weakness = max(1 - on_site.support / min(max(whole.support, 1), _ESTABLISHED), 0)
    return {
        "size_of_its_group": _trust(group.pages),
        "number_of_similar_urls": _trust(similar.pages),
        "votes_of_its_group": _lean(group),
        "votes_for_its_slot_on_the_site": _lean(on_site),
        "votes_of_similar_urls": _trust(similar.pages) * min(2 * similar.support / max(similar.pages, 1), 1),
        "share_of_similar_urls_with_its_slot": _trust(similar.pages) * share,
        "different_days_in_its_group": _trust(group.days / 2) * variety,
        "steady_and_varied": _trust(group.days / 2) * share**2,
        "repeated_values_in_its_group": _trust(group.pages) * (1 - variety),
        "confirmed_itself": _trust(whole.support) * bool(is_confirmed),
        "only_other_groups_are_confirmed": unconfirmed * (not group.confirmed),
        "only_other_slots_are_confirmed": unconfirmed * (not on_site.confirmed),
        "slot_that_others_contradict": _trust(on_site.mentioned) * is_contradicted,
        "a_stronger_slot_on_the_site": _trust(whole.support) * weakness,
    }


def _of_traits(groups: Groups, pattern: str, own: frozenset[str]) -> dict[str, float]:
    """How a page differs from the stories with its URL pattern, or from those of the site."""
    shares, trust = groups.traits.get(pattern) or groups.traits.get("", {}), _trust(groups.whole.support)
    lacking = [trait for trait, share in shares.items() if share > _USUAL and trait not in own]
    rare = {trait for trait in own if shares.get(trait, 0) < 1 - _USUAL}
    is_in_a_menu = "named_on_every_page" in own or "in_a_menu_by_its_headline" in own
    return {
        "lacks_what_is_usual": trust * min(len(lacking), 4) / 2,
        "has_what_is_rare": trust * min(len(rare), 4) / 2,
        "unusually_in_a_menu": trust * ("in_a_menu" in rare),
        "in_the_main_menu": trust * ("beside_the_home_link" in rare and is_in_a_menu),
    }


def reasons(question: str, weighed: Weighed, *, against: bool = False) -> list[str]:
    """The features that weighed most for an option, or `against` it, in words."""
    sign, weights = -1 if against else 1, shipped_weights()
    table = weights[question]
    effects = {name: sign * value * table.get(name, 0) for name, value in weighed.option.features.items()}
    votes = {name: value for name, value in weighed.group_features.items() if not name.startswith("own_")}
    effects |= {"the votes of similar pages": sign * _score(votes, weights[f"{question}_group"]), "prior": 0}
    ranked = sorted(effects, key=effects.__getitem__, reverse=True)
    return [name.replace("_", " ") for name in ranked[:3] if effects[name] > 0]


def _score(features: Mapping[str, float], table: Mapping[str, float]) -> float:
    return sum([table.get(name, 0) * value for name, value in features.items()])


def _weighed(question: Question, scored: list[Weighed]) -> list[Weighed]:
    odds: defaultdict[str, float] = defaultdict(float)
    for option, score, _, _ in scored:
        odds[option.candidate.value] += _odds(score)
    total = sum(odds.values()) + question.may_be_open or 1
    if is_same := question.is_same:  # Each value joins the strongest that gives the same answer.
        joins = {value: max(filter(partial(is_same, value), odds), key=odds.__getitem__) for value in odds}
        odds |= {value: sum([odds[own] for own in odds if joins[own] == joins[value]]) for value in odds}
    return [Weighed(own, score, odds[own.candidate.value] / total, more) for own, score, _, more in scored]


def _odds(score: float) -> float:
    return exp(min(score, _CERTAIN))


def _trust(pages: float) -> float:
    """From 0 for one page to nearly 1 for some dozens."""
    return max(pages - 1, 0) / (pages + 2)


def _lean(tally: Tally) -> float:
    """The log-odds of a group's votes, drawn to 0 for a small one."""
    return _trust(tally.pages) * log((tally.support + 0.5) / (tally.pages - tally.support + 0.5)) / 2
