"""Soft rules, people who are kept apart, subjects, bids that count, and draws in both roles."""

from collections import Counter

import pytest

from peerage.client import BadInputError
from tests.services.matching.formulation.test_rules import COMMITTEE
from tests.support.folders import scores_csv
from tests.support.notices import told

FOUR = {"reviewers.csv": COMMITTEE, "scores.csv": scores_csv([[9, 8, 7, 1]])}
STRANGERS = "id,email,name\n" + "".join(
    f"r{n},r{n}@u{n}.example,{name}\n"
    for n, name in enumerate(["Ria Vale", "Tom Ash", "Ida Fern", "Leo Moss"])
)


def reviewers_in(pairs):
    return "".join(reviewer[1] for _, reviewer in pairs)


def test_a_soft_rule_is_broken_only_where_that_is_worth_its_price(upload, panel, table):
    upload(FOUR)
    rule = {"reviewers_per_paper": 2, "distinct": ["institution"]}
    run, pairs = panel(**rule, soft={"distinct.institution": 1.5})
    assert (reviewers_in(pairs), table(run, "breaches.csv")) == ("02", [])
    run, pairs = panel(**rule, soft={"distinct.institution": 0.5})
    assert (reviewers_in(pairs), run.status, run.stale) == ("01", "optimal", [])
    assert (run.total, run.bound) == pytest.approx((17, 17))
    assert run.soft_rules["distinct.institution"].model_dump() == {"breaches": 1, "cost": 0.5}
    [breach] = table(run, "breaches.csv")
    assert (breach["papers"], breach["reviewers"], breach["cost"]) == ("p0", "r0; r1", "0.5")


def test_a_swap_may_break_a_soft_rule_and_pays_for_it(client, conference, upload, panel):
    upload(FOUR)
    panel(reviewers_per_paper=2, group_max={"author": 1}, soft={"group_max.author": 5})
    run = client.swap(conference, {"paper": "p0", "remove": "r2", "add": "r1"}).wait()
    assert (run.soft_rules["group_max.author"].cost, run.stale) == (5, [])


@pytest.mark.parametrize(
    "evidence",
    [
        {"archives/r0.jsonl": '{"title": "Ferns", "year": 2099, "authors": ["Tom Ash"]}'},
        {f"archives/r{n}.jsonl": '{"title": "On the ferns of Skye", "year": 2099}' for n in (0, 1)},
        {"papers.csv": "id,status,authors\np0,,\np1,withdrawn,r0@u0.example; r1@u1.example"},
    ],
)
def test_co_authors_do_not_share_a_panel(client, conference, upload, panel, evidence):
    upload(FOUR | {"reviewers.csv": STRANGERS, "papers.csv": "id\np0"})
    rule = {"reviewers_per_paper": 2, "distinct": ["coauthors"]}
    assert reviewers_in(panel(**rule)[1]) == "01"
    upload(evidence)
    [stale] = [each for each in client.assignment(conference).stale if each.kind == "rule"]
    assert "r0 and r1, who are co-authors" in stale.message
    assert reviewers_in(panel(**rule)[1]) == "02"
    with pytest.raises(BadInputError) as refusal:
        client.swap(conference, {"paper": "p0", "remove": "r2", "add": "r1"}).wait()
    assert "Ria Vale (r0), Tom Ash (r1) are co-authors" in str(refusal.value.faults)


def test_those_kept_apart_share_no_panel_and_review_nothing_by_each_other(upload, panel):
    papers = "id,authors\np0,\np1,r0@u0.example\np2,r1@u1.example"
    files = {"reviewers.csv": STRANGERS, "papers.csv": papers, "apart.csv": "first,second\nr1,R0"}
    upload(files | {"scores.csv": scores_csv([[9, 8, 7, 1]] * 3)})
    assert reviewers_in(panel(reviewers_per_paper=2, max_load=3)[1]) == "022323"


