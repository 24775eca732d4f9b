"""What counts as far from a topic, as a newcomer, and as a good fit."""

import numpy as np
import pytest

from peerage.shared.domain.concerns import FitScale, close_enough, newcomers_among
from peerage.shared.domain.people import Member


def member(name, *groups, role="reviewer"):
    blank = dict.fromkeys(Member._fields[:16], "")
    return Member(**blank | {"id": name, "role": role, "groups": list(groups)})


def far(best):
    bar = close_enough(best)
    return [score for score in best if bar is not None and score < bar]


@pytest.mark.parametrize("scale", [1, 100, 1e-4])
def test_an_outlying_panel_is_far_on_any_scale(scale):
    best = [scale * score for score in (0.8, 0.82, 0.85, 0.9, 0.78, 0.83, 0.55)]
    assert far(best) == [scale * 0.55]


@pytest.mark.parametrize(
    ("best", "expected"),
    [
        ([0.9, 0.1], [0.1]),
        ([0.9, 0.9, 0.1, 0.05, 0.8], [0.1, 0.05]),
        ([0.9] * 20 + [0.85], []),  # A slight difference is none, however alike the others are.
        ([0.3] * 10, []),
        ([0.0] * 10, []),
        ([0.1], []),
    ],
)
def test_few_panels_are_compared_too(best, expected):
    assert far(best) == expected


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential", "lognormal"])
def test_at_most_a_tenth_of_many_panels_are_far(draw):
    best = getattr(np.random.default_rng(0), draw)(size=1000) + (5 if draw == "normal" else 0)
    assert len(far(best.tolist())) <= 100


def test_a_newcomer_is_in_such_a_group_or_has_a_small_archive_where_most_are_large():
    committee = [
        *(member("a", "First-Timer"), member("b"), member("c", "senior"), member("d", "newsroom")),
        *(member(name) for name in "efg"),
        member("chair", role="area_chair"),
    ]
    sizes = {"a": 30, "b": 2, "c": 1, **dict.fromkeys("defg", 12)}
    assert newcomers_among(committee, sizes) == {"a", "b"}
    assert newcomers_among(committee, dict.fromkeys("abcdefg", 2)) == {"a"}
    assert newcomers_among(committee, {}) == {"a"}


def test_a_fit_is_worded_by_the_median_panel():
    scale = FitScale.of([0.2, 0.4, None, 0.9])
    words = [scale.word(fit) for fit in (0.5, 0.4, 0.3, 0.2, None)]
    assert words == ["strong", "good", "fair", "weak", ""]
    assert FitScale.of([0, 0]).word(0) == ""
