"""Rings of reviewers, and bids far from their expertise."""

from itertools import pairwise, permutations

import numpy as np
import pytest

from peerage.services.matching.solvers.review_graph import ReviewGraph
from tests.support.folders import scores_csv
from tests.support.notices import told

RING = {
    "papers.csv": "id,authors\n" + "".join(f"p{n},r{n}@u{n}.example\n" for n in range(3)),
    "reviewers.csv": "id,email,max_load\n"
    + "".join(f"r{n},r{n}@u{n}.example,3\n" for n in range(6)),
    "bids.csv": "paper,reviewer,bid\np1,r0,eager\np2,r1,eager\np0,r2,eager",
    "scores.csv": scores_csv([[0.05] * 3 + [0.5] * 3] * 3),
}
ONE_EACH = {"reviewers_per_paper": 1, "no_mutual_reviewing": True}


def strong(rows):
    return [(r["finding"], r["reviewers"], r["papers"]) for r in rows if r["evidence"] == "strong"]


def test_a_ring_of_three_is_reported_and_can_be_forbidden(
    client, conference, upload, panel, table, tmp_path
):
    upload(RING)
    run, pairs = panel(**ONE_EACH)
    assert pairs == [("p0", "r2"), ("p1", "r0"), ("p2", "r1")]
    rows = table(run, "integrity.csv")
    assert strong(rows) == [("ring", "r0; r1; r2", "p1; p2; p0")]
    assert sorted(row["reviewers"] for row in rows if row["finding"] == "bids") == [
        "r0",
        "r1",
        "r2",
    ]
    assert told(run)["bidding_rings"] == ["r0 and r1 and r2"]
    report = client.download_current(conference, "report.html", tmp_path).read_text()
    assert "r0 reviews paper p1, by r1; r1 reviews paper p2, by r2" in report

    run, pairs = panel(**ONE_EACH, forbid_rings=3)
    assert (sum(reviewer < "r3" for _, reviewer in pairs), run.status) == (2, "optimal")
    assert strong(table(run, "integrity.csv")) == [("bids", "r0; r1; r2", "p1; p2; p0")]


def test_a_swap_that_closes_a_ring_is_refused_or_reported(client, conference, upload, panel, table):
    upload(RING)
    _, pairs = panel(**ONE_EACH, forbid_rings=3)
    [(paper, stranger)] = [pair for pair in pairs if pair[1] >= "r3"]
    swap = {"paper": paper, "remove": stranger, "add": f"r{(int(paper[1]) + 2) % 3}"}
    assert [b.rule for b in client.check_swaps(conference, swap).breaches] == ["forbid_rings"]
    client.refill(conference, settings={"forbid_rings": 0}).wait()
    run = client.swap(conference, swap).wait()
    assert [each.finding for each in run.integrity if each.evidence == "strong"] == ["ring"]
    assert strong(table(run, "integrity.csv")) == [("ring", "r0; r1; r2", "p1; p2; p0")]


def test_a_bidder_of_whom_nothing_is_known_is_not_called_far(upload, panel, table):
    known = [line for line in RING["scores.csv"].splitlines() if not line.endswith("0.05")]
    upload(RING | {"scores.csv": "\n".join(known)})
    rows = table(panel(**ONE_EACH)[0], "integrity.csv")
    assert [(row["finding"], row["evidence"]) for row in rows] == [("ring", "some")]


@pytest.mark.parametrize("seed", range(10))
def test_every_ring_of_up_to_four_is_found_once(seed):
    wrote, reviews = np.random.default_rng(seed).random((2, 6, 8)) < [[[0.15]], [[0.3]]]
    reviews_one_by = reviews.T @ wrote
    expected = [
        ring
        for length in (2, 3, 4)
        for ring in permutations(range(8), length)
        if ring[0] == min(ring) and all(reviews_one_by[link] for link in pairwise([*ring, ring[0]]))
    ]
    graph = ReviewGraph(np.flatnonzero(wrote), np.flatnonzero(reviews), 8)
    assert sorted(graph.rings(4)) == sorted(expected)