def test_an_area_chair_is_kept_apart_from_a_reviewer(client, conference, upload, panel):
    committee = "id,role\nr0,reviewer\nr1,reviewer\nr2,area_chair\nr3,area_chair"
    upload(FOUR | {"reviewers.csv": committee, "apart.csv": "first,second\nr0,r2"})
    assert reviewers_in(panel(reviewers_per_paper=1)[1]) == "03"
    swap = {"paper": "p0", "remove": "r3", "add": "r2"}
    assert [breach.rule for breach in client.check_swaps(conference, swap).breaches] == ["apart"]
    client.save(conference, "apart", [{"first": "r0", "second": "r3"}])
    warnings = client.refill(conference).wait().warnings
    assert any("to be kept apart: the area chair r3 and r0" in text for text in warnings)


@pytest.mark.everywhere
def test_who_is_kept_apart_can_change(client, http, conference, upload, panel):
    upload(FOUR)
    panel(reviewers_per_paper=2)
    client.save(conference, "apart", [{"first": "r2", "second": "r3"}])
    assert client.assignment(conference).stale == []
    client.save(conference, "apart", [{"first": "r1", "second": "r0"}] * 2)
    assert [each.kind for each in client.assignment(conference).stale] == ["rule"]
    assert reviewers_in(panel(reviewers_per_paper=2)[1]) == "02"
    assert http.delete(f"/v1/conferences/{conference}/apart/r1/r0").status_code == 204
    [stale] = client.assignment(conference).stale
    assert "r0 and r1 are no longer kept apart" in stale.message
    http.delete(f"/v1/conferences/{conference}/reviewers/r3")
    assert list(client.records(conference, "apart")) == []
    for second, words in (("r0", "is named twice"), ("r9", "r9")):
        with pytest.raises(BadInputError) as refusal:
            client.save(conference, "apart", [{"first": "r0", "second": second}])
        assert words in str(refusal.value.faults)


@pytest.mark.everywhere
def test_a_sync_replaces_who_is_kept_apart(client, conference, upload):
    upload(FOUR | {"apart.csv": "first,second\nr0,r1\nr0,r2"})
    run = upload({"apart.csv": "first,second\nr2,r0"}, sync=True)
    assert any("1 separation was removed: r0 and r1" in text for text in run.warnings)
    assert list(client.records(conference, "apart")) == [{"first": "r0", "second": "r2"}]


def test_a_subject_that_nobody_on_the_panel_has_is_named_and_can_be_covered(upload, panel):
    committee = "id,subjects\na,Moss\nb,Moss\nc,Moss\nd,fern"
    upload({"papers.csv": "id,subjects\n1,Moss;Fern", "reviewers.csv": committee})
    run, pairs = panel()
    assert (pairs, run.uncovered_subjects) == ([("1", "a"), ("1", "b"), ("1", "c")], 1)
    assert "subjects_uncovered" not in told(run)  # The chair has not asked to cover them.
    assert told(panel(cover_subjects=1e-6, weights={"subjects": 1})[0])["subjects_uncovered"] == [
        "Fern on paper 1"
    ]
    run, pairs = panel(cover_subjects=1)
    assert (pairs[-1], run.uncovered_subjects, run.status) == (("1", "d"), 0, "optimal")
    assert run.bound == pytest.approx(run.total)


def test_the_positive_bids_of_one_who_made_too_few_are_ignored(client, upload, panel):
    bids = "paper,reviewer,bid\np0,r0,eager\np1,r0,no\np0,r1,willing\np1,r1,maybe"
    upload({"bids.csv": bids, "scores.csv": scores_csv([[0, 0], [0, 0]])})
    run, _ = panel(reviewers_per_paper=2, min_positive_bids=2)
    counted = {(pair.paper, pair.reviewer): pair.parts["bids"] for pair in client.pairs(run)}
    assert counted == {("p0", "r0"): 0.25, ("p1", "r0"): 0, ("p0", "r1"): 0.75, ("p1", "r1"): 0.5}
    assert any("each made fewer than 2: r0" in warning for warning in run.warnings)


def test_with_no_evidence_papers_go_by_even_loads_and_conflicts(upload, panel):
    papers = "id\n" + "\n".join(map(str, range(6)))
    upload(
        {"papers.csv": papers, "reviewers.csv": STRANGERS, "conflicts.csv": "paper,reviewer\n0,r0"}
    )
    run, pairs = panel(reviewers_per_paper=2)
    assert (run.loads, run.total) == ({3: 4}, 0)
    assert ("0", "r0") not in pairs
    assert any("by loads and conflicts alone" in warning for warning in run.warnings)


