import io
import json

import numpy as np
import pytest

from peerage.client import BadInputError
from peerage.shared.synthetic.typesetting import typeset
from tests.support.notices import told


def faults(upload, files):
    with pytest.raises(BadInputError) as refusal:
        upload(files)
    return refusal.value.faults


def test_every_problem_is_listed_with_its_place_and_nothing_changes(client, conference, upload):
    found = faults(
        upload,
        {
            "conference.toml": 'name = "New"\n[matching]\nmax_lod = 3',
            "papers.csv": "id,reviewers_needed\n1,many\n,2\n3,1",
            "reviewers.csv": "id,role\nann,boss\nbob,",
            "bids.csv": "paper,reviewer,bid\n3,bob,keen\n3,bobb,eager",
        },
    )
    assert [(f.file, f.row, f.field) for f in found] == [
        ("bids.csv", 2, "bid"),
        ("bids.csv", 3, "reviewer"),
        ("conference.toml", None, "matching.max_lod"),
        ("papers.csv", 2, "reviewers_needed"),
        ("papers.csv", 3, "id"),
        ("reviewers.csv", 2, "role"),
    ]
    assert "one of eager" in found[0].message
    assert "did you mean 'bob'" in found[1].message
    assert not any(client.inventory(conference).counts.values())
    assert client.conference(conference).name != "New"


def test_a_repeated_row_is_read_once_unless_it_contradicts_itself(upload):
    reviews = "paper,reviewer,score\n1,a,4\n2,a,1\n1,a,{}"
    assert (
        "1 repeated record was read once" in upload({"reviews.csv": reviews.format(4)}).warnings[0]
    )
    (fault,) = faults(upload, {"reviews.csv": reviews.format(5)})
    assert str(fault) == "reviews.csv, row 4, score: 5.0 contradicts 4.0 in reviews.csv, row 2"


def test_rows_about_a_withdrawn_paper_are_kept_and_counted(client, conference, upload):
    run = upload(
        {
            "papers.csv": "id,status\n1,Withdrawn\n2,Desk Reject\n3,Awaiting Decision",
            "bids.csv": "paper,reviewer,bid\n1,a,1\n2,a,1\n3,a,1",
        }
    )
    assert run.warnings == []
    assert client.inventory(conference).counts["papers"] == 1


def test_openreviews_data_set_layout_is_read(client, conference, upload):
    note = {"id": "n1", "content": {"title": {"value": "Moss"}, "abstract": {"value": "Green."}}}
    upload(
        {
            "set/submissions.json": json.dumps({"n1": note}),
            "set/archives/~Ann_Lee1.jsonl": json.dumps({"id": "x", "content": {"title": "Fern"}}),
            "__MACOSX/set/._submissions.json": b"\0\5",
        }
    )
    (paper,), (reviewer,) = (client.records(conference, kind) for kind in ("papers", "reviewers"))
    assert (paper["id"], paper["title"], paper["abstract"]) == ("n1", "Moss", "Green.")
    assert (reviewer["id"], reviewer["publications"]) == ("~Ann_Lee1", 1)


def test_pdfs_fill_in_what_the_table_lacks_and_a_bad_one_is_a_warning(client, conference, upload):
    pdfs = {
        f"pdfs/{n}.pdf": typeset(f"Moss {n}", f"We count to {n}.", ["Body."]) for n in range(30)
    }
    table = "id,title\n0,Given\n" + "".join(f"{n},\n" for n in range(1, 31))
    run = upload(pdfs | {"papers.csv": table, "pdfs/30.pdf": "not a PDF"})
    assert told(run) == {"files_not_read": ["pdfs/30.pdf: is not a PDF"]}
    papers = {p["id"]: (p["title"], p["abstract"]) for p in client.records(conference, "papers")}
    assert papers["0"] == ("Given", "We count to 0.")
    assert papers["29"] == ("Moss 29", "We count to 29.")
    assert len([job for job in client.jobs(conference) if job.parent == run.id]) == 2

    again = upload(pdfs)
    assert again.changes["papers"].unchanged == 30
    assert [job for job in client.jobs(conference) if job.parent == again.id] == []


def test_an_npz_is_never_unpickled(upload):
    buffer = io.BytesIO()
    np.savez(buffer, scores=np.ones((1, 1)), papers=np.array(["p"], object), reviewers=["r"])
    (fault,) = faults(upload, {"scores.npz": buffer.getvalue()})
    assert "dtype=str" in fault.message


def test_an_upload_that_is_no_zip_is_bad_input(client, conference, tmp_path):
    (tmp_path / "papers.zip").write_text("id\n1")
    with pytest.raises(BadInputError, match="not a zip"):
        client.import_folder(conference, tmp_path / "papers.zip").wait()
