"""Through the real openreview-py."""

import pytest

from peerage.client import BadInputError, PeerageError
from peerage.live.openreview import api, proposals
from tests.support.folders import read_csv
from tests.support.platforms.openreview import (
    AREA_CHAIRS,
    CHAIRS,
    REVIEWERS,
    SENIORS,
    VENUE,
    OpenReview,
)


@pytest.fixture
def site():
    with OpenReview().running() as site:
        yield site


@pytest.fixture
def chair(site, chair_of, monkeypatch):
    monkeypatch.setattr(api, "_PAGE", 3)
    monkeypatch.setattr(proposals, "_EDGES", 3)
    return chair_of(site, "openreview", VENUE)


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
        f"{VENUE}/Submission1/Area_Chairs",
        proposed[0]["tail"],
    ]
    assert proposed[0]["nonreaders"] == [f"{VENUE}/Submission1/Authors"]
    for group in (SENIORS, AREA_CHAIRS, REVIEWERS):
        site.deploy(group)
    assert site.held() == sorted(ours)
    assert site.held(SENIORS) == [("~Area1", "~Senior1")]

    chair.pull()
    gone = site.edges[f"{REVIEWERS}/-/Assignment"].pop()
    chair.pull()
    refilled = {pair for pair in chair.stage("match", "--since", chair.out) if "Member" in pair[1]}
    assert ours - refilled == {(gone["head"], gone["tail"])}
    [(paper, successor)] = refilled - ours
    with pytest.raises(BadInputError, match="would replace all") as refusal:
        chair.push()
    [step] = refusal.value.faults
    assert all(word in step.message for word in ("add", paper, successor))
    assert (len(site.configurations), len(proposed)) == (3, 8)
    site.add_edge("Assignment", paper, successor)
    chair.push()
    assert site.held() == sorted(refilled)

    for paper, person in site.held():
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


def test_a_second_pull_asks_only_for_the_files_that_changed(site, chair):
    site.mishap = lambda name: (
        site.requests.count("get_attachment") == 3 and (403, site.refusal("No", 403))
    )
    with pytest.raises(BadInputError, match="refused the request: No"):
        chair.pull()
    site.mishap = lambda name: len(site.requests) == 2 and (429, site.refusal("Too many", 429))
    site.requests.clear()
    chair.pull()
    assert site.requests.count("get_attachment") == 2
    site.papers["p00002"]["content"]["pdf"]["value"] = "/pdf/second.pdf"
    site.requests.clear()
    chair.pull()
    assert (site.requests.count("get_attachment"), site.requests.count("get_notes")) == (1, 2)


def test_logins_and_venues_that_will_not_do(site, chair, monkeypatch):
    monkeypatch.setenv("OPENREVIEW_TOKEN", "expired-secret")
    with pytest.raises(BadInputError, match="rejected the login") as caught:
        chair.pull()
    assert "secret" not in str(caught.value)
    monkeypatch.delenv("OPENREVIEW_TOKEN")
    monkeypatch.setenv("OPENREVIEW_USERNAME", "chair@conf.example")
    monkeypatch.setenv("OPENREVIEW_PASSWORD", site.password)
    chair.venue = "Mos.example"
    with pytest.raises(BadInputError, match="has no venue Mos"):
        chair.pull()
    chair.venue, site.groups[CHAIRS] = VENUE, ["~Other1"]
    with pytest.raises(BadInputError, match="not among"):
        chair.pull()
