"""A folder of results carries what the next command needs, and nobody's work in it is lost."""

import json
import os
import stat

import pytest

from peerage.cli import choices, out_folder
from peerage.cli.choices import Choice
from peerage.cli.history import load_history
from peerage.client import BadInputError
from peerage.shared.runtime.config import Config
from tests.support.commands import peerage
from tests.support.folders import read_csv, scores_csv, write

REVIEWS = "".join(f"p{p},r{(p + n) % 4},{9 - p - n}\n" for p in range(5) for n in (0, 1))
FILES = {
    "scores.csv": scores_csv([[4, 3, 2, 1]] * 5),
    "reviews.csv": f"paper,reviewer,score\n{REVIEWS}",
}
PLAN = "paper,extra_reviews,early_reject,reviewers_needed\np0,0,true,\np2,1,false,3\n"


def run(*arguments, status=0):
    done = peerage(*arguments)
    assert done.returncode == status, done.stderr
    return " ".join((done.stdout + done.stderr).split())


def decisions(out):
    return {row["paper"]: row["decision"] for row in read_csv(out / "decisions.csv")}


def is_private(path):
    return not stat.S_IMODE(path.stat().st_mode) & 0o077


@pytest.mark.usefixtures("warm_server")
def test_later_commands_inherit_the_plan_and_the_settings_and_lose_no_edit(tmp_path):
    folder, out = write(tmp_path / "folder", FILES), tmp_path / "out"
    out.mkdir(mode=0o755)
    plan = write(tmp_path, {"plan.csv": PLAN}) / "plan.csv"
    run("match", folder, "--out", out, "--plan", plan, "--set", "matching.reviewers_per_paper=2")
    plan.unlink()
    run("decide", folder, "--out", out, "--since", out)
    assert [decisions(out)[paper] for paper in ("p0", "p1", "p2")] == [
        "reject",
        "accept",
        "undecided",
    ]
    report = (out / "report.html").read_text()
    assert ("<h2>Assignment</h2>" in report, "<h2>Decisions</h2>" in report) == (True, True)
    assert all(map(is_private, (out, *out.iterdir())))

    table = out / "assignment.csv"
    table.write_text(edited := table.read_text().replace("problem", "problem,Mine", 1))
    assert "--since" in run("match", folder, "--out", out, status=2)
    assert table.read_text() == edited
    run("match", folder, "--out", out, "--since", out)
    assert (read_csv(out / "changes.csv"), len(read_csv(table))) == ([], 11)
    assert "has edits" in run("match", folder, "--out", out, status=2)

    table = out / "decisions.csv"
    table.write_text(table.read_text().replace("p1,accept", "p1,reject"))
    said = run("decide", folder, "--out", out, "--since", out, status=2)
    assert ("overrides.csv" in said, "paper p1 was accept, and is reject" in said) == (True, True)
    write(folder, {"overrides.csv": "paper,decision,note,author\np1,reject,Agreed,PC\n"})
    run("decide", folder, "--out", out, "--since", out)
    assert decisions(out)["p1"] == "reject"


@pytest.mark.usefixtures("warm_server")
def test_an_export_takes_off_whom_the_last_one_sent(tmp_path):
    members = "id,email\n" + "".join(f"r{n},r@{n}.example\n" for n in range(3))
    files = {"scores.csv": scores_csv([[3, 2, 1]]), "reviewers.csv": members}
    folder, out = write(tmp_path / "folder", files), tmp_path / "out"
    options = "--out", out, "--export", "hotcrp"
    run("match", folder, *options, "--set", "matching.reviewers_per_paper=1")
    write(folder, {"declines.csv": "paper,reviewer\np0,r0\n"})
    run("match", folder, *options, "--since", out)
    sent = [(row["action"], row["email"]) for row in read_csv(out / "hotcrp-assignments.csv")]
    assert sent == [("clearreview", "r@0.example"), ("primary", "r@1.example")]


