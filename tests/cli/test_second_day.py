"""Going on from an earlier result, and bringing a stored conference in step with its folder."""

import re
import shutil

import pytest

from tests.change.conftest import FILES
from tests.support.folders import read_csv, reference, scores_csv, write
from tests.support.stacks import peerage


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "folder", FILES)


def run(*arguments, status=0):
    done = peerage(*arguments)
    assert done.returncode == status, done.stderr
    return " ".join((done.stdout + done.stderr).split())


def changes(out):
    return [f"{c['change']} {c['paper']} {c['reviewer']}" for c in read_csv(out / "changes.csv")]


def seats(out):
    return {(row["paper"], row["reviewer"]) for row in read_csv(out / "assignment.csv")}


def test_one_decline_moves_one_seat_of_aamas(command, tmp_path):
    folder, out = shutil.copytree(reference("aamas2015"), tmp_path / "folder"), tmp_path / "out"
    command("match", folder)
    before = seats(out)
    paper, reviewer = min(before)
    write(folder, {"declines.csv": f"paper,reviewer\n{paper},{reviewer}\n"})
    command("match", folder, "--since", out)
    assert (before - seats(out), len(seats(out))) == ({(paper, reviewer)}, len(before))


def test_hand_edits_stay_and_one_that_breaks_a_rule_is_named(folder, tmp_path):
    out = tmp_path / "out"
    run("match", folder, "--out", out)
    write(folder, {"conflicts.csv": "paper,reviewer\np1,r3\n"})
    edited = "Paper;Reviewer\r\np0;r0\r\np0;R3\r\np1;r0\r\np1;r3\r\np2;r2\r\n"
    (out / "assignment.csv").write_text(edited, "utf-16")
    said = run("match", folder, "--out", out, "--since", out)
    assert "r3 is taken off paper p1: conflict" in said
    assert changes(out) == ["removed p1 r3", "added p1 r4", "added p2 r4"]

    write(folder, {"declines.csv": "paper,reviewer\np2,r4\n"})
    run("match", folder, "--out", out, "--since", out)
    assert changes(out) == ["removed p2 r4", "added p2 r3"]  # r1 was taken off it two runs ago.


def test_written_reviews_keep_their_seats(folder, tmp_path):
    earlier = write(tmp_path / "earlier", {"assignment.csv": "paper,reviewer\np0,r2\np0,r3\n"})
    write(folder, {"reviews.csv": "paper,reviewer,score\np0,r2,3\np0,r3,4\np1,r1,5\n"})
    said = run("match", folder, "--out", tmp_path / "afresh")
    assert "have no seat: r2 on paper p0, r3 on paper p0" in said

    write(folder, {"declines.csv": "paper,reviewer\np0,r2\n"})
    said = run("match", folder, "--out", tmp_path / "out", "--since", earlier)
    assert {("p0", "r2"), ("p0", "r3")} <= seats(tmp_path / "out")
    assert "have no seat: r1 on paper p1" in said


def test_an_infeasible_second_day_leaves_the_assignment_in_place(folder, tmp_path):
    out = tmp_path / "out"
    run("match", folder, "--out", out)
    before = seats(out)
    write(folder, {"declines.csv": "paper,reviewer\np0,r1\np0,r3\np0,r4\n"})
    said = run("match", folder, "--out", out, "--since", out, status=3)
    assert "move r2 from paper p1 to paper p0" in said
    assert seats(out) == before


def test_the_decisions_that_changed_are_listed(tmp_path):
    out, options = tmp_path / "out", ["--set", "decisions.acceptance_count=1"]
    for scores, since in [([[5], [3], [1]], []), ([[2], [3], [1]], ["--since", out])]:
        folder = write(tmp_path / "folder", {"reviews.csv": scores_csv(scores)})
        run("decide", folder, "--out", out, *options, *since)
    listed = [list(row.values()) for row in read_csv(out / "decision-changes.csv")]
    assert listed == [["p0", "accept", "reject"], ["p1", "reject", "accept"]]


def test_a_stored_conference_is_brought_in_step_with_its_folder(folder, tmp_path):
    out = tmp_path / "out"
    store = ["--data", tmp_path / "store", "--out", out]
    [conference] = re.findall(r"\((\w+_\w{8,})\)", run("match", folder, *store))
    store += ["--conference", conference]
    write(folder, {"papers.csv": FILES["papers.csv"].replace("Moss", "Mosses")})
    write(folder, {"conflicts.csv": "paper,reviewer\np0,r1\n"})

    run("ingest", folder, *store, "--dry-run")
    shown = [(d["kind"], d["old"], d["new"]) for d in read_csv(out / "import-changes.csv")]
    assert (shown[0], len(shown)) == (("papers", "Moss", "Mosses"), 2)
    assert "Stale assignment. In conflict now: r1 on paper p0" in run("ingest", folder, *store)
    assert "Stale" not in run("match", folder, *store, "--since", out)
    assert changes(out) == ["removed p0 r1", "added p0 r4"]
    (folder / "conflicts.csv").unlink()
    assert "kept as stored: conflicts (1). To" in run("ingest", folder, *store)
    assert "there is no conference 'typo'" in run("match", folder, *store[:-1], "typo", status=2)
