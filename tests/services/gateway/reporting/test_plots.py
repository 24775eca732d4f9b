from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from peerage.services.gateway.reporting import plots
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
    ticks = plots.chances([(33.7, 0.441), (80, 0.933)], 50).up.ticks
    assert [label for _, label in ticks] == ["0", "0.2", "0.4", "0.6", "0.8", "1"]
