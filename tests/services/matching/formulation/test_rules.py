"""Rules, objectives and roles, as a chair sets them."""

import pytest

from tests.support.folders import read_csv, scores_csv
from tests.support.notices import told

COMMITTEE = """
    id,email,groups,institution,region
    r0,r0@a.example,author,North,Asia
    r1,r1@b.example,author,north ,Europe
    r2,r2@c.example,,South,Asia
    r3,r3@d.example,Senior,,
"""


def test_each_panel_rule_changes_the_panel_and_has_its_cost(upload, panel):
    upload({"reviewers.csv": COMMITTEE, "scores.csv": scores_csv([[9, 8, 7, 1]])})
    for settings, reviewers, costs in [
        ({}, "01", {}),
        ({"group_max": {"author": 1}}, "02", {"group_max.author": 1}),
        ({"group_min": {"senior": 1}}, "03", {"group_min.senior": 7}),
        ({"distinct": ["region"]}, "01", {"distinct.region": 0}),
        (
            {"distinct": ["institution", "region"]},
            "12",
            {"distinct.institution": 1, "distinct.region": 0, "all rules": 2},
        ),
    ]:
        run, pairs = panel(reviewers_per_paper=2, **settings)
        assert pairs == [("p0", f"r{number}") for number in reviewers]
        assert (run.status, run.costs) == ("optimal", pytest.approx(costs))


def test_mutual_reviewing_is_flagged_when_allowed_and_avoided_when_not(upload, panel):
    papers = "id,authors\np0,r0@a.example\np1,r1@b.example\n"
    scores = scores_csv([[0, 9, 5, 0], [9, 0, 0, 4]])
    committee = COMMITTEE.replace("north ", "West")
    upload({"papers.csv": papers, "reviewers.csv": committee, "scores.csv": scores})
    run, pairs = panel(reviewers_per_paper=1)
    assert pairs == [("p0", "r1"), ("p1", "r0")]
    assert [sorted(case.reviewers) for case in run.mutual_reviewing] == [["r0", "r1"]]
    run, pairs = panel(reviewers_per_paper=1, no_mutual_reviewing=True)
    assert (pairs, run.mutual_reviewing) == ([("p0", "r2"), ("p1", "r0")], [])


def test_the_objectives_trade_the_total_for_the_worst_paper(upload, panel):
    upload({"scores.csv": scores_csv([[1, 0.45], [0.5, 0.1]])})
    loads = {"reviewers_per_paper": 1, "max_load": 1}
    assert panel(**loads)[0].worst_paper == pytest.approx(0.1)
    for aim in ({"objective": "fair"}, {"objective": "concave"}, {"min_paper_score": 0.4}):
        run, _ = panel(**loads, **aim)
        assert (run.status, run.worst_paper) == ("optimal", pytest.approx(0.45))
        assert list(run.costs.values()) == pytest.approx([0.15])
    assert told(panel(**loads, min_paper_score=0.48)[0])["under_minimum_score"] == ["paper p0"]


def test_a_randomised_assignment_is_seeded_and_exports_its_chances(client, upload, panel, tmp_path):
    upload({"scores.csv": scores_csv([[3, 2, 1], [1, 3, 2]])})
    settings = {"reviewers_per_paper": 1, "max_probability": 0.5}
    run, pairs = panel(**settings)
    chances = read_csv(client.download(run, "probabilities.csv", tmp_path))
    assert [(row["reviewer"], row["probability"]) for row in chances] == [
        (reviewer, "0.5") for reviewer in ("r0", "r1", "r1", "r2")
    ]
    assert (run.expected_total, run.bound) == pytest.approx((5, 6))
    assert panel(**settings, seed=run.settings.seed)[1] == pairs
    assert any(panel(**settings, seed=seed)[1] != pairs for seed in range(1, 9))


