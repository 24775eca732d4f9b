"""OpenReview's dumps in the shapes that its API gives today."""

import json

import pytest

from tests.support.notices import told

VENUE = "Moss.example/2027/Conference"


def note(name, invitation, content, **more):
    wrapped = {field: {"value": value} for field, value in content.items()}
    return {"id": name, "forum": name, "invitations": [invitation], "content": wrapped, **more}


def paper(number, **content):
    content = {"title": f"Moss {number}", **content}
    return note(f"p{number}", f"{VENUE}/-/Submission", content, number=number)


def reply(number, kind, signature, **content):
    under = f"{VENUE}/Submission{number}"
    return note(
        f"{kind}{number}{signature}",
        f"{under}/-/{kind}",
        content,
        forum=f"p{number}",
        signatures=[f"{under}/{signature}"],
    )


def edge(kind, head, tail, role="Reviewers", **more):
    return {"invitation": f"{VENUE}/{role}/-/{kind}", "head": head, "tail": tail, **more}


BIDS = [
    edge("Bid", "p1", "~Ada1", label="Very High"),
    edge("Bid", "p2", "~Bo1", label="High"),
]


@pytest.fixture
def dump(upload):
    def dump(notes=None, **files):
        files["notes"] = notes or [paper(1), paper(2)]
        return upload({f"{name}.json": json.dumps(value) for name, value in files.items()})

    return dump


@pytest.fixture
def matched(client, conference):
    def matched():
        run = client.match(conference, reviewers_per_paper=1, max_load=1).wait()
        return [(pair.paper, pair.reviewer) for pair in client.pairs(run)]

    return matched


def test_a_unified_author_never_gets_her_own_paper(dump, matched, listing):
    place = {"name": "North U", "domain": "north.example"}
    author = {"fullname": "Ada Moss", "username": "~Ada1", "institutions": [place]}
    dump([paper(1, authors=[author]), paper(2)], edges=BIDS)
    assert listing("papers", "author_names", "domains")[0] == (["Ada Moss"], ["north.example"])
    assert matched() == [("p1", "~Bo1"), ("p2", "~Ada1")]


@pytest.mark.parametrize("field", ["rating", "recommendation", "overall_recommendation"])
@pytest.mark.parametrize("shape", ["list", "answer", "replies"])
def test_a_review_is_known_by_its_invitation(dump, listing, matched, field, shape):
    reviews = [reply(n, "Official_Review", "Reviewer_aB1c", **{field: n + 2}) for n in (1, 2)]
    comment = reply(1, "Official_Comment", "Authors", comment="Thanks")
    notes = [paper(1), paper(2), *reviews, comment]
    if shape == "replies":
        notes = [paper(1) | {"details": {"replies": [*reviews, comment]}}, paper(2)]
    run = dump({"notes": notes} if shape == "answer" else notes, edges=BIDS)
    assert listing("reviews", "paper", "score") == [("p1", 3), ("p2", 4)]
    assert listing("meta-reviews", "paper") == []
    assert "notes.json: 1 note was not used, as the kind is 'Official_Comment'" in run.warnings
    assert matched() == [("p1", "~Ada1"), ("p2", "~Bo1")]


def test_an_anonymous_area_chair_leaves_the_papers_assignable(dump, matched, listing):
    meta = reply(1, "Meta_Review", "Area_Chair_aB1c", recommendation="Accept (Poster)")
    dump([paper(1), paper(2), meta], edges=BIDS)
    assert listing("meta-reviews", "recommendation") == [(2,)]
    assert matched() == [("p1", "~Ada1"), ("p2", "~Bo1")]


def test_groups_and_profiles_tell_who_is_who(dump, listing):
    history = [
        {"end": 1999, "institution": {"name": "Old U", "domain": "old.example"}},
        {"institution": {"name": "East U", "domain": "east.example"}},
    ]
    content = {
        "names": [{"username": "~A_Moss1"}, {"fullname": "Ada Moss", "preferred": True}],
        "emails": ["****@mail.example", "ada@east.example"],
        "history": history,
        "publications": [note("x", "DBLP.org/-/Record", {"title": "Ferns"}, pdate=16 * 10**11)],
    }
    dump(
        [paper(1, authorids=["~A_Moss1"]), paper(2), reply(2, "Review", "Reviewer_aB1c", rating=5)],
        profiles=[{"id": "~Ada1", "content": content}],
        groups=[
            {"id": f"{VENUE}/Reviewers", "members": ["ada@east.example"]},
            {"id": f"{VENUE}/Area_Chairs", "members": ["~Cy1"]},
            {"id": f"{VENUE}/Submission2/Reviewer_aB1c", "members": ["~A_Moss1"]},
        ],
    )
    assert listing("reviewers", "id", "role", "name", "domains", "publications") == [
        ("~Ada1", "reviewer", "Ada Moss", ["east.example"], 1),
        ("~Cy1", "area_chair", "", [], 0),
    ]
    assert listing("reviews", "reviewer") == [("~Ada1",)]
    assert listing("papers", "authors")[0] == (["~Ada1"],)


def test_each_edge_is_what_its_invitation_and_its_label_say(dump, listing):
    grouped = {"id": {"head": "p2"}, "values": [edge("Conflict", "p2", "~Ada1", weight=-1)]}
    run = dump(
        grouped={"groupedEdges": [grouped]},
        edges=[
            *BIDS,
            edge("Bid", "p1", "~Bo1", label="Conflict"),
            edge("Bid", "p2", "~Cy1", "Area_Chairs", label="High"),
            edge("Assignment", "~Cy1", "~Di1", "Senior_Area_Chairs"),
            edge("Conflict", "~Cy1", "~Di1", "Senior_Area_Chairs"),
            edge("Invite_Assignment", "p1", "~Ada1", label="Declined: no time"),
            edge("Invite_Assignment", "p2", "~Ada1", label="Invitation Sent"),
            edge("Proposed_Assignment", "p1", "~Bo1", label="trial-1"),
            edge("Assignment", "p2", "~Bo1"),
            edge("Assignment", "p1", "~Ada1", ddate=1),
        ],
    )
    assert listing("conflicts", "paper", "reviewer") == [("p1", "~Bo1"), ("p2", "~Ada1")]
    assert listing("apart", "first", "second") == [("~Cy1", "~Di1")]
    assert listing("declines", "paper", "reviewer") == [("p1", "~Ada1")]
    assert listing("proposed", "paper", "reviewer") == [("p2", "~Bo1")]
    assert listing("reviewers", "role")[2:] == [("area_chair",), ("senior_area_chair",)]
    assert told(run)["trial_assignments_not_used"] == ["'trial-1'"]
    assert "edges.json: 1 edge was not used, as the kind is 'Invite_Assignment'" in run.warnings


def test_a_number_may_have_a_point(dump, listing):
    dump([paper(1) | {"number": 1.0}])
    assert listing("papers", "number") == [("1",)]


def test_papers_without_numbers_are_warned_of(dump):
    unnumbered = {key: value for key, value in paper(1).items() if key != "number"}
    assert "papers_without_number" in told(dump([unnumbered]))
