"""Panels, swaps and trials tell an organizer nothing of a hidden paper, and leave it alone."""

import pytest

from peerage.client import ApiError
from tests.services.gateway.http.screening.conftest import OWN
from tests.support.folders import imported, scores_csv

FOLDER = {
    "papers.csv": f"id,authors\np0,\n{OWN},deputy@one.example\n",
    "reviewers.csv": "id,institution\nr0,Yew University\nr1,Yew University\nr2,\nr3,\n",
    "scores.csv": scores_csv([[0.9, 0.8, 0.7, 0.1], [0.1, 0.7, 0.8, 0.9]]).replace("p1", OWN),
    "conference.toml": "[matching]\nreviewers_per_paper = 2\nmax_load = 1\n",
}


@pytest.fixture
def assigned(people):
    operator, deputy, _ = people
    conference = operator.create_conference("Synthetic").id
    imported(operator, conference, FOLDER)
    return operator, deputy, operator.match(conference).wait()


def test_no_suggested_swap_takes_a_reviewer_from_the_hidden_paper(assigned):
    operator, deputy, run = assigned
    assert next(operator.panels(run)).best_swap.swaps[1].paper == OWN
    [panel] = deputy.panels(run)
    assert (panel.paper, len(panel.concerns), panel.best_swap) == ("p0", 1, None)


def test_a_deputy_adopts_only_their_own_trial_which_keeps_the_hidden_panel(assigned):
    operator, deputy, run = assigned
    for changes in ({}, {"distinct": ["institution"]}):  # Whether it moves that panel or not.
        with pytest.raises(ApiError, match="another organizer has to do it"):
            deputy.adopt(operator.trial(run.conference, **changes).wait())
    own = deputy.trial(run.conference, distinct=["institution"], max_load=2).wait()
    assert (own.pairs, {pair.paper for pair in deputy.pairs(own)}) == (2, {"p0"})
    adopted = deputy.adopt(own).wait()
    assert {change.paper for change in operator.compare(run, adopted).changes} == {"p0"}
