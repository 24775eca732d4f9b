"""A whole conference, as docs/live.md tells it, through the real openreview-py."""

import pytest

from peerage.client import PeerageError
from tests.support.folders import read_csv
from tests.support.platforms.openreview import (
    AREA_CHAIRS,
    CHAIRS,
    REVIEWERS,
    SENIORS,
    VENUE,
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
    assert decisions == ["Reject", "Reject", "Reject", "Accept (Poster)"]
    assert site.token not in "".join(capsys.readouterr())
