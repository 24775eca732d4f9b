"""Who is accepted."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from peerage.shared.matrix import Bools, Floats, Ints

_DECIMALS = 9  # Indexes that differ by less are equal but for rounding.


def places(rate: float, papers: int) -> int:
    """In decimal arithmetic: in binary, 0.29 of 100 is just under 29."""
    return math.floor(Decimal(str(rate)) * papers)


@dataclass(frozen=True)
class Ranking:
    order: Ints  # papers, from the best
    accepted: Bools
    tied: Bools  # with a paper on the other side of the threshold


def rank(index: Floats, tie_breakers: list[Floats], cap: int) -> Ranking:
    """By the index, then by each tie-breaker, then by position. NaN comes last."""
    keys = [np.nan_to_num(key.round(_DECIMALS), nan=-np.inf) for key in (index, *tie_breakers)]
    order = np.lexsort([-key for key in reversed(keys)])
    accepted = np.zeros(len(index), bool)
    accepted[order[:cap]] = True
    at_threshold = keys[0] == keys[0][accepted].min(initial=np.inf)
    return Ranking(order, accepted, at_threshold & (at_threshold & ~accepted).any())