def test_a_late_paper_without_scores_is_named(client, conference, upload, panel):
    upload(FOUR | {"papers.csv": "id\np0"})
    assert not any("no scores" in warning for warning in panel(reviewers_per_paper=1)[0].warnings)
    client.save(conference, "papers", [{"id": "late"}])
    [warning] = [text for text in client.refill(conference).wait().warnings if "no scores" in text]
    assert warning.endswith("alone: paper late")


def test_a_draw_keeps_overlapping_rules_and_says_how_true_its_chances_are(upload, panel, table):
    upload(FOUR)
    rules = {"distinct": ["region"], "group_max": {"author": 1}, "no_mutual_reviewing": True}
    seen = set()
    for seed in range(8):
        run, pairs = panel(reviewers_per_paper=2, max_probability=0.6, seed=seed, **rules)
        seen.add(reviewers_in(pairs))
        assert max(float(row["probability"]) for row in table(run, "probabilities.csv")) <= 0.6
        assert run.most_over_cap == {"exact": 0, "approximate": 0.05}[run.probabilities]
    assert len(seen) > 1
    assert seen.isdisjoint({"01", "02"})


def test_spread_raises_the_entropy_and_says_what_that_costs(upload, panel):
    upload({"scores.csv": scores_csv([[1, 0.95, 0.9, 0.85]])})
    capped, _ = panel(reviewers_per_paper=1, max_probability=0.8)
    spread, _ = panel(reviewers_per_paper=1, max_probability=0.8, spread=0.2)
    assert spread.entropy > 2 * capped.entropy
    assert (spread.probabilities, spread.mended_share) == ("exact", 0)
    lost = capped.expected_total - spread.expected_total
    assert spread.costs == pytest.approx({"max_probability": 0.01, "spread": lost}, abs=1e-5)


def test_area_chairs_are_drawn_too_as_far_as_there_are_enough(client, conference, upload, panel):
    committee = "id,role\nr0,reviewer\nr1,reviewer\nr2,area_chair\nr3,area_chair"
    upload(FOUR | {"reviewers.csv": committee})
    draw = {"reviewers_per_paper": 1, "max_probability": 0.5}
    assert len(Counter(panel(**draw, seed=seed)[1][-1] for seed in range(8))) == 2
    client.save(conference, "conflicts", [{"paper": "p0", "reviewer": "r2"}])
    run, pairs = panel(**draw)
    assert pairs[-1] == ("p0", "r3")
    assert any(
        "too few area chairs for a `max_probability` of 0.5, so 1 seat" in text
        for text in run.warnings
    )


def test_one_paper_with_too_few_area_chairs_leaves_the_others_drawn(upload, panel, table):
    committee = "id,role\nr0,reviewer\nr1,reviewer\nr2,area_chair\nr3,area_chair"
    files = {"reviewers.csv": committee, "conflicts.csv": "paper,reviewer\np0,r2"}
    upload(files | {"scores.csv": scores_csv([[9, 8, 7, 1]] * 2)})
    run, _ = panel(reviewers_per_paper=1, max_probability=0.5)
    chances = [row for row in table(run, "probabilities.csv") if row["role"] == "area_chair"]
    assert [(row["paper"], row["probability"]) for row in chances] == [
        ("p0", "1.0"),
        ("p1", "0.5"),
        ("p1", "0.5"),
    ]


def test_a_bid_on_a_paper_in_conflict_does_not_make_another_count(upload, panel):
    bids = {"bids.csv": "paper,reviewer,bid\np0,r0,eager\np1,r0,eager"}
    upload(
        bids | {"scores.csv": scores_csv([[0, 0]] * 2), "conflicts.csv": "paper,reviewer\np1,r0"}
    )
    run, _ = panel(reviewers_per_paper=1, min_positive_bids=2, distinct=["region"])
    assert any("each made fewer than 2: r0" in warning for warning in run.warnings)
    assert any("`distinct.region` does nothing" in warning for warning in run.warnings)
