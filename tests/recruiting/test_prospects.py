"""Reading prospects, and keeping them apart from the committee."""

import pytest

from peerage.client import BadInputError
from peerage.shared.records import erasure
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import digest_of
from peerage.shared.synthetic.typesetting import typeset
from tests.support import prospects
from tests.support.folders import imported


def states(client, conference):
    return {each.id: each.state for each in client.prospects(conference)}


def chosen(client, conference, **settings):
    return [each.prospect for each in client.recruit(conference, **settings).wait().recruits]


@pytest.mark.everywhere
def test_prospects_are_in_no_result_and_make_none_stale(client, conference, load, tmp_path):
    theirs = ["prospects.csv", *(f"archives/{name}.jsonl" for name in ("fay", "val", "vic"))]
    load(dict.fromkeys(theirs))
    match = client.match(conference, max_load=4).wait()
    assert load({"conflicts.csv": "paper,reviewer\nv0,val\n"}).warnings == []
    assert set(chosen(client, conference)) == {"val", "vic"}
    client.invite_prospects(conference, "val")

    assert client.assignment(conference, match.id).stale == []
    scores = client.score(conference).wait()
    assert (scores.reviewers, client.inventory(conference).counts["archives"]) == (4, 12)
    for name in ("reviewers.csv", "found-conflicts.csv", "report.html"):
        assert "Cinder" not in client.download_current(conference, name, tmp_path).read_text()
    assert not list(client.records(conference, "conflicts"))


def test_without_a_list_of_reviewers_a_prospects_archive_makes_no_member(client, conference, load):
    load({"reviewers.csv": None})
    assert [each["id"] for each in client.records(conference, "reviewers")] == [
        "r0",
        "r1",
        "r2",
        "r3",
    ]


def test_a_list_without_ids_is_read_with_its_replies(client, conference, load):
    table = (
        "First name;Last name;E-mail;Status\nFay;Bracken;FAY@one.example;\n"
        "Val;Cinder;val@two.example;Declined\nVic;Pumice;vic@three.example;no reply yet\n"
    )
    archives = {f"archives/{name}.jsonl": None for name in ("fay", "val", "vic")}
    load(archives | {"prospects.csv": table, "archives/Fay Bracken.jsonl": prospects.archive("ab")})
    assert [(each.id, each.state, each.publications) for each in client.prospects(conference)] == [
        ("fay@one.example", "listed", 2),
        ("val@two.example", "declined", 0),
        ("vic@three.example", "invited", 0),
    ]
    assert chosen(client, conference, count=3) == ["fay@one.example"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("r0,Zed Other,zed@z.example,", "another person on the committee"),
        ("val,Zed Other,zed@z.example,", "an earlier row"),
        ("zed,Zed Other,zed@z.example,purple", "invited, accepted or declined"),
    ],
)
def test_a_mistake_in_the_list_is_named(load, row, message):
    table = prospects.FOLDER["prospects.csv"].replace("institution", "reply")
    with pytest.raises(BadInputError, match=message):
        load({"prospects.csv": table.replace("Tephra Institute", "") + row})


def test_a_sync_drops_the_unlisted_but_remembers_who_declined(client, conference, load):
    load()
    client.record_answers(conference, "declined", "val")
    client.save_prospects(conference, [{"id": "zed", "email": "zed@z.example"}])
    shorter = {"prospects.csv": "id,email\nfay,fay@one.example\n"}
    load(shorter | {"archives/val.jsonl": None, "archives/vic.jsonl": None}, sync=True)
    assert states(client, conference) == {"fay": "listed", "val": "declined", "zed": "listed"}
    load()
    assert "val" not in chosen(client, conference, count=9)
    client.delete_prospect(conference, "zed")
    assert "zed" not in states(client, conference)


