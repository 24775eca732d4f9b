"""OpenReview's dumps in the shapes that its API gives today."""

import json

import pytest

from peerage.client import BadInputError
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


COMMITTEE = {"id": f"{VENUE}/Reviewers", "members": ["~Ada1", "~Bo1"]}


def venue(**settings):
    content = {"submission_id": f"{VENUE}/-/Submission", **settings}
    wrapped = {name: {"value": value} for name, value in content.items()}
    return {"id": VENUE, "members": [], "content": wrapped}


def test_a_conflict_edge_means_what_its_weight_says(dump, listing):
    weights = [("p1", "~Ada1", 1), ("p1", "~Bo1", "0"), ("p2", "~Ada1", None), ("p2", "~Bo1", -1)]
    edges = [edge("Conflict", *pair, weight=weight) for *pair, weight in weights]
    edges += [
        edge("Conflict", "p2", "~Bo1", weight=1),
        edge("Bid", "p1", "~Cy1", "Area_Chairs", label="High"),
        edge("Conflict", "~Cy1", "~Di1", "Senior_Area_Chairs", weight=0),
        edge("Conflict", "~Cy1", "~Ed1", "Senior_Area_Chairs", weight=1),
    ]
    chairs = {"Area_Chairs": ["~Cy1"], "Senior_Area_Chairs": ["~Di1", "~Ed1"]}
    groups = [{"id": f"{VENUE}/{name}", "members": own} for name, own in chairs.items()]
    dump(edges=edges, groups=[COMMITTEE, *groups])
    assert listing("conflicts", "paper", "reviewer") == [("p2", "~Ada1"), ("p2", "~Bo1")]
    assert listing("assigned", "paper", "reviewer") == [("p1", "~Ada1")]
    assert listing("apart", "first") == []
    assert ("~Cy1", "~Ed1") in listing("reviewers", "id", "senior_area_chair")


@pytest.mark.parametrize(
    ("declined", "assigned", "holder"),
    [(1, 2, "~Ada1"), (None, None, "~Ada1"), (2, 1, "~Bo1")],
)
def test_the_later_of_a_decline_and_an_assignment_counts(dump, matched, declined, assigned, holder):
    edges = [
        edge("Invite_Assignment", "p1", "~Ada1", label="Declined", tmdate=declined),
        edge("Assignment", "p1", "~Ada1", tmdate=assigned),
        edge("Bid", "p1", "~Bo1", label="High"),
    ]
    dump([paper(1)], edges=edges, groups=[COMMITTEE])
    assert matched() == [("p1", holder)]


@pytest.mark.parametrize(("label", "left"), [("Exclude", [2, 3]), ("Include", [1, 3])])
@pytest.mark.parametrize("is_in_profile", [False, True])
def test_members_choose_which_publications_count(upload, listing, label, left, is_in_profile):
    own = [note(title, "DBLP.org/-/Record", {"title": title}) for title in ("Fern", "Ivy", "Oak")]
    chosen = [("Fern", "~Ada1"), ("Elm", "~Bo1")]
    files = {
        "groups.json": [COMMITTEE],
        "edges.json": [edge("Expertise_Selection", *pair, label=label) for pair in chosen],
    }
    for person in COMMITTEE["members"]:
        if is_in_profile:
            content = {"names": [{"username": person}], "publications": own}
            files.setdefault("profiles.json", []).append({"id": person, "content": content})
        else:
            files[f"archives/{person}.jsonl"] = own
    upload({name: json.dumps(value) for name, value in files.items()})
    assert [count for (count,) in listing("reviewers", "publications")] == left


