import numpy as np
import pytest

from peerage.services.scoring.models import scaling
from peerage.services.scoring.models.scaling import Scale


def scaled(outputs):
    outputs = np.array([outputs], np.float32)
    return Scale.of(outputs)._replace(average=scaling.mean(outputs)).apply(outputs)[0]


def test_a_few_very_poor_pairs_do_not_push_all_the_others_near_1():
    scores = scaled([-40, -20, *[4] * 14, 8, 10, 12, np.nan, 14])
    assert scores[:2] == pytest.approx([0, 0.25 * 20 / 42])  # The average is 2.
    assert scores[-5:-2] == pytest.approx([0.625, 0.75, 0.875])
    assert np.isnan(scores[-2])
    assert scores[-1] == 1


def test_a_low_average_stays_where_it_is():
    assert scaled([2, 2, 2, 2, 2, 3, 12]) == pytest.approx([0, 0, 0, 0, 0, 0.1, 1])


def test_late_scores_above_all_earlier_ones_keep_their_order():
    scale = Scale(-10, 2, average=0, has_room=True)
    outputs = np.array([[0, 1, 1.9, 1.95, 2, 3, 5, np.nan]], np.float32)
    late = scale.apply(outputs.copy())[0]
    assert late[[0, 1, 4]] == pytest.approx([0.25, 0.625, 0.99])
    assert (np.diff([*late[:-1], 1]) > 0).all()
    one_by_one = [scale.apply(np.array([[output]]))[0, 0] for output in outputs[0]]
    np.testing.assert_array_equal(one_by_one, late)
