"""Panels, swaps and trials tell an organizer nothing of a hidden paper, and leave it alone."""

import pytest

from peerage.client import ApiError, BadInputError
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


def test_nothing_about_a_swap_tells_who_reviews_the_hidden_paper(people):
    operator, deputy, browsers = people

    def answers(its_reviewer):
        conference = operator.create_conference("Synthetic").id
        files = {
            "papers.csv": f"id,authors\np0,\np1,\np2,\n{OWN},deputy@one.example\n",
            "reviewers.csv": "id\nr0\nr1\nr2\nr3\n",
            "bids.csv": "paper,reviewer,bid\np0,r1,eager\np0,r2,willing\n",
            "proposed.csv": f"paper,reviewer\np0,r0\np1,r1\np2,r2\n{OWN},{its_reviewer}\n",
            "conference.toml": "[matching]\nreviewers_per_paper = 1\nmax_load = 2\n",
        }
        imported(operator, conference, files)
        run = operator.match(conference).wait()
        listed = [
            (c.reviewer, c.load, c.breaks) for c in deputy.candidates(run, "p0", replacing="r0")
        ]
        swaps = [{"paper": "p0", "remove": "r0", "add": name} for name in ("r1", "r2", "r3")]
        verdicts = [deputy.check_swaps(conference, swap) for swap in swaps]
        for swap in swaps[:2]:
            with pytest.raises(BadInputError, match="Another organizer has to make this swap"):
                deputy.swap(conference, swap).wait()
            url = f"/conferences/{conference}/papers/p0?replacing=r0&candidate={swap['add']}"
            assert "is nearly full" in browsers["deputy"].get(url).text
        allowed = [operator.check_swaps(conference, swap).allowed for swap in swaps]
        assert allowed == [swap["add"] != its_reviewer for swap in swaps]
        progress = deputy.progress(conference)
        assert {name for owed in progress.owed for name in owed.emergency_reviewers} == {"r3"}
        deputy.swap(conference, swaps[2]).wait()
        return listed, verdicts

    listed, verdicts = answers("r1")
    assert answers("r2") == (listed, verdicts)
    assert listed == [("r3", 0, []), ("r1", 1, ["last_place"]), ("r2", 1, ["last_place"])]
    assert [verdict.allowed for verdict in verdicts] == [False, False, True]


def test_the_swaps_that_a_run_undoes_leave_out_the_hidden_paper(assigned):
    operator, deputy, run = assigned
    swapped = operator.swap(run.conference, *next(operator.panels(run)).best_swap.swaps).wait()
    for client, papers in ((operator, {"p0", OWN}), (deputy, {"p0"})):
        assert {change.paper for change in client.compare(swapped, run).swaps_undone} == papers
