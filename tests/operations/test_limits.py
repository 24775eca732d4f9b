"""Both sides of each limit, with the limit lowered, and inputs that once stalled a process."""

import io
import zipfile

import numpy as np
import pytest
import xlsxwriter

from peerage.client import BadInputError
from tests.support import stacks
from tests.support.folders import scores_csv


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    limits = {"max_pairs": 1_000_000, "max_json_objects": 200_001}
    with stacks.embedded(tmp_path_factory.mktemp("limited"), **limits) as stack:
        yield stack


def refusal(action, *arguments, **options):
    with pytest.raises(BadInputError) as caught:
        action(*arguments, **options)
    return " ".join([str(caught.value), *map(str, caught.value.faults)])


def blob_bytes(stack):
    folder = stack.daemons["gateway"].log.with_name("store") / "blobs"
    return sum(path.stat().st_size for path in folder.glob("org*/*/*"))


def diagonal(size):
    return "paper,reviewer,score\n" + "".join(f"p{n},r{n},1\n" for n in range(size))


def test_a_long_array_is_refused_with_its_first_faults_in_their_places(http, conference):
    url, good = f"/v1/conferences/{conference}/bids", {"paper": "1", "reviewer": "a", "bid": "no"}
    problem = http.post(url, json=[good] * 2500 + [{}] * 197_500).json()
    assert (problem["status"], problem["errors"][0]["row"]) == (422, 2501)
    assert "1,500 problems" in problem["detail"]
    assert "200,001 objects" in http.post(url, json=[{}] * 200_001).json()["detail"]
    bids = [good | {"paper": str(n)} for n in range(2500)]
    assert http.post(url, json=bids).json()["changes"]["bids"]["added"] == 2500
    refill = http.post(f"/v1/conferences/{conference}/refills", json={"pairs": [{}] * 100_000})
    assert "2,000 problems" in refill.json()["detail"]


@pytest.mark.parametrize(
    "body", [b"[" * 100_000, b"[1," * 30_000, b"9" * 100_000, b"\xff" * 70_000], ids=len
)
def test_a_large_body_that_is_no_json_is_the_callers_fault(http, conference, body):
    headers = {"Content-Type": "application/json"}
    reply = http.post(f"/v1/conferences/{conference}/bids", content=body, headers=headers)
    assert reply.status_code in (400, 422)


def test_text_and_lists_have_limits(client, conference, upload):
    authors = "a" * 300 + " b@x.example c@x.example"
    client.save(conference, "papers", [{"id": "1", "title": "a" * 10**6, "authors": authors}])
    assert next(client.records(conference, "papers"))["authors"] == ["b@x.example", "c@x.example"]
    for field, value in {"title": "a" * (10**6 + 1), "subjects": ["a"] * 10_001}.items():
        assert "the limit is" in refusal(
            client.save, conference, "papers", [{"id": "1", field: value}]
        )
    assert "which is the limit" in refusal(upload, {"papers.csv": b"id,title\n1," + b"a" * 2**24})


def test_few_scores_take_little_storage_and_a_dry_run_none(stack, client, conference, upload):
    before = blob_bytes(stack)
    assert upload({"scores.csv": diagonal(1000)}, dry_run=True).changes["signals"].added == 1
    tried = blob_bytes(stack)
    upload({"scores.csv": diagonal(1000)})
    assert upload({"scores.csv": diagonal(1000)}, dry_run=True).changes["signals"].unchanged == 1
    assert max(tried - before, blob_bytes(stack) - tried) < 200_000
    assert client.match(conference, reviewers_per_paper=1).wait().total == 1000


def test_too_many_pairs_are_refused_before_any_matrix_is_made(client, conference, upload):
    assert "1,001 papers by 1,001 reviewers" in refusal(upload, {"scores.csv": diagonal(1001)})
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, shape in {"scores": (10**6, 10**6), "papers": (1,), "reviewers": (1,)}.items():
            with archive.open(f"{name}.npy", "w") as array:
                header = {"descr": "<f8", "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(array, header)
    assert "PEERAGE_MAX_PAIRS" in refusal(upload, {"scores.npz": file.getvalue()})
    upload({"bids.csv": diagonal(1001).replace("score", "bid")})
    assert "PEERAGE_MAX_PAIRS" in refusal(client.match(conference).wait)


def test_a_stray_cell_far_away_is_only_a_warning(client, conference, upload):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "title"])
        sheet.write_row(1, 0, [7, "Moss"])
        sheet.write("XFD1048576", "x")
    (warning,) = upload({"papers.xlsx": file.getvalue()}).warnings
    assert "no heading" in warning
    assert [(p["id"], p["title"]) for p in client.records(conference, "papers")] == [("7", "Moss")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("conference.toml", "a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("conference.toml", "a = " + "9" * 5000, "too long a number"),
        ("9" * 5000 + ".pdf", "x", "path of over"),
        (f"signals/{'a' * 300}.csv", scores_csv([[1]]), "rename the file"),
    ],
    ids=lambda value: value[:12],
)
def test_an_odd_file_is_bad_input(upload, name, content, cause):
    assert cause in refusal(upload, {name: content})


@pytest.mark.parametrize("unit", [1e-200, 5e-324, 1e14])
def test_the_unit_of_scores_changes_no_decision(client, conference, unit):
    reviews = [
        {"paper": str(paper), "reviewer": name, "score": (paper + extra) * unit}
        for paper in range(1, 6)
        for name, extra in (("a", 0), ("b", paper % 2))
    ]
    client.save(conference, "reviews", reviews)
    if unit < 1:
        assert "multiply them" in refusal(client.decide(conference).wait)
    else:
        run = client.decide(conference).wait()
        assert {row.paper for row in client.decisions(run) if row.decision == "accept"} == {
            "4",
            "5",
        }


def test_a_huge_minimum_load_ends_soon(client, conference, upload):
    upload({"scores.csv": scores_csv(np.eye(6))})
    run = client.match(conference, min_load=1_000_000, time_limit=1).wait()
    assert "lower `min_load` to 3" in [fix.description for fix in run.shortage.fixes]


def test_a_request_that_only_reads_is_not_remembered(stack, client, http, conference, upload):
    upload({"scores.csv": scores_csv([[0.5]])})
    url, headers = f"/v1/conferences/{conference}/score-requests", {"Idempotency-Key": "same"}
    for score in (0.5, 0.25):
        upload({"scores.csv": scores_csv([[score]])})
        reply = http.post(url, json={"papers": ["p0"], "reviewers": ["r0"]}, headers=headers)
        assert reply.json()["scores"] == [[score]]
