from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerage.services.gateway.reporting import plots
from peerage.shared.api.decisions import Pool
from peerage.shared.results.runs import histogram

NUMBERS = st.lists(st.floats(-1e6, 1e6).map(lambda value: round(value, 4)), max_size=20)


@given(NUMBERS)
def test_an_axis_holds_its_values_between_a_few_round_ticks(values):
    axis = plots.Axis.around("Score", values)
    assert all(-1e-6 <= axis.place(value) <= 1 + 1e-6 for value in values)
    labels = [Decimal(label.replace(",", "")) for _, label in axis.ticks]
    step = (labels[1] - labels[0]).normalize()
    assert step.as_tuple().digits in ((1,), (2,), (5,))
    assert all(label % step == 0 for label in labels)
    assert 2 <= len(set(labels)) == len(labels) <= 8


@given(NUMBERS)
def test_a_histograms_bars_stay_within_the_plot(values):
    for bar in plots.histogram(histogram(values), "Score", "Papers").bars:
        assert -1e-6 <= bar.x <= bar.x + bar.width <= 1.011
        assert 0 <= bar.height <= 1


def test_a_probability_runs_from_0_to_1_whatever_the_points():
    ticks = plots.chances([plots.Point(33.7, 0.441), plots.Point(80, 0.933)], 50).up.ticks
    assert [label for _, label in ticks] == ["0", "0.2", "0.4", "0.6", "0.8", "1"]


def ranked(count, cut_offs):
    """Returns the points of papers whose indexes fall evenly, and whose tracks are A and B."""
    papers = [
        SimpleNamespace(
            paper=str(n), track="AB"[n % 2], score_index=100 * (1 - n / count), accept_probability=0
        )
        for n in range(count)
    ]
    pools = [Pool(track=name, papers=0, places=0, threshold=at) for name, at in cut_offs.items()]
    return plots.points_of_papers(papers, SimpleNamespace(pools=pools, threshold=None))


@pytest.mark.parametrize(
    ("cut_offs", "of_a", "of_b"),
    [({None: 70}, 70, 70), ({"a": 20, None: 80}, 20, 80), ({None: None}, 100, 100)],
)
def test_thinning_out_keeps_the_papers_around_their_tracks_cut_off(cut_offs, of_a, of_b):
    points = ranked(5526, cut_offs)
    plot = plots.chances(points, None)

    def within(reach):
        return {p for p in points if abs(p.x - (of_a, of_b)[int(p.paper) % 2]) < reach}

    assert within(5) <= set(plot.drawn_points)
    assert within(1.5) <= set(plot.listed_points)
    assert (len(plot.drawn_points) <= 1200, len(plot.listed_points)) == (True, 200)
    assert {int(p.x / 10) for p in plot.drawn_points} >= set(range(10))


def test_thinning_out_keeps_the_reviews_of_the_papers_around_the_cut_off():
    papers = ranked(5526, {None: 70})
    reviews = [plots.Point(5, 4, str(n), name) for n in range(5526) for name in "xyz"]
    plot = plots.against_equality(plots.in_order_of(reviews, papers), "Given", "Calibrated")
    near = {(p.paper, name) for p in papers if abs(p.x - 70) < 1.5 for name in "xyz"}
    assert near <= {(p.paper, p.reviewer) for p in plot.drawn_points}


@pytest.mark.parametrize("count", [0, 1, 600, 1200])
def test_up_to_1200_points_are_all_drawn(count):
    points = ranked(count, {None: 50})
    assert plots.chances(points, 50).drawn_points == points
