import json
from collections import Counter

import numpy as np
import pytest

from tests.support.folders import read_csv, scores_csv, write
from tests.support.stacks import peerage


def test_the_demo_writes_every_result(command, tmp_path):
    done = command("demo", "--papers", 20, "--export", "cmt", run=peerage)
    out = tmp_path / "out"
    assert "Synthetic" in done.stdout
    assert len(done.stdout.splitlines()) <= 24
    assert "Warning" not in done.stderr
    assert "Synthetic" in (out / "report.html").read_text()
    assert all(row["abstract"].endswith("is synthetic.") for row in read_csv(out / "papers.csv"))
    with np.load(out / "scores.npz") as arrays:
        assert arrays["scores"].shape == (20, len(read_csv(out / "reviewers.csv")))
        assert 0 <= arrays["scores"].min() < arrays["scores"].max() <= 1
        assert len(read_csv(out / "scores.csv")) == arrays["scores"].size
    pairs = [row for row in read_csv(out / "assignment.csv") if row["role"] == "reviewer"]
    assert set(Counter(row["paper"] for row in pairs).values()) == {3}
    reviews = read_csv(out / "synthetic-conference/reviews.csv")
    assert {(r["paper"], r["reviewer"]) for r in reviews} == {
        (p["paper"], p["reviewer"]) for p in pairs
    }
    assert json.loads((out / "assignment.json").read_text())["status"] == "optimal"
    assert Counter(row["decision"] for row in read_csv(out / "decisions.csv"))["accept"] == 8
    assert (out / "cmt-assignments.xml").read_text().count("<user ") == 60


@pytest.mark.everywhere
def test_no_feasible_assignment_is_status_3_and_leaves_no_earlier_pairs(command, tmp_path):
    folder = write(tmp_path / "in", {"scores.csv": scores_csv([[1, 2]])})
    command("match", folder, "--set", "matching.reviewers_per_paper=2", "--export", "easychair")
    assert (tmp_path / "out/easychair-assignments.csv").exists()
    assert len(read_csv(tmp_path / "out/assignment.csv")) == 2
    (own := tmp_path / "out/hotcrp-pcassignments.csv").write_text("The user's own")
    printed = command("match", folder, status=3).stdout
    assert "1 missing. To fix it, lower `reviewers_per_paper` to 2." in printed
    assert [*(tmp_path / "out").glob("*assignment*.csv")] == [own]
    assert json.loads((tmp_path / "out/assignment.json").read_text())["shortage"]["missing"] == 1


@pytest.mark.everywhere
def test_bad_input_is_status_2_with_its_place(command, tmp_path):
    folder = write(tmp_path / "in", {"reviews.csv": "paper,reviewer,score\n1,a,good"})
    assert "reviews.csv, row 2, score: got 'good'" in command("run", folder, status=2).stderr


def test_a_wrong_setting_is_refused_with_the_right_ones(tmp_path):
    result = peerage("run", tmp_path, "--out", tmp_path / "out", "--set", "matching.load=3")
    assert result.returncode == 2
    assert "max_load" in result.stderr


@pytest.mark.everywhere
def test_a_named_encoding_is_used_and_a_wrong_name_is_refused(command, tmp_path):
    folder = write(tmp_path / "in", {"reviewers.csv": "id,name\nr,Łukasz".encode("cp1250")})
    command("ingest", folder, "--encoding", "cp1250")
    assert read_csv(tmp_path / "out/reviewers.csv")[0]["name"] == "Łukasz"
    assert (
        "--encoding: got 'polish'"
        in command("ingest", folder, "--encoding", "polish", status=2).stderr
    )


def test_a_wrong_key_is_status_1(embedded, tmp_path):
    options = "--out", tmp_path / "out", "--server", embedded.url
    result = peerage("run", tmp_path, *options, api_key="wrong")
    assert (result.returncode, result.stderr) == (1, "Error: The API key is not known.\n")


def test_a_key_is_printed_alone_and_can_be_revoked_once(tmp_path):
    key = peerage("keys", "create", "--org", "Moss", "--data", tmp_path).stdout
    assert key.startswith("peerage_")
    assert len(key.split()) == 1
    revocations = [peerage("keys", "revoke", "--data", tmp_path, stdin=key) for _ in range(2)]
    assert [result.returncode for result in revocations] == [0, 2]


@pytest.mark.everywhere
def test_an_audited_file_takes_the_place_of_the_folders_own_assignment(command, tmp_path):
    files = {"scores.csv": scores_csv([[1, 2]]), "proposed.csv": "paper,reviewer\np0,r0"}
    (tmp_path / "theirs.csv").write_text("paper,reviewer\np0,r1")
    folder = write(tmp_path / "in", files)
    printed = command("audit", folder, "--assignment", tmp_path / "theirs.csv").stdout
    assert "1 pair, total 2.000" in printed
    assert "paper p0 lacks 2 reviewers" in printed


@pytest.mark.parametrize("words", ["service scoring", "migrate"])
def test_a_command_for_servers_says_which_settings_it_lacks(words):
    result = peerage(*words.split())
    assert result.returncode == 1
    assert "PEERAGE_DATABASE_URL" in result.stderr
