"""Corrected spreadsheets: what they change is shown first, and nothing goes in silence."""

import pytest

from peerage.client import BadInputError
from peerage.shared.synthetic.typesetting import typeset
from tests.change.conftest import FILES, pair, stale, text_of
from tests.support.notices import told


def ids(client, conference, kind):
    return [record["id"] for record in client.records(conference, kind)]


def differences(run):
    return [" ".join(filter(None, each.model_dump().values())) for each in run.differences]


def test_the_rows_of_a_desk_rejected_paper_count_when_it_is_active_again(
    client, conference, upload
):
    upload(
        {
            "papers.csv": "id,status\n1,desk_rejected\n",
            "reviewers.csv": "id\na\nb\nc\n",
            "bids.csv": "paper,reviewer,bid\n1,a,1\n1,b,0.2\n1,c,0.8\n",
            "conflicts.csv": "paper,reviewer\n1,a\n",
        }
    )
    client.save(conference, "papers", [{"id": "1", "status": "active"}])
    run = client.match(conference, reviewers_per_paper=1).wait()
    assert [each.reviewer for each in client.pairs(run)] == ["c"]


@pytest.mark.everywhere
def test_a_sync_removes_what_its_tables_lack_and_the_dry_run_names_each(
    client, conference, upload, first
):
    upload({"declines.csv": "paper,reviewer\np1,r3\n"})
    client.save(conference, "reviews", [pair("p0", "r0", score=3), pair("p2", "r2", score=4)])
    shorter = {
        "papers.csv": FILES["papers.csv"].replace("p2,Lichen,3\n", ""),
        "reviewers.csv": "id,email\n" + "".join(f"r{n},r{n}@u{n}.example\n" for n in (1, 2, 3)),
        "declines.csv": "paper,reviewer\n",
    }
    tried = upload(shorter, sync=True, dry_run=True)
    assert sorted(differences(tried)) == [
        "declines removed p1 r3",
        "papers changed p2 status active withdrawn",
        "reviewers changed r0 dropped_out false true",
        "reviewers removed r4",
    ]
    assert "declines,removed,p1,r3" in text_of(client, tried, "import-changes.csv")
    assert (len(ids(client, conference, "reviewers")), stale(client, first)) == (5, {})

    assert differences(upload(shorter, sync=True)) == differences(tried)
    assert ids(client, conference, "reviewers") == ["r0", "r1", "r2", "r3"]
    assert [review["reviewer"] for review in client.records(conference, "reviews")] == ["r0", "r2"]
    assert not upload(shorter, sync=True).differences

    client.delete(conference, "reviewers", "r2")
    assert len(list(client.records(conference, "reviews"))) == 2
    client.delete(conference, "reviewers", "r2", erase=True)
    assert len(list(client.records(conference, "reviews"))) == 1


def test_a_sync_of_another_conferences_papers_is_refused(client, conference, upload, first):
    client.save(conference, "reviews", [pair("p0", "r0", score=3)])
    with pytest.raises(BadInputError, match="Is it the right conference"):
        upload({"papers.csv": "id\n71\n72\n"}, sync=True)


def test_a_blank_status_that_would_undo_an_imported_withdrawal_is_a_warning(
    client, conference, upload, first
):
    upload({"papers.csv": "id,status\np1,withdrawn\n"})
    tried = upload({"papers.csv": "id,status\np0,\np1,\n"}, dry_run=True)
    assert differences(tried) == ["papers changed p1 status withdrawn active"]
    assert told(tried)["papers_active_again"] == ["paper p1"]
    client.save(conference, "papers", [{"id": "p0", "status": "withdrawn"}])
    assert "records" in stale(client, tried)


def test_a_dry_run_lists_the_name_and_the_settings(upload, first):
    tried = upload({"conference.toml": 'name = "Moss"\n[matching]\nmax_load = 4\n'}, dry_run=True)
    assert sorted(differences(tried)) == [
        "settings changed matching.max_load 2 4",
        "settings changed name Synthetic test conference Moss",
    ]


def test_a_dry_run_counts_every_file(upload):
    pdf = typeset("Synthetic growth of mosses", "On the growth of mosses.", [])
    tried = upload({f"papers/{number}.pdf": pdf for number in range(48)}, dry_run=True)
    assert list(tried.file_counts.values()) == [48]


def test_a_mistyped_column_option_is_refused_and_a_vital_column_can_be_left_unread(upload):
    files = {"papers.csv": "id,Contact mails,Conflicts\n1,a@a.example,0\n"}
    with pytest.raises(BadInputError) as refusal:
        upload(files, columns={"Contact mials": "authors", "Conflicts": ""})
    assert [fault.field for fault in refusal.value.faults] == ["column"]
    upload(files, columns={"Contact mails": "authors", "Conflicts": ""})