@pytest.mark.parametrize(
    ("given", "in_file", "expected"),
    [
        ({}, {"matching": {"max_load": 9}}, {"matching.max_load": 4, "matching.weights.bids": 1}),
        ({}, {"matching": {"max_load": 5}}, {"matching.weights.bids": 1}),
        ({}, {"matching": {"max_load": 9, "weights": {"bids": 0}}}, {"matching.max_load": 4}),
        ({"matching.weights": {"text": 1}}, {}, {"matching.weights": {"text": 1}}),
    ],
)
def test_a_new_option_and_a_changed_file_win_over_what_is_inherited(given, in_file, expected):
    first = {"matching.max_load": 4, "matching.weights.bids": 1}
    inherited = choices.combine({}, first, {"matching": {"max_load": 9}})
    now = choices.combine(inherited, given, in_file)
    assert {name: choice.value for name, choice in now.items()} == expected


def test_an_inherited_count_does_not_silence_a_new_rate():
    inherited = choices.combine({}, {"decisions.acceptance_count": 3}, {})
    assert choices.combine(inherited, {}, {"decisions": {"acceptance_rate": 0.5}}) == {}
    now = choices.combine(inherited, {"decisions.acceptance_rate": 0.5}, {})
    assert list(now) == ["decisions.acceptance_rate"]


def test_results_without_a_history_still_pass_on_their_settings_and_plans(tmp_path):
    settings = {"reviewers_per_paper": 2, "keep_proposed": False, "seed": 0, "min_load": 0}
    files = {
        "seats.json": json.dumps({"written": [], "taken_off": [["1", "r1"]], "settings": settings}),
        "assignment.csv": "paper,reviewer",
        "plans.json": '{"digest": "next-phase.csv"}',
        "papers.csv": "id,reviewers_needed,status\n1,,active\n2,4,active\n3,,early_rejected\n",
    }
    found = load_history(write(tmp_path / "out", files), write(tmp_path / "in", FILES))
    assert found.assignment.taken_off == [("1", "r1")]
    assert found.inheritance.settings == {"matching.reviewers_per_paper": Choice(value=2)}
    assert {paper: list(fields) for paper, fields in found.inheritance.planned.items()} == {
        "2": ["reviewers_needed"],
        "3": ["status"],
    }


@pytest.mark.parametrize("is_edited", [False, True])
def test_results_without_a_history_may_be_replaced_unless_they_were_edited(tmp_path, is_edited):
    seats = {"written": [["1", "r1"]], "columns": ["paper", "reviewer"]}
    files = {
        "seats.json": json.dumps(seats),
        "assignment.csv": "paper,reviewer\n1,r2\n" if is_edited else "paper,reviewer\n1,r1\n",
        "alternates.csv": "paper,reviewer\n",
        "report.html": "<title>Moss: report on the reviewing</title>",
    }
    out = write(tmp_path / "out", files)
    if is_edited:
        an_hour_on = (out / "report.html").stat().st_mtime + 3600
        os.utime(out / "alternates.csv", (an_hour_on, an_hour_on))
    kept = files.keys() - load_history(out, write(tmp_path / "in", FILES)).files.keys()
    assert kept == ({"assignment.csv", "alternates.csv"} if is_edited else set())


def test_only_a_file_that_is_as_peerage_wrote_it_is_replaced_or_removed(tmp_path):
    def save(files, outdated=()):
        with out_folder.opened(tmp_path, tmp_path) as out:
            write(out.scratch, files)
            out.outdate(outdated)

    save({"a": "1", "b": "1", "c": "1"})
    write(tmp_path, {"b": "changed", "own": "mine"})
    for name in ("b", "own"):
        with pytest.raises(BadInputError, match="would overwrite your work"):
            save({"a": "2", name: "2"})
    assert (tmp_path / "a").read_text() == "1"
    save({"a": "2"}, ["b", "c", "own"])
    left = {path.name: path.read_text() for path in tmp_path.iterdir() if path.suffix != ".json"}
    assert left == {"a": "2", "b": "changed", "own": "mine"}


def test_a_store_in_a_folder_that_exists_is_made_private(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "peerage.db").touch(0o644)
    Config.embedded(tmp_path)
    assert all(map(is_private, (tmp_path, *tmp_path.iterdir())))
