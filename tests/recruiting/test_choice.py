"""The choice of prospects, the open seats and the sharing of loads, as functions over arrays."""

import numpy as np
import pytest

from peerage.services.matching.solvers import recruits, sharing
from tests.recruiting import oracle


def choose(scores, demand, loads, members, count):
    parts = scores[:, :members], scores[:, members:], demand, loads[:members], loads[members:]
    return recruits.choose(*parts, count)


@pytest.mark.parametrize("seed", range(6))
def test_the_choice_gains_what_exact_greedy_choice_does(seed):
    problem = (*oracle.instance(seed), 8)
    choices = choose(*problem, 4)
    gain = oracle.gain(*problem, [each.prospect for each in choices])
    assert gain >= 0.9999 * oracle.gain(*problem, oracle.greedy(*problem, 4))
    assert sum(each.gain for each in choices) == pytest.approx(gain, abs=1e-3)
    scores, _, loads, _ = problem
    for prospect, _, papers in choices:
        assert len(papers) <= loads[8 + prospect]
        assert np.isfinite(scores[papers, 8 + prospect]).all()


@pytest.mark.parametrize("seed", range(3))
def test_choosing_by_prices_alone_gains_nearly_as_much(seed, monkeypatch):
    problem = (*oracle.instance(seed, 100, 60, 40), 60)
    exact = oracle.gain(*problem, [each.prospect for each in choose(*problem, 12)])
    monkeypatch.setattr(recruits, "_WORK", 0)
    choices = choose(*problem, 12)
    gain = oracle.gain(*problem, [each.prospect for each in choices])
    assert gain >= 0.97 * exact
    assert sum(each.gain for each in choices) == pytest.approx(gain, abs=1e-3)


def test_a_second_expert_on_one_paper_loses_to_a_fair_one_on_another():
    scores = np.array([[0.9, 0.89, 0.1, -np.inf], [0.1, 0.1, 0.5, -np.inf]])
    choices = choose(scores, np.array([1, 1]), np.ones(4, int), 0, 9)
    assert [each.prospect for each in choices] == [0, 2, 1]  # The last may review nothing.
    assert [each.gain for each in choices] == pytest.approx([0.9, 0.5, 0])


def test_an_expert_whom_every_paper_wants_covers_only_their_load():
    scores = np.array([[0.9, 0.1], [0.8, 0.1], [0.7, 0.6]])
    assert recruits.open_seats(scores, np.ones(3, int), np.array([1, 5]), 0.5).tolist() == [0, 1, 0]


def test_a_shared_load_leaves_each_need_the_same_share_short():
    links = [(0, 0), (0, 1), (1, 2)]
    assert sharing.unmet([100, 300, 10, 7], [200, 50], links).tolist() == [50, 150, 0, 7]
