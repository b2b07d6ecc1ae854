"""Naming features, so that a model can weigh them and a person can read them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import compress


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def present(*names: str, **facts: object) -> list[str]:
    """`names`, and those of the `facts` that hold."""
    return [*names, *compress(facts, facts.values())]


def size(name: str, count: float, steps: Sequence[int]) -> str:
    """A feature such as `3_to_8_words`, for the steps between which `count` lies."""
    place = bisect_right(steps, count)
    if place == len(steps):
        return f"{steps[-1]}_or_more_{name}"
    low, high = steps[place - 1] if place else 0, steps[place] - 1
    return f"{low}_{name}" if low == high else f"{low}_to_{high}_{name}"
