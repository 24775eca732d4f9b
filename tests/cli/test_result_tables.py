"""Result tables have titles and names, which do not get in the way of edits by hand."""

import csv
import json

import pytest

from tests.support.folders import read_csv, scores_csv, write

FOLDER = {
    "papers.csv": "id,title\np0,=Moss\np1,Ferns à la mode\n",
    "reviewers.csv": "id,name\nr0,Zoë Marsh\nr1,Ada Quill\nr2,\n",
    "scores.csv": scores_csv([[2 / 3, 0.2, 0.1], [0.1, 1 / 3, 0.2]]),
    "conference.toml": "[matching]\nreviewers_per_paper = 1\n[decisions]\nacceptance_count = 1\n",
}
REVIEWS = "paper,reviewer,score\np0,r0,7\np0,r1,6\np0,r2,6\np1,r0,2\np1,r1,3\n"


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "conference", FOLDER)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def rewrite(path, rows, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def test_the_tables_of_a_match_end_with_titles_and_names(command, folder, out):
    assert "none has a concern" in command("match", folder).stdout
    assert (out / "assignment.csv").read_text("utf-8").splitlines() == [
        "paper,reviewer,score,role,text_score,problem,title,name",
        "p0,r0,0.666667,reviewer,0.666667,,'=Moss,Zoë Marsh",
        "p1,r1,0.333333,reviewer,0.333333,,Ferns à la mode,Ada Quill",
    ]
    panels = [(r["title"], r["people"], r["fit"]) for r in read_csv(out / "panels.csv")]
    assert panels == [("Ferns à la mode", "Ada Quill", "0.333"), ("'=Moss", "Zoë Marsh", "0.667")]
    alternate = read_csv(out / "alternates.csv")[0]
    assert (alternate["score"], alternate["name"]) == ("0.2", "Ada Quill")

    rewrite(out / "assignment.csv", read_csv(out / "assignment.csv"), "cp1252")
    write(folder, {"declines.csv": "paper,reviewer\np0,r0\n"})
    command("match", folder, "--since", out)
    changes = [(r["change"], r["title"], r["name"]) for r in read_csv(out / "changes.csv")]
    assert changes == [("removed", "'=Moss", "Zoë Marsh"), ("added", "'=Moss", "Ada Quill")]
    assert list(read_csv(out / "assignment.csv")[0])[-2:] == ["title", "name"]


def test_an_edited_id_counts_and_a_name_typed_over_is_refused(command, folder, out):
    command("match", folder)
    first, second = read_csv(out / "assignment.csv")
    rewrite(out / "assignment.csv", [first | {"name": "Ada Quill"}, second])
    refusal = command("match", folder, "--since", out, status=2).stderr
    assert "type their id under `reviewer`" in " ".join(refusal.split())
    rewrite(out / "assignment.csv", [first | {"reviewer": "r1"}, second])
    command("match", folder, "--since", out)
    assert [row["name"] for row in read_csv(out / "assignment.csv")] == ["Ada Quill"] * 2


def test_a_chairs_own_column_of_the_same_name_is_kept_from_earlier_results(command, folder, out):
    command("match", folder)
    history = json.loads((out / "history.json").read_text("utf-8"))
    del history["assignment"]["columns"][-2:], history["assignment"]["names"]
    (out / "history.json").write_text(json.dumps(history), "utf-8")
    rewrite(
        out / "assignment.csv", [r | {"name": "ask Bo"} for r in read_csv(out / "assignment.csv")]
    )
    for _ in range(2):
        command("match", folder, "--since", out)
        row = read_csv(out / "assignment.csv")[0]
        assert list(row.items())[-3:] == [
            *(("title", "'=Moss"), ("name", "Zoë Marsh"), ("your name", "ask Bo"))
        ]


@pytest.mark.parametrize("name", ["proposed.csv", "assigned.csv"])
def test_an_assignment_with_names_can_be_given_back_as_input(command, folder, out, name):
    command("match", folder)
    first, second = read_csv(out / "assignment.csv")
    rewrite(folder / name, [first | {"reviewer": "r2", "name": ""}, second])
    command("match", folder)
    assert [row["reviewer"] for row in read_csv(out / "assignment.csv")] == ["r2", "r1"]


def test_the_tables_of_decisions_are_named_and_rounded(command, folder, out):
    write(folder, {"reviews.csv": REVIEWS})
    command("decide", folder)
    best, _ = read_csv(out / "decisions.csv")
    assert list(best)[-4:] == ["next_step", "title", "reviewer_names", "area_chair_names"]
    assert (best["rank"], best["review_score"]) == ("1", "6.3333")
    assert (best["title"], best["reviewer_names"]) == ("'=Moss", "Zoë Marsh; Ada Quill; r2")
    assert read_csv(out / "biases.csv")[0]["name"] == "Zoë Marsh"
    assert list(read_csv(out / "calibrated_reviews.csv")[0])[-2:] == ["title", "name"]

    swapped = REVIEWS.replace("p0", "x").replace("p1", "p0").replace("x", "p1")
    write(folder, {"reviews.csv": swapped, "papers.csv": "id,title\np0,Mosses\np1,Ferns\n"})
    command("decide", folder, "--since", out)
    assert list(read_csv(out / "decisions.csv")[0]) == list(best)
    assert [row["title"] for row in read_csv(out / "decision-changes.csv")] == ["Mosses", "Ferns"]


def test_a_draws_chances_and_the_breaches_end_with_titles_and_names(command, folder, out):
    members = "id,name,institution\nr0,Zoë Marsh,Larch\nr1,Ada Quill,Larch\nr2,,Larch\n"
    rules = (
        '[matching]\nreviewers_per_paper = 2\nmax_probability = 0.9\ndistinct = ["institution"]\n'
        '[matching.soft]\n"distinct.institution" = 0.01\n'
    )
    command("match", write(folder, {"reviewers.csv": members, "conference.toml": rules}))
    titles = {"p0": "'=Moss", "p1": "Ferns à la mode"}
    names = {"r0": "Zoë Marsh", "r1": "Ada Quill", "r2": ""}
    chances, breaches = read_csv(out / "probabilities.csv"), read_csv(out / "breaches.csv")
    assert list(chances[0]) == ["paper", "reviewer", "probability", "role", "title", "name"]
    for row in chances:
        assert (row["title"], row["name"]) == (titles[row["paper"]], names[row["reviewer"]])
    assert [row["titles"] for row in breaches] == list(titles.values())
    for row in breaches:
        assert row["names"].split("; ") == [names[r] or r for r in row["reviewers"].split("; ")]


def test_a_refills_tables_end_with_titles_and_names(command, folder, out):
    members = "id,name,email\nr0,Zoë Marsh,z@a.example\nr1,Ada Quill,a@b.example\nr2,,c@c.example\n"
    write(folder, {"reviewers.csv": members})
    command("match", folder, "--export", "easychair")
    header = (out / "integrity.csv").read_text("utf-8").splitlines()[0]
    assert header == "finding,reviewers,papers,explanation,evidence,titles,names"

    write(folder, {"declines.csv": "paper,reviewer\np0,r0\n"})
    command("match", folder, "--since", out, "--export", "easychair")
    assert (out / "integrity.csv").read_text("utf-8").splitlines()[0] == header
    assert (out / "removals.csv").read_text("utf-8").splitlines() == [
        "paper,reviewer,email,title,name",
        "p0,r0,z@a.example,'=Moss,Zoë Marsh",
    ]


def test_the_papers_that_need_attention_name_their_area_chairs(command, folder, out):
    members = "id,name,role\nr0,,\nr1,,\nr2,,\nac,Ines Vale,area_chair\n"
    command("match", write(folder, {"reviewers.csv": members}))
    command("progress", folder, "--since", out)
    row = read_csv(out / "attention.csv")[0]
    assert list(row.items())[-2:] == [("area_chairs", "ac"), ("area_chair_names", "Ines Vale")]