def test_all_of_a_venues_committees_and_forms_are_read(dump, listing):
    settings = venue(
        reviewers_id=COMMITTEE["id"],
        reviewer_roles=["Reviewers", "Track2_Experts"],
        area_chair_roles=["Editors"],
        review_names=["Official_Review", "Expert_Review", "Checklist"],
        review_rating="merit",
    )
    signers = {"Reviewer_aB1c": "~Ada1", "Track2_Expert_aB1c": "~Ex1"}
    run = dump(
        [
            paper(1),
            paper(2),
            reply(1, "Official_Review", "Reviewer_aB1c", merit=4),
            reply(1, "Expert_Review", "Track2_Expert_aB1c", rating=2),
            reply(1, "Expert_Review", "Reviewer_aB1c", rating=1),
            reply(2, "Checklist", "Reviewer_aB1c", is_complete="Yes"),
        ],
        groups=[
            settings,
            COMMITTEE,
            {"id": f"{VENUE}/Track2_Experts", "members": ["~Ex1", "~Bo1"]},
            {"id": f"{VENUE}/Editors", "members": ["~Cy1"]},
            *({"id": f"{VENUE}/Submission1/{n}", "members": [p]} for n, p in signers.items()),
        ],
        edges=[
            edge("Bid", "p2", "~Bo1", label="High"),
            edge("Bid", "p2", "~Bo1", "Track2_Experts", label="Low"),
            edge("Assignment", "p1", "~Ada1"),
            edge("Proposed_Assignment", "p1", "~Ex1", "Track2_Experts", label="trial"),
            edge("Assignment", "p2", "~Ada1", "Shepherds"),
            edge("Custom_Max_Papers", "", "~Cy1", weight=0),
        ],
    )
    assert listing("reviewers", "id", "role", "max_load") == [
        ("~Ada1", "reviewer", None),
        ("~Bo1", "reviewer", None),
        ("~Cy1", "area_chair", None),
        ("~Ex1", "reviewer", None),
    ]
    assert listing("reviews", "reviewer", "score") == [("~Ada1", 4), ("~Ex1", 2)]
    assert listing("proposed", "paper", "reviewer") == [("p1", "~Ada1"), ("p1", "~Ex1")]
    for reason in ("'Checklist' has no rating", "on an earlier form", "no committee", "other bid"):
        assert any(reason in warning for warning in run.warnings), reason


@pytest.mark.parametrize(("own", "used"), [("", 3), ("[matching]\nmax_load = 2", 2)])
def test_the_default_quota_is_the_load_limit_unless_the_chair_sets_one(
    upload, client, conference, own, used
):
    quota = {"weight": {"param": {"default": 3}}, "head": {}, "tail": {}}
    invitations = [{"id": f"{VENUE}/Reviewers/-/Custom_Max_Papers", "invitees": [], "edge": quota}]
    files = {"invitations.json": json.dumps(invitations), "groups.json": json.dumps([COMMITTEE])}
    upload(files | {"conference.toml": own})
    assert client.conference(conference).settings.matching.max_load == used


@pytest.mark.parametrize(
    ("accepting", "names"),
    [
        (["Accept"], {"accept": "Accept"}),
        (["Accept (Oral)", "Accept (Poster)"], {}),
        (["Oral", "Poster"], {"accept": "Poster", "oral": "Oral"}),
    ],
)
def test_the_venues_options_name_the_decisions(dump, client, conference, accepting, names):
    dump(groups=[venue(accept_decision_options=accepting)])
    assert client.conference(conference).settings.export.decision_names == names


@pytest.fixture(params=["", "entityA,entityB,score", "paper,reviewer,score", "a,b,c"])
def header(request):
    return request.param


@pytest.fixture(params=["{0},{1},{2}", "{1},{0},{2}"])
def upload_pairs(request, upload, header):
    """Uploads a table of papers, reviewers and values, with the first two in either order."""

    def upload_pairs(name, rows):
        table = "\n".join([header, *(request.param.format(*row) for row in rows)]).strip() + "\n"
        files = {"notes.json": [paper(1), paper(2)], "groups.json": [COMMITTEE]}
        upload({own: json.dumps(value) for own, value in files.items()} | {name: table})

    return upload_pairs


@pytest.mark.parametrize("name", ["scores.csv", "affinity.csv"])
def test_the_columns_of_scores_are_told_by_their_ids(upload_pairs, client, conference, name):
    upload_pairs(name, [("p1", "~Ada1", 0.25), ("p1", "~Bo1", 0.75), ("p2", "~Ada1", 0.5)])
    run = client.match(conference, reviewers_per_paper=1, max_load=1).wait()
    pairs = [(pair.paper, pair.reviewer, pair.score) for pair in client.pairs(run)]
    assert pairs == [("p1", "~Bo1", 0.75), ("p2", "~Ada1", 0.5)]


def test_the_columns_of_constraints_are_told_by_their_ids(upload_pairs, listing):
    upload_pairs("constraints.csv", [("p1", "~Ada1", -1), ("p1", "~Bo1", 0), ("p2", "~Ada1", 1)])
    assert listing("conflicts", "paper", "reviewer") == [("p1", "~Ada1")]
    assert listing("assigned", "paper", "reviewer") == [("p2", "~Ada1")]


def test_constraints_are_read_among_other_columns_or_else_refused(dump, upload, listing):
    dump(groups=[COMMITTEE])
    upload({"constraints.csv": "weight,remark,user,forum\n-1,advisor,~Ada1,p2\n"})
    assert listing("conflicts", "paper", "reviewer") == [("p2", "~Ada1")]
    with pytest.raises(BadInputError) as refusal:
        upload({"constraints.csv": "a,b,c,d\n-1,advisor,~Bo1,p2\n"})
    assert "columns cannot be told" in refusal.value.faults[0].message
