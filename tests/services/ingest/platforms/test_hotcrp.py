"""HotCRP's downloads from a site on which work has begun."""

import json

import pytest

from peerage.shared.records.kinds import DECLINES
from tests.support.folders import read_csv
from tests.support.notices import told

COMMITTEE = "given_name,family_name,email,affiliation,roles,tags\n" + "".join(
    f"Syn,{name},{name}@{name}.example,,pc,\n" for name in ("ada", "bo", "cy")
)


def papers(*decisions):
    listed = [{"pid": pid, "title": "Moss", "status": "submitted"} for pid in (1, 2, 3)]
    for paper, (status, name) in zip(listed, decisions, strict=False):
        paper |= {"status": status, "decision": name}
    return json.dumps(listed)


@pytest.fixture
def exported(client, conference, tmp_path):
    def exported(name):
        run = client.export(conference, "hotcrp").wait()
        rows = read_csv(client.download(run, f"hotcrp-{name}.csv", tmp_path))
        return [tuple(row.values()) for row in rows], run.warnings

    return exported


def test_a_paper_that_the_site_has_rejected_is_left_alone(client, conference, upload, exported):
    reviews = "1,,1A,ada@ada.example,1\n2,,2A,bo@bo.example,4\n3,,3A,bo@bo.example,2\n"
    run = upload(
        {
            "conf-data.json": papers(("reject", "Out in round 1")),
            "conf-pcinfo.csv": COMMITTEE,
            "conf-reviews.csv": f"paper,title,review,email,Overall merit\n{reviews}",
        }
    )
    assert told(run)["rejected_on_platform"] == ["paper 1"]
    client.match(conference, reviewers_per_paper=1).wait()
    client.decide(conference, acceptance_count=1).wait()
    assert [paper for paper, _, _ in exported("assignments")[0]] == ["2", "3"]
    decisions, warnings = exported("decisions")
    assert decisions == [("2", "decision", "Accepted"), ("3", "decision", "Rejected")]
    assert "export.decision_names" in warnings[-1]


def test_decisions_take_the_names_that_the_site_uses(client, conference, upload, exported):
    upload(
        {
            "conf-data.json": papers(("accept", "Accept (talk)"), ("reject", "Declined")),
            "reviews.csv": "paper,reviewer,score\n1,a,1\n2,a,2\n3,a,3",
        }
    )
    client.decide(conference, acceptance_count=1).wait()
    client.override(conference, "1", "reject", note="Agreed", author="PC").wait()
    decisions, warnings = exported("decisions")
    assert [name for _, _, name in sorted(decisions)] == ["Declined", "Declined", "Accept (talk)"]
    assert warnings == ["This changes 1 decision that the platform has: paper 1"]


def test_a_metareview_is_no_review(upload, listing):
    seats = "1,metareview,ada@ada.example\n1,metareview,bo@bo.example\n2,primary,bo@bo.example\n"
    reviews = "1,,1A,ada@ada.example,5\n1,,1B,bo@bo.example,4\n2,,2A,bo@bo.example,2\n"
    upload(
        {
            "conf-pcinfo.csv": COMMITTEE,
            "conf-pcassignments.csv": f"paper,action,email\n{seats}",
            "conf-reviews.csv": f"paper,title,review,email,Overall merit\n{reviews}",
        }
    )
    assert listing("reviews", "paper", "score") == [("2", 2)]
    assert listing("meta-reviews", "recommendation") == [(5,), (4,)]
    assert listing("reviewers", "role") == [("area_chair",), ("reviewer",), ("reviewer",)]
    assert listing("declines", "paper", "reviewer") == [("1", "bo@bo.example")]


def test_the_csv_downloads_give_titles_authors_and_statuses(upload, listing):
    upload(
        {
            "conf-data.csv": 'ID,Title,Status,"# Reviews"\n1,Moss,Submitted,3\n2,Fern,Draft,0\n',
            "conf-authors.csv": "paper,title,given_name,family_name,email,affiliation,iscontact\n"
            "1,Moss,Ria,Vale,ria@a.example,North U,yes\n1,Moss,Al,Aide,al@a.example,,nonauthor\n",
        }
    )
    assert listing("papers", "title", "status", "authors", "author_names") == [
        ("Moss", "active", ["ria@a.example", "al@a.example"], ["Ria Vale"]),
        ("Fern", "withdrawn", [], []),
    ]


def test_a_table_beside_the_committee_adds_to_it_and_a_stranger_is_named(upload, listing):
    own = "email,max_load\nada@ada.example,0\nbo@bo.exmaple,0\n"
    run = upload({"conf-pcinfo.csv": COMMITTEE, "reviewers.csv": own})
    assert told(run)["not_on_platform"] == ["bo@bo.exmaple in reviewers.csv, row 3"]
    assert listing("reviewers", "name", "max_load")[0] == ("Syn ada", 0)


def test_a_stored_decline_ends_when_the_platform_has_the_seat_again(store):
    def seats(action):
        rows = (f"1,{action},{name}@x.example\n" for name in ("ann", "bo"))
        return {"pcassignments.csv": "paper,action,email\n" + "".join(rows)}

    store.upload(seats("declined"))
    store.upload({"declines.csv": "paper,reviewer,reason\n1,bo@x.example,Declined by mail\n"})
    store.upload({"proposed.csv": "paper,reviewer\n1,ann@x.example\n"})
    assert store.read(DECLINES) == ["1 ann@x.example", "1 bo@x.example"]
    store.upload(seats("primary"))
    assert store.read(DECLINES) == ["1 bo@x.example"]
