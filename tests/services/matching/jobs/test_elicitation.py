from collections import Counter

import numpy as np
import pytest

from tests.support.folders import scores_csv


@pytest.mark.everywhere
def test_everyone_gets_k_papers_that_are_new_to_them_and_unconflicted(client, conference, upload):
    scores = np.random.default_rng(0).random((6, 4))
    scores[0, 0] = scores[1, 1] = 5
    upload(
        {
            "scores.csv": scores_csv(scores),
            "conflicts.csv": "paper,reviewer\np0,r0\n",
            "expertise.csv": "paper,reviewer,expertise\np1,r1,3\n",
        }
    )
    run = client.elicit(conference, papers_per_reviewer=3).wait()
    pairs = {(pair.paper, pair.reviewer) for pair in client.pairs(run)}
    assert not pairs & {("p0", "r0"), ("p1", "r1")}
    assert set(Counter(reviewer for _, reviewer in pairs).values()) == {3}
    assert set(Counter(paper for paper, _ in pairs).values()) == {2}
    assert len(list(client.pairs(run, reviewer="r2"))) == 3


def test_the_first_round_has_the_papers_with_a_clear_favourite(client, conference, upload):
    upload({"scores.csv": scores_csv([[0.5, 0.5], [0.9, 0.1], [0.2, 0.7]])})
    first, second = (client.elicit(conference, round=r).wait() for r in ("first", "second"))
    assert (first.papers, second.papers) == (["p1", "p2"], ["p0"])
    assert second.reviewers_with_fewer == ["r0", "r1"]


def test_area_chairs_can_be_asked_only_where_authors_suggested_them(client, conference, upload):
    upload(
        {
            "reviewers.csv": "id,role\nr0,area chair\nr1,area chair\nr2,reviewer\n",
            "scores.csv": scores_csv([[9, 1, 9], [1, 9, 9]]),
            "signals/authors.csv": scores_csv([[0, 1], [1, 0]]),
        }
    )
    run = client.elicit(conference, role="area_chair", suggested_by="authors").wait()
    assert [(p.paper, p.reviewer) for p in client.pairs(run)] == [("p1", "r0"), ("p0", "r1")]
