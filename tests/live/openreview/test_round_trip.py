"""A whole conference, as docs/live.md tells it, through the real openreview-py."""

import re

import pytest

from peerage.cli import pushing
from peerage.client import PeerageError
from tests.support.commands import peerage
from tests.support.folders import read_csv
from tests.support.platforms.openreview import (
    AREA_CHAIRS,
    CHAIRS,
    REVIEWERS,
    SENIORS,
    VENUE,
    invitations,
)


def test_from_the_first_pull_to_the_decisions(site, chair, capsys):
    site.groups |= {AREA_CHAIRS: ["~Area1"], SENIORS: ["~Senior1"]}
    site.papers["p00001"]["content"]["authors"]["value"][0]["username"] = "~Member0"
    site.add_edge("Bid", "p00001", "~Member0", label="Very High")
    site.add_edge("Conflict", "p00002", "~Member1", weight=-1)
    site.add_edge("Custom_Max_Papers", REVIEWERS, "~Member2", weight=0)
    chair.pull()
    ours = {pair for pair in chair.stage("match") if "Member" in pair[1]}
    assert ours.isdisjoint({("p00001", "~Member0"), ("p00002", "~Member1")})
    assert "~Member2" not in {person for _, person in ours}
    assert read_csv(chair.out / "reviewers.csv")[0]["publications"] == "1"

    proposed = site.edges[f"{REVIEWERS}/-/Proposed_Assignment"]
    site.mishap = lambda name: name == "post_edges_bulk" and proposed and (500, b"")
    with pytest.raises(PeerageError):
        chair.push()
    site.mishap = lambda name: None
    chair.push()
    chair.push()
    assert (len(site.configurations), len(proposed), site.held()) == (3, 8, [])
    assert proposed[0]["readers"] == [
        VENUE,
        f"{VENUE}/Submission1/Senior_Area_Chairs",
        f"{VENUE}/Submission1/Area_Chairs",
        proposed[0]["tail"],
    ]
    assert proposed[0]["nonreaders"] == [f"{VENUE}/Submission1/Authors"]
    for group in (SENIORS, AREA_CHAIRS, REVIEWERS):
        site.deploy(group)
    assert site.held() == sorted(ours)
    assert site.held(SENIORS) == [("~Area1", "~Senior1")]

    gone, *_, written = site.held()
    site.unassign(*gone)
    site.add_review(*written, site.papers[written[0]]["number"])
    chair.pull()
    refilled = {pair for pair in chair.stage("match", "--since", chair.out) if "Member" in pair[1]}
    assert ours - refilled == {gone}
    [(paper, successor)] = refilled - ours
    chair.push()
    chair.push()
    assert (len(site.configurations), len(proposed)) == (3, 8)
    assert site.held() == site.admitted() == sorted(refilled)
    assert site.mail == [(successor, f"Assigned to paper {site.number(paper)}")]

    for paper, person in refilled - {written}:
        site.add_review(paper, person, site.papers[paper]["number"])
    site.add_reply("p00004", "Decision", CHAIRS, decision="Accept (Oral)")
    chair.pull()
    chair.stage("decide", "--set", "decisions.acceptance_count=1")
    writers = {
        (row["paper"], row["reviewer"]) for row in read_csv(chair.out / "calibrated_reviews.csv")
    }
    assert writers == refilled
    chair.push("decisions")
    decisions = [
        r["content"]["decision"]["value"] for p in site.papers for r in site.replies[p][2:]
    ]
    assert decisions == ["Reject", "Reject", "Reject", "Accept (Oral)"]
    assert site.token not in "".join(capsys.readouterr())


def test_a_seniors_late_conflict_moves_the_paper_to_another_area_chair(site, chair, capsys):
    site.groups |= {AREA_CHAIRS: ["~Area1", "~Area2"], SENIORS: ["~Senior1", "~Senior2"]}
    chair.pull()
    chair.stage("match", "--set", "matching.area_chair_max_load=3")
    chair.push()
    for group in (SENIORS, AREA_CHAIRS, REVIEWERS):
        site.deploy(group)
    before = site.held(AREA_CHAIRS)
    paper, area_chair = max(before, key=lambda seat: sum(seat[1] in other for other in before))
    senior = dict(site.held(SENIORS))[area_chair]
    site.add_edge("Conflict", paper, senior, SENIORS)
    chair.pull()

    first, chair.out = chair.out, chair.out.with_name("later")
    chair.choose(seats={paper: [(area_chair, "area_chair", 0.5)]})
    chair.push()
    assert f"another senior: {senior} on {paper}" in "".join(capsys.readouterr())

    chair.out = first
    chair.stage("match", "--since", first, "--set", "matching.area_chair_max_load=3")
    chair.push()
    assert set(before) - set(site.held(AREA_CHAIRS)) == {(paper, area_chair)}
    assert senior not in site.groups[site.paper_group(paper, "Senior_Area_Chairs")]


def test_a_further_committee_keeps_to_its_own_default_quota(site, chair):
    experts = f"{VENUE}/Experts"
    site.add_committee("Experts", ["~Expert1", "~Expert2"], is_separate=True)
    site.set_default_quota(4)
    site.set_default_quota(1, experts)
    site.add_edge("Custom_Max_Papers", experts, "~Expert2", experts, weight=2)
    for paper in site.papers:
        for expert in ("~Expert1", "~Expert2"):
            site.add_edge("Bid", paper, expert, experts, label="Very High")
    chair.pull()
    people = [person for _, person in chair.stage("match")]
    assert (people.count("~Expert1"), people.count("~Expert2")) == (1, 2)


@pytest.mark.parametrize("happens", ["rejection", "withdrawal"])
def test_stored_decisions_are_stale_after_a_change_of_a_paper(site, chair, tmp_path, happens):
    for paper in site.papers:
        site.add_review(paper, "~Member0", site.number(paper))
    chair.pull()
    store, cap = tmp_path / "store", "decisions.acceptance_count=1"
    decided = peerage("decide", chair.folder, "--out", chair.out, "--data", store, "--set", cap)
    [conference] = set(re.findall("conf_[0-9a-f]+", decided.stdout + decided.stderr))
    if happens == "rejection":
        site.add_reply("p00004", "Decision", CHAIRS, decision="Reject")
    else:
        site.withdraw("p00004")
    chair.pull()
    site.writes.clear()
    with pytest.raises(PeerageError, match="results are stale") as refusal:
        chair.push("decisions", pushing.Source(None, conference, store, None))
    assert "paper p00004" in refusal.value.faults[0].message
    assert not site.writes


def test_a_further_forms_ratings_are_put_on_the_first_forms_scale(site, chair):
    experts = site.add_committee("Experts", ["~Expert1"], is_separate=True)
    for form in (
        invitations.of_review(1, "Official_Review", site.settings["review_rating"], 10),
        invitations.of_review(1, "Experts_Review", "rating", 4),
    ):
        site.invitations[form["id"]] = form
    for paper in site.papers:
        site.add_review(paper, "~Member0", site.number(paper) + 4)
        site.add_review(paper, "~Expert1", site.number(paper), experts)
    chair.pull()
    chair.stage("decide", "--set", "decisions.acceptance_count=1")
    scores = {"~Member0": [], "~Expert1": []}
    for row in read_csv(chair.out / "calibrated_reviews.csv"):
        scores[row["reviewer"]].append(float(row["score"]))
    assert {who: sorted(own) for who, own in scores.items()} == {
        "~Member0": [5, 6, 7, 8],
        "~Expert1": [1, 4, 7, 10],
    }
