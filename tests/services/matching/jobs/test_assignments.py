from collections import Counter

import pytest

from tests.support.folders import scores_csv
from tests.support.notices import told


@pytest.fixture
def match(client, conference, upload):
    def match(files, **settings):
        upload(files)
        run = client.match(conference, **{"reviewers_per_paper": 1} | settings).wait()
        return run, sorted((pair.paper, pair.reviewer) for pair in client.pairs(run))

    return match


def test_a_conflict_is_never_assigned_even_when_all_scores_are_zero(match):
    files = {
        "scores.csv": scores_csv([[0, 0], [0, 0]]),
        "conflicts.csv": "paper,reviewer\np0,r0\np1,r1",
    }
    assert match(files)[1] == [("p0", "r1"), ("p1", "r0")]


def test_authors_and_their_colleagues_are_blocked_but_free_mail_is_no_tie(match):
    files = {
        "papers.csv": "id,authors\np0,Ann@Old.example;bo@cs.north.example;cy@gmail.com",
        "reviewers.csv": """
            id,email,aliases,institution,domains
            r0,ann@new.example,ann@old.example,South,
            r1,di@x.example,,south,
            r2,ed@x.example,,,north.example
            r3,flo@gmail.com,,,gmail.com
            r4,gus@x.example,,,
        """,
        "scores.csv": scores_csv([[5, 4, 3, 2, 1]]),
    }
    assert match(files)[1] == [("p0", "r3")]


def test_a_paper_with_too_few_eligible_reviewers_is_named(match):
    files = {
        "scores.csv": scores_csv([[1] * 4] * 2),
        "conflicts.csv": "paper,reviewer\np1,r0\np1,r1",
    }
    run, pairs = match(files, reviewers_per_paper=3, max_load=9)
    assert (run.status, pairs) == ("infeasible", [])
    shortage = run.shortage
    assert (shortage.papers, shortage.reviewers, shortage.missing) == (["p1"], ["r2", "r3"], 1)
    assert len(match(files, reviewers_per_paper=3, max_load=9, allow_shortfall=True)[1]) == 5


def test_minimum_loads_hold_against_a_reviewer_who_is_better_everywhere(match):
    _, pairs = match({"scores.csv": scores_csv([[1, 0]] * 8)}, min_load=4, max_load=8)
    assert Counter(reviewer for _, reviewer in pairs) == {"r0": 4, "r1": 4}


def test_quotas_are_met_exactly(match):
    files = {
        "reviewers.csv": "id,max_load\nr0,1\nr1,3\nr2,6",
        "scores.csv": scores_csv([[3, 2, 1]] * 10),
    }
    assert Counter(reviewer for _, reviewer in match(files)[1]) == {"r0": 1, "r1": 3, "r2": 6}


def test_tracks_with_uneven_loads_are_both_covered(match):
    files = {
        "papers.csv": "id,track\np0,A\np1,A\np2,B\np3,B",
        "reviewers.csv": "id,tracks,max_load\nr0,A;B,2\nr1,A,2",
        "scores.csv": scores_csv([[9, 0], [9, 0], [0, 9], [0, 9]]),
    }
    assert match(files)[1] == [("p0", "r1"), ("p1", "r1"), ("p2", "r0"), ("p3", "r0")]


def test_a_pair_that_must_stay_counts_toward_demand_and_load(match):
    files = {"scores.csv": scores_csv([[1, 0], [0, 1]]), "assigned.csv": "paper,reviewer\np0,r1"}
    assert match(files, max_load=1)[1] == [("p0", "r1"), ("p1", "r0")]
    run, pairs = match({"conflicts.csv": "paper,reviewer,reason\np0,r1,advisor"})
    assert ("p0", "r1") not in pairs
    assert told(run)["pins_in_conflict"][0].endswith("(advisor)")


def test_a_pairs_score_is_the_weighted_mean_of_the_sources_that_are_there(match):
    files = {"scores.csv": scores_csv([[0.5, 0.6]]), "bids.csv": "paper,reviewer,bid\np0,r0,Eager"}
    run, _ = match(files, reviewers_per_paper=2)
    assert run.total == pytest.approx((0.3 * 1.1 + 0.2 * 1.25) / 0.5)


def test_a_shared_primary_area_beats_two_shared_secondary_ones(match):
    files = {"papers.csv": "id,subjects\np,A;B;C", "reviewers.csv": "id,subjects\nr0,D;B;C\nr1,A"}
    assert match(files)[1] == [("p", "r1")]
