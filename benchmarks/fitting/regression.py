"""A conditional logit: the weights under which the right options of many choices are likeliest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

_WRONG_LABELS = 0.002


class Row(NamedTuple):
    """One option."""

    features: Mapping[str, float]
    is_right: bool
    offset: float = 0


class Choice(NamedTuple):
    rows: list[Row]
    weight: float


def _prior(known: float | list[float] | None) -> tuple[float, tuple[float | None, float | None]]:
    """The weight to start from, and its bounds."""
    if isinstance(known, list):
        return min(max(0, known[0]), known[1]), (known[0], known[1])
    return known or 0, (None, None) if not known else (known / 2, None) if known > 0 else (None, known / 2)


def fit(
    choices: Sequence[Choice], penalty: float, priors: Mapping[str, float | list[float]]
) -> dict[str, float]:
    """`penalty` draws each weight to its prior, or to 0. `priors.toml` says what they mean."""
    rows = [row for choice in choices for row in choice.rows]
    names = sorted({name for row in rows for name in row.features} | priors.keys())
    columns = {name: column for column, name in enumerate(names)}
    ends = np.cumsum([0, *(len(row.features) for row in rows)])
    values = [float(value) for row in rows for value in row.features.values()]
    matrix = sparse.csr_array(
        (values, [columns[name] for row in rows for name in row.features], ends), (len(rows), len(names))
    )
    sizes = [len(choice.rows) for choice in choices]
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(choices)), sizes)
    is_right, offsets = np.array([row.is_right for row in rows]), np.array([row.offset for row in rows])
    shares, transposed = np.array([choice.weight for choice in choices]), matrix.T.tocsr()

    means, limits = zip(*(_prior(priors.get(name)) for name in names), strict=True)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights + offsets
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owners]) + 1e-30
        total, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        # Some labels are wrong, so no single choice may cost without bound.
        chance = right / total
        slope = shares * chance / (chance + _WRONG_LABELS)
        errors = odds * (1 / total[owners] - is_right / right[owners]) * slope[owners]
        value = -shares @ np.log(chance + _WRONG_LABELS) + penalty * np.sum((weights - means) ** 2) / 2
        return value, transposed @ errors + penalty * (weights - means)

    best = optimize.minimize(
        loss, means, jac=True, method="L-BFGS-B", bounds=limits, options={"maxiter": 400}
    )
    return {
        name: rounded
        for name, weight in zip(names, best.x, strict=True)
        if (rounded := round(float(weight), 2))
    }