@pytest.mark.parametrize(
    ("settings", "rule", "missing", "fix"),
    [
        ({"max_load": 1}, "max_load", 8, "raise `max_load` to 3"),
        ({"min_load": 4}, "min_load", 4, "lower `min_load` to 3"),
        (
            {"max_load": 4, "group_max": {"author": 0}},
            "group_max.author",
            4,
            "`group_max.author` to 1",
        ),
        ({"max_probability": 0.5}, "max_probability", 4, "raise `max_probability` to 0.8"),
        ({"reviewers_per_paper": 5}, "eligibility", 4, "lower `reviewers_per_paper` to 4"),
    ],
)
def test_the_fix_for_a_shortage_works(upload, panel, settings, rule, missing, fix):
    upload({"reviewers.csv": COMMITTEE, "scores.csv": scores_csv([[9, 8, 7, 1]] * 4)})
    run, pairs = panel(**settings)
    assert (run.status, pairs) == ("infeasible", [])
    assert (run.shortage.rule, run.shortage.missing, run.shortage.proven) == (rule, missing, True)
    [offered] = run.shortage.fixes
    assert fix in offered.description
    assert panel(**settings | offered.settings)[0].shortage is None


def test_one_papers_shortage_is_fixed_on_that_paper(client, conference, upload, panel):
    upload({"scores.csv": scores_csv([[9, 8, 7]] * 3), "conflicts.csv": "paper,reviewer\np1,r0"})
    [offered] = panel()[0].shortage.fixes
    assert offered.description == "lower `reviewers_needed` to 2 on paper p1"
    client.save(conference, "papers", offered.papers)
    assert panel(**offered.settings)[0].shortage is None


def test_a_shortfall_lists_its_open_seats(upload, panel):
    upload({"scores.csv": scores_csv([[1], [2]])})
    run, pairs = panel(reviewers_per_paper=1, max_load=1, allow_shortfall=True)
    assert (run.status, pairs) == ("feasible", [("p1", "r0")])
    assert [(seats.paper, seats.seats) for seats in run.open_seats] == [("p0", 1)]


def test_nobody_holds_two_roles_and_area_chairs_get_alternates(client, upload, panel, tmp_path):
    committee = """
        id,email,role
        r0,both@a.example,reviewer
        r1,,reviewer
        r2,,reviewer
        r3,Both@a.example,area_chair
        r4,,area_chair
    """
    files = {"reviewers.csv": committee, "conflicts.csv": "paper,reviewer\np1,r3\n"}
    upload(files | {"scores.csv": scores_csv([[9, 1, 2, 9, 1], [9, 5, 4, 9, 1]])})
    run, pairs = panel(reviewers_per_paper=1)
    assert pairs == [("p0", "r0"), ("p0", "r4"), ("p1", "r1"), ("p1", "r4")]
    assert (run.total, run.area_chair_loads) == (14, {0: 1, 2: 1})
    alternates = read_csv(client.download(run, "alternates.csv", tmp_path))
    assert [(row["paper"], row["area_chair"], row["reviewer"]) for row in alternates] == [
        ("p0", "r4", "r2"),
        ("p0", "r4", "r1"),
        ("p1", "r4", "r2"),
    ]


@pytest.mark.everywhere
def test_a_pair_shows_its_parts_and_bids_have_the_values_set(client, upload, panel):
    files = {
        "scores.csv": scores_csv([[0.5, 0.6]]),
        "bids.csv": "paper,reviewer,bid\np0,r0,Maybe\n",
    }
    upload(files | {"signals/suggested.csv": scores_csv([[1, 0]])})
    weights = {"text": 1, "bids": 2, "suggested": 1}
    run, _ = panel(reviewers_per_paper=1, weights=weights, bid_values={"Maybe": 0.75})
    [pair] = client.pairs(run)
    assert (pair.parts, pair.score) == ({"text": 0.5, "suggested": 1, "bids": 0.75}, 0.75)
    assert run.bids == {"maybe": (1, 1)}
