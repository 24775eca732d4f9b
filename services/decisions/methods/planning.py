"""Spends a budget of further reviews where they prevent the most wrong decisions.

A paper's chance of acceptance implies that it is z posterior standard deviations from the
threshold. After n more reviews, the decision is wrong if the truth and the estimate are on opposite
sides of the threshold. That has probability 2·T(z, √(noise / (n · variance))), where T is Owen's
function. A price for each review is raised, by bisection, until the papers' choices fit the budget.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from peerage.shared.numerics.arrays import Floats, Ints

MOST_REVIEWS = 8  # of one paper, in all

_LEAST_USE = 1e-4  # A review must prevent at least this many wrong decisions, on average.


class Plan(NamedTuple):
    extra: Ints  # (papers,)
    wrong_now: float  # the expected number of wrong decisions, once the owed reviews are in
    wrong_after: float


def plan(
    chances: Floats, variances: Floats, noise: float, most: Ints, budget: int, owed: Ints
) -> Plan:
    """Returns how many further reviews each paper gets: up to its `most`, and `budget` in all.

    `variances` are the papers' posterior variances. `noise` is the variance of one review by a
    reviewer of unknown bias. The `owed` reviews come anyway, so they cost nothing of the budget.
    """
    counts = np.arange(MOST_REVIEWS + 1)
    information = variances[:, None] * (owed[:, None] + counts) / max(noise, 1e-300)
    slopes = 1 / np.sqrt(np.maximum(information, 1e-300))
    errors = 2 * special.owens_t(special.ndtri(chances.clip(1e-9, 1 - 1e-9))[:, None], slopes)
    options = np.where(counts <= most[:, None].clip(0), errors, np.inf)

    def at(price: float) -> Ints:
        return np.asarray(np.argmin(options + price * counts, axis=1))

    cheap, dear = _LEAST_USE, 1.0
    for _ in range(40):
        middle = (cheap + dear) / 2
        cheap, dear = (middle, dear) if at(middle).sum() > budget else (cheap, middle)
    # Identical papers all want more reviews at the same price, so they share the remaining budget.
    extra, wish = at(dear), at(cheap) - at(dear)
    extra += (budget - extra.sum() - (wish.cumsum() - wish)).clip(0, wish)
    after = errors[np.arange(len(extra)), extra]
    return Plan(extra, float(errors[:, 0].sum()), float(after.sum()))
