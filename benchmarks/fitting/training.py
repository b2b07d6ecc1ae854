"""Fitting the tables one after the other, each to the answers that the earlier ones give."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.fitting.examples import Label
from benchmarks.fitting.regression import Choice, Row, fit
from benchmarks.fitting.views import View
from newsmap.decide.case import Question
from newsmap.decide.learning import QUESTIONS, hold_vote
from newsmap.decide.weighing import Weights, answer, group_features
from newsmap.site_model.groups import Option

PRIORS = tomllib.loads(Path(__file__).with_name("priors.toml").read_text())
PENALTY = 0.1
_MOST = 40  # Choices of one kind from one view. More say the same again.


def train(views: Sequence[View]) -> Weights:
    weights: dict[str, dict[str, float]] = {}
    for question in QUESTIONS:
        name, choices = question.name, []
        for view in views:
            for number, right, weight in _labelled(question, view):
                options = question.options(view.cases[number])
                rows = list(map(Row, (option.features for option in options), right))
                choices.append(_choice(question, rows, weight))
        weights[name] = fit(choices, PENALTY, PRIORS[name])

        votes, choices = [hold_vote(question, view.cases, weights) for view in views], []
        for view, alone in zip(views, votes, strict=True):
            for number, right, weight in _labelled(question, view) if len(view.cases) > 1 else ():
                case = view.cases[number]
                rows = [
                    Row(group_features(case.site.groups[name], case.pattern, own), is_right, own.score)
                    for own, is_right in zip(alone[number], right, strict=True)
                ]
                choices.append(_choice(question, rows, weight))
        weights[f"{name}_group"] = fit(choices, PENALTY, PRIORS[f"{name}_group"])

        for view, alone in zip(views, votes, strict=True):
            for case, own in zip(view.cases, alone, strict=True):
                case.answers[name] = answer(question, case, own, weights)
    return weights


def _choice(question: Question, rows: list[Row], weight: float) -> Choice:
    none = [Row({}, not any(row.is_right for row in rows))] * question.may_be_open
    return Choice(rows + none, weight)


def _labelled(question: Question, view: View) -> Iterator[tuple[int, list[bool], float]]:
    """The number of each page that can teach something, which of its options are right, and its weight."""
    found, counts = [], Counter[bool | None]()
    for number, (case, label) in enumerate(zip(view.cases, view.labels, strict=True)):
        truth = {
            "headline": label.headlines,
            "date": label.days,
            "image": label.images,
            "story": label.is_story,
        }
        is_enough = question.name != "story" and counts[label.is_story] >= _MOST
        if truth[question.name] is not None and not is_enough:
            right = right_options(question, question.options(case), label)
            if any(right) or (right and question.may_be_open):
                found.append((number, right, label.is_story))
                counts[label.is_story] += 1
    for number, right, kind in found:
        yield number, right, view.weight / counts[kind] ** 0.7


def right_options(question: Question, options: list[Option], label: Label) -> list[bool]:
    """A headline that readers see beats the same one in metadata, and a time of day must be the right one."""
    found = [option.candidate for option in options]
    if question.name == "headline":
        ranks = [
            (
                label.has_headline(text.value),
                text.is_shown,
                " aside" not in text.slot,
                not text.has("no_heading"),
            )
            for text in found
        ]
        return [rank[0] and rank == max(ranks) for rank in ranks]
    if question.name == "date":
        is_timed = any(label.has_minute(date.value) for date in found)
        return [
            label.has_minute(date.value) if is_timed and "T" in date.value else label.has_day(date.value)
            for date in found
        ]
    if question.name == "image":
        return [label.has_image(image.value) for image in found]
    return [bool(label.is_story)]