def test_members_repeats_and_the_unqualified_are_not_proposed(client, conference, load):
    more = "again,V. Cinder,VAL+x@two.example,\nmoved,Val Cinder,v@new.example,Tephra Institute\n"
    more += "member,Cleo Reed,cleo@r0.example,\n"
    load({"prospects.csv": prospects.FOLDER["prospects.csv"] + more})
    assert len(chosen(client, conference, count=9)) == 3
    assert chosen(client, conference, count=9, min_publications=3) == ["val", "fay"]


@pytest.mark.everywhere
def test_earlier_committees_and_authors_are_drawn_on_without_a_list(client, conference, load):
    earlier = client.create_conference("Synthetic, last year").id
    files = {
        "reviewers.csv": "id,name,email,dropped_out\na,Ada Tuff,ada@a.example,\n"
        "b,Bo Slag,bo@b.example,true\nc,Cleo Reed,cleo@r0.example,\n",
        **{f"archives/{name}.jsonl": prospects.archive(prospects.VOLCANOES) for name in "ab"},
    }
    imported(client, earlier, files, prepare=False)
    load(
        dict.fromkeys(
            name
            for name in prospects.FOLDER
            if name.startswith(("pros", "archives/v", "archives/f"))
        )
    )
    assert chosen(client, conference, count=9, sources=["committees"]) == ["ada@a.example"]
    run = client.recruit(conference, count=3).wait()
    assert {each.source for each in run.recruits} == {"committees", "authors"}
    for each in run.recruits:
        assert {paper[0] for paper in each.papers} == {"v"}
        assert each.prospect[:2] not in each.papers
    client.record_answers(conference, "accepted", "ada@a.example")
    ada = next(r for r in client.records(conference, "reviewers") if r["name"] == "Ada Tuff")
    assert ada["publications"] == 3


def test_declared_and_found_conflicts_hold_and_follow_a_new_member(client, conference, load):
    papers = prospects.FOLDER["papers.csv"].replace("v1@v1-lab", "colleague@two")
    load({"papers.csv": papers, "conflicts.csv": "paper,reviewer\nv0,val@two.example\n"})
    recruits = client.recruit(conference, count=3).wait().recruits
    assert next(each.papers for each in recruits if each.prospect == "val") == ["v2", "v3"]
    client.record_answers(conference, "accepted", "val")
    assert {each.paper for each in client.found_conflicts(conference, reviewer="val")} == {
        "v0",
        "v1",
    }


def test_uploaded_scores_that_cover_prospects_are_used(client, conference, load):
    fit = {"r0": 0.2, "r1": 0.2, "r2": 0.2, "r3": 0.2, "fay": 0.9, "val": 0.3, "vic": 0.1}
    rows = (f"{t}{n},{name},{s}\n" for t in "fv" for n in range(4) for name, s in fit.items())
    load({"scores.csv": "paper,reviewer,score\n" + "".join(rows)})
    run = client.recruit(conference).wait()
    assert [(each.prospect, each.gain) for each in run.recruits] == [("fay", 2.7), ("val", 0.5)]
    match = client.match(conference, max_load=4).wait()
    assert {pair.reviewer for pair in client.pairs(match)} == {"r0", "r1", "r2", "r3"}


def test_a_prospects_pdf_is_kept_scored_and_handed_on(stack, client, conference, load):
    title, abstract = (prospects.text(prospects.VOLCANOES, n) for n in (0, 3))
    pdf = typeset(title, f"{abstract}. " * 9, [abstract] * 5)
    load({"archives/vic.jsonl": None, "archives/vic/lava.pdf": pdf})
    with stack.database.read() as tx:
        row = tx.execute(schema.conferences.select().filter_by(id=conference)).one()
        assert digest_of(pdf) in erasure.blobs_in_use(tx, row.organisation_id)
    assert set(chosen(client, conference)) == {"val", "vic"}
    client.record_answers(conference, "accepted", "vic")
    assert [each["title"] for each in client.records(conference, "archives", reviewer="vic")] == [
        title
    ]
