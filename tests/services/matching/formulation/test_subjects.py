import math

import numpy as np
import pytest

from peerage.services.matching.formulation.subjects import Relevance


def relevance(paper, reviewer):
    """The formula, for one pair."""
    total = 0
    for level, both, one, neither in [(2, 0.80, 0.16, 0.04), (1, 0.32, 0.05, 0.01)]:
        ours, theirs = ([tuple(a.split("->")[:level]) for a in side] for side in (paper, reviewer))
        if ours and theirs:
            shared = len({*ours[1:]} & {*theirs[1:]})
            total += both * (ours[0] == theirs[0])
            total += one * ((ours[0] in theirs[1:]) + (theirs[0] in ours[1:]))
            total += neither * (2 / (1 + math.exp(-shared)) - 1)
    return total / 1.59


@pytest.mark.parametrize("areas", [12, 900])
def test_relevance_follows_the_formula_for_few_areas_and_for_many(areas):
    rng = np.random.default_rng(areas)
    names = [f"field {area % 5}->area {area}" for area in range(areas)]
    papers, reviewers = (
        [rng.choice(names, rng.integers(12), replace=False).tolist() for _ in range(200)]
        for _ in range(2)
    )
    expected = [[relevance(paper, reviewer) for reviewer in reviewers] for paper in papers[5:40]]
    found = Relevance(papers, reviewers).rows(slice(5, 40))
    assert found == pytest.approx(np.array(expected), abs=1e-6)
