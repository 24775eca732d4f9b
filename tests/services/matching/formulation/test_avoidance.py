"""What each stage does with a suspected conflict."""

import itertools

import numpy as np
import pytest

from peerage.client import BadInputError
from peerage.services.matching.formulation import avoidance
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from tests.support.folders import scores_csv
from tests.support.notices import told

PAIR = {"paper": "p0", "reviewer": "r0"}


@pytest.fixture
def stack(embedded):
    return embedded


@pytest.fixture
def suspected(upload):
    """r0 is best for p0, and has an address at the domain of its author."""
    upload(
        {
            "papers.csv": "id,authors\np0,ann@north.example\n",
            "reviewers.csv": "id,name,email\nr0,Ria Vale,ria@north.example\n"
            "r1,Tom Ash,tom@south.example\nr2,Eve Oak,eve@west.example\n",
            "scores.csv": scores_csv([[0.9, 0.5, 0.1]]),
            "conference.toml": "[matching]\nreviewers_per_paper = 1",
        }
    )


def panel(client, run):
    return {pair.reviewer for pair in client.pairs(run)}


def suspicions_in(run):
    return told(run).get("suspected_seats", [])


@pytest.mark.parametrize("seed", range(40))
def test_as_few_suspected_pairs_are_used_as_by_trying_every_assignment(seed):
    rng = np.random.default_rng(seed)
    scores = np.where(rng.random((5, 5)) < 0.15, FORBIDDEN, rng.normal(0, 10, (5, 5)))
    np.fill_diagonal(scores, 1)
    is_suspected = rng.random((5, 5)) < 0.6
    one = np.ones(5, int)

    def merit(rows, columns):
        return -is_suspected[rows, columns].sum(), scores[rows, columns].sum()

    merits = (merit(range(5), columns) for columns in itertools.permutations(range(5)))
    best = max(each for each in merits if np.isfinite(each[1]))
    problem = Problem(scores, one, 0 * one, one)
    solved = avoidance.with_fewest(problem, np.flatnonzero(is_suspected), Budget(10, 0, 0))
    assert merit(*problem.split(solved.solution.pairs)) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize(
    ("policy", "seats", "expected", "warnings"),
    [
        ("avoid", 1, {"r1"}, 0),
        ("avoid", 3, {"r0", "r1", "r2"}, 1),
        ("block", 1, {"r1"}, 0),
        ("block", 3, set(), 0),
        ("warn", 1, {"r0"}, 1),
    ],
)
def test_the_setting_says_whether_it_is_assigned(
    client, conference, suspected, policy, seats, expected, warnings
):
    client.configure(conference, {"conflicts": {"suspected": policy}})
    run = client.match(conference, reviewers_per_paper=seats).wait()
    assert (panel(client, run), len(suspicions_in(run))) == (expected, warnings)


def test_a_shortage_that_it_cannot_end_is_explained_with_it(client, conference, suspected):
    run = client.match(conference, reviewers_per_paper=4, allow_shortfall=True).wait()
    assert (panel(client, run), run.shortage.missing) == ({"r0", "r1", "r2"}, 1)


def test_nothing_suggests_it(client, conference, suspected, http):
    run = client.match(conference).wait()
    assert "r0" not in http.get(run.files["alternates.csv"]).text
    assert [each.reviewer for each in client.candidates(run, "p0")] == ["r2"]
    assert [each.reviewer for each in client.reviewers_for(conference, "p0")] == ["r1", "r2"]
    assert panel(client, client.elicit(conference).wait()) == {"r1", "r2"}
    declined = [{"paper": "p0", "reviewer": "r1"}]
    assert panel(client, client.refill(conference, declines=declined).wait()) == {"r2"}


def test_a_chair_may_swap_it_in_unless_it_is_blocked(client, conference, suspected):
    first = client.match(conference).wait()
    swap = {"paper": "p0", "remove": "r1", "add": "r0"}
    [warning] = suspicions_in(client.swap(conference, swap).wait())
    assert warning.startswith("Ria Vale (r0) on paper p0")
    assert "north.example" in warning
    client.configure(conference, {"conflicts": {"suspected": "block"}})
    client.restore(first)
    with pytest.raises(BadInputError, match="has a conflict"):
        client.swap(conference, swap).wait()


def test_it_can_be_cleared_and_confirmed(client, conference, suspected):
    def certainties():
        return [found.certainty for found in client.found_conflicts(conference, reviewer="r0")]

    assert certainties() == ["suspected"]
    assert client.save(conference, "cleared", [PAIR]).warnings == []
    assert certainties() == []
    assert panel(client, client.match(conference).wait()) == {"r0"}
    client.save(conference, "conflicts", [PAIR])
    assert certainties() == ["certain"]
    [warning] = client.save(conference, "cleared", [PAIR]).warnings
    assert "can be cleared: Ria Vale (r0) on paper p0" in warning


def test_suspected_duplicates_share_no_panel_until_they_are_split(client, conference, upload):
    run = upload(
        {
            "reviewers.csv": "id,name,email,institution\nr0,Ria Vale,a@a.example,North University\n"
            "r1,RIA VALE,b@b.example,North Univ.\nr2,Tom Ash,c@c.example,South College\n",
            "scores.csv": scores_csv([[0.9, 0.8, 0.1]]),
            "conference.toml": "[matching]\nreviewers_per_paper = 2",
        }
    )
    assert [item.people for item in run.notices[0].items] == [["r0", "r1"]]
    assert run.notices[0].code == "suspected_duplicates"
    assert panel(client, client.match(conference).wait()) == {"r0", "r2"}
    client.split(conference, "r1", dry_run=True)
    assert client.doubts(conference).duplicates == [["r0", "r1"]]
    client.split(conference, "r1")
    assert client.doubts(conference).duplicates == []
    assert panel(client, client.match(conference).wait()) == {"r0", "r1"}
    client.merge(conference, "r1", "A@a.example")
    assert panel(client, client.match(conference).wait()) == {"r0", "r2"}
