from collections import Counter

import numpy as np
import pytest

from peerage.services.matching.solvers import hierarchy
from peerage.services.matching.solvers.budget import Budget
from tests.services.matching.solvers.hierarchies import instance, optimum


@pytest.mark.parametrize(("conflicts", "spare"), [(0.05, 1), (0.15, 1), (0.25, 0)])
def test_it_fills_every_seat_whenever_the_milp_does_and_comes_near_its_total(conflicts, spare):
    gaps = []
    for seed in range(40):
        problem = instance(seed, chairs=6, seniors=3, conflicts=conflicts, spare=spare)
        chosen, best = hierarchy.choose(problem, Budget()), optimum(problem)
        assert (chosen.missing > 0) == (best is None), seed
        if best is None:
            assert chosen.is_proven, seed
            continue
        papers, chairs = np.divmod(chosen.pairs, 6)
        assert papers.tolist() == list(range(12))
        assert max(Counter(chairs).values()) <= 2 + spare
        assert max(Counter(chosen.senior_of).values()) <= 2 + spare
        own = (
            problem.chairs.scores[papers, chairs] + problem.scores[papers, chosen.senior_of[chairs]]
        )
        assert own.sum() == pytest.approx(chosen.total)
        assert own.sum() <= best + 1e-6
        gaps.append(1 - own.sum() / best)
    assert len(gaps) >= 10
    assert np.mean(gaps) < 0.03
