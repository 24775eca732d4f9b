"""Going on from an earlier result, and bringing a stored conference in step with its folder."""

import json
import re
import shutil

import pytest

from tests.change.conftest import FILES
from tests.support.commands import peerage
from tests.support.folders import read_csv, reference, scores_csv, write
from tests.support.stacks import key_of

pytestmark = pytest.mark.usefixtures("warm_server")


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
    assert "r3 on paper p1 (conflict" in said
    assert changes(out) == ["removed p1 r3", "added p1 r4", "added p2 r4"]

    write(folder, {"declines.csv": "paper,reviewer\np2,r4\n"})
    run("match", folder, "--out", out, "--since", out)
    assert changes(out) == ["removed p2 r4", "added p2 r3"]  # r1 was taken off it two runs ago.


def test_written_reviews_keep_their_seats(folder, tmp_path):
    earlier = write(tmp_path / "earlier", {"assignment.csv": "paper,reviewer\np0,r2\np0,r3\n"})
    write(folder, {"reviews.csv": "paper,reviewer,score\np0,r2,3\np0,r3,4\np1,r1,5\n"})
    written = {("p0", "r2"), ("p0", "r3"), ("p1", "r1")}
    run("match", folder, "--out", tmp_path / "afresh")
    assert written <= seats(tmp_path / "afresh")

    write(folder, {"declines.csv": "paper,reviewer\np0,r2\n"})
    run("match", folder, "--out", tmp_path / "out", "--since", earlier)
    assert written <= seats(tmp_path / "out")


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
    assert listed == [["p0", "accept", "reject", ""], ["p1", "reject", "accept", ""]]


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
    said = run("ingest", folder, *store)
    assert (
        "Stale assignment: Assigned reviewers are now in conflict with their paper: r1 on" in said
    )
    assert "Stale" not in run("match", folder, *store, "--since", out)
    assert changes(out) == ["removed p0 r1", "added p0 r4"]
    (folder / "conflicts.csv").unlink()
    assert "kept as stored: conflicts (1). To" in run("ingest", folder, *store)
    assert "there is no conference 'typo'" in run("match", folder, *store[:-1], "typo", status=2)


def test_ids_that_lost_their_zeros_are_known_and_wholly_other_ids_are_refused(tmp_path):
    reviews = "paper,reviewer,score\np0,r0,5\np1,r0,3\np2,r2,1\n"
    files = {n: re.sub(r"\b[pr](\d)(?=,)", r"00\1", text) for n, text in FILES.items()}
    files["reviews.csv"] = re.sub(r"[pr](\d)", r"00\1", reviews)
    folder, out = write(tmp_path / "folder", files), tmp_path / "out"
    run("run", folder, "--out", out)
    before, tables = seats(out), [out / "assignment.csv", out / "decisions.csv"]
    assert ("000", "001") in before
    for has_seats in (True, False):
        for table in tables:
            table.write_text(re.sub(r"(?m)(^|(?<=,))00(?=\d,)", "", table.read_text()))
        assert ("0", "1") in seats(out)
        if not has_seats:
            history = json.loads((out / "history.json").read_text())
            (out / "history.json").write_text(json.dumps(history | {"assignment": {}}))
        assert "Taken off" not in run("run", folder, "--out", out, "--since", out)
        assert (seats(out), changes(out)) == (before, [])
        assert read_csv(out / "decision-changes.csv") == []

    def written():
        return json.loads((out / "history.json").read_text())["assignment"]

    remembered = written()
    for command, table, text in [
        ("match", tables[0], "paper,reviewer\n77,001\n"),
        ("match", tables[0], "paper,reviewer\n001,77\n"),
        ("decide", tables[1], "paper,decision\n77,accept\n"),
    ]:
        table.write_text(text)
        said = run(command, folder, "--out", out, "--since", out, status=2)
        assert ("is in the conference: it has 77, and" in said, "Taken off" in said) == (
            True,
            False,
        )
        assert (table.read_text(), written()) == (text, remembered)


def test_a_pair_added_by_hand_stays_and_so_does_a_column(folder, tmp_path):
    out, committee = tmp_path / "out", "id,max_load\n" + "".join(f"r{n},2\n" for n in range(5))
    run("match", write(folder, {"reviewers.csv": committee}), "--out", out)
    # r1 has p0 and p2, and is put in place of r2 on p1.
    rows = "p0;r0;9;sent\np0;r1;8;asked twice\np1;r0;9;\np1;R1;8;=mine\np2;r1;9;\np2;r2;8;\n"
    (out / "assignment.csv").write_text("paper;reviewer;Score;My note\n" + rows)
    said = run("match", folder, "--out", out, "--since", out)
    assert changes(out) == ["removed p0 r1", "added p0 r4"]
    assert "r1 on paper p0 (over their max_load of 2)" in said
    assert "what you wrote of r1 on paper p0 (My note: asked twice)" in said
    run("match", folder, "--out", out, "--since", out)
    notes = {(r["paper"], r["reviewer"]): r["My note"] for r in read_csv(out / "assignment.csv")}
    written = {pair: note for pair, note in notes.items() if note}
    assert written == {("p0", "r0"): "sent", ("p1", "r1"): "'=mine"}


def test_what_a_co_chair_changed_meanwhile_is_not_undone(embedded, folder, tmp_path):
    out, table = tmp_path / "out", tmp_path / "out" / "assignment.csv"
    with embedded.client() as client:
        conference = client.create_conference("Synthetic").id

        def match(*more):
            options = ["--out", out, "--server", embedded.url, "--conference", conference, *more]
            done = peerage("match", folder, *options, api_key=key_of(client))
            return done.returncode, " ".join(done.stderr.split())

        match()
        swap = client.swap(conference, {"paper": "p0", "remove": "r1", "add": "r3"}).wait()
        write(folder, {"conflicts.csv": "paper,reviewer\np1,r4\n"})
        status, said = match("--since", out)
        assert (status, client.assignment(conference).id) == (2, swap.id)
        assert said.endswith("r1 was taken off paper p0 r3 was put on paper p0")
        assert not list(client.records(conference, "conflicts"))

        table.write_text(table.read_text().replace("p0,r1", "p0,r3").replace("p2,r2", "p2,r4"))
        status, said = match("--since", out)
        assert (status, "Restore" in said) == (0, False)
        assert {("p0", "r3"), ("p2", "r4")} <= seats(out)
