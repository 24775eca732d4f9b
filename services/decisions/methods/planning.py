"""Spending a budget of further reviews where they prevent most wrong decisions.

A paper's chance of acceptance puts it z spreads of its posterior from the threshold. After n more
reviews, the decision is wrong if truth and estimate fall on different sides of that, and the chance
of this is Owen's 2·T(z, √(noise / (n · variance))). A price on each review is raised until what the
papers then choose fits the budget.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from peerage.shared.numerics.arrays import Floats, Ints

MOST_REVIEWS = 8  # of one paper, in all

_LEAST_USE = 1e-4  # of a wrong decision, that a review must prevent


class Plan(NamedTuple):
    extra: Ints  # (papers,)
    wrong_now: float  # the expected number of wrong decisions
    wrong_after: float


def plan(chances: Floats, variances: Floats, noise: float, most: Ints, budget: int) -> Plan:
    """Returns each paper's further reviews: up to its `most`, and up to the budget in all.

    `variances` are of each paper's posterior, and `noise` is that of one review by a stranger.
    """
    counts = np.arange(MOST_REVIEWS + 1)
    information = np.outer(variances, counts) / max(noise, 1e-300)
    slopes = 1 / np.sqrt(np.maximum(information, 1e-300))
    errors = 2 * special.owens_t(special.ndtri(chances.clip(1e-9, 1 - 1e-9))[:, None], slopes)
    options = np.where(counts <= most[:, None].clip(0), errors, np.inf)

    def at(price: float) -> Ints:
        return np.asarray(np.argmin(options + price * counts, axis=1))

    cheap, dear = _LEAST_USE, 1.0
    for _ in range(40):
        middle = (cheap + dear) / 2
        cheap, dear = (middle, dear) if at(middle).sum() > budget else (cheap, middle)
    # Papers that are alike want more at the very same price, so the rest is shared out among them.
    extra, wish = at(dear), at(cheap) - at(dear)
    extra += (budget - extra.sum() - (wish.cumsum() - wish)).clip(0, wish)
    after = errors[np.arange(len(extra)), extra]
    return Plan(extra, float(errors[:, 0].sum()), float(after.sum()))
