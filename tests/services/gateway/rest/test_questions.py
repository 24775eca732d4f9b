"""Settling suspected conflicts by cause: over REST, and with the commands."""

import json

import pytest

from peerage import embedded
from tests.support import commands, folders

# Vetch bears on three pairs that no panel wants, Teasel on one that would improve its panel.
FOLDER = {
    "papers.csv": "id,institutions\np0,Vetch Labs\np1,Vetch Labs\np2,Vetch Labs\np3,Teasel Labs\n",
    "reviewers.csv": "id,name,institution\nr0,Ria Vale,Vetch\nr1,Tom Ash,Teasel\nr2,Una Reed,Yew\n",
    "scores.csv": folders.scores_csv([[0.1, 0.5, 0.6]] * 3 + [[0.2, 0.9, 0.3]]),
    "conference.toml": "[matching]\nreviewers_per_paper = 1\nmax_load = 4\n",
}


def asked(client, conference):
    return [(q.first, q.pairs, q.assigned, q.wanted) for q in client.questions(conference)]


def answer(client, conference, question, same):
    given = question.model_dump(include={"kind", "first", "second"})
    return client.answer(conference, [given | {"same": same}])


@pytest.mark.everywhere
def test_the_questions_that_would_change_the_assignment_come_first(client, conference, upload):
    upload(FOLDER)
    assert asked(client, conference) == [("Vetch", 3, 0, 0), ("Teasel", 1, 0, 0)]
    run = client.match(conference).wait()
    assert asked(client, conference) == [("Teasel", 1, 0, 1), ("Vetch", 3, 0, 0)]

    teasel = next(client.questions(conference))
    assert teasel.question == "Are “Teasel” and “Teasel Labs” one institution?"
    answered = answer(client, conference, teasel, False)
    assert [reason.kind for reason in client.reread(run).stale] == ["allowed_again"]
    assert ("p3", "r1") in {
        (p.paper, p.reviewer) for p in client.pairs(client.match(conference).wait())
    }

    client.answer(conference, answered.undo)
    assert asked(client, conference) == [("Teasel", 1, 1, 0), ("Vetch", 3, 0, 0)]
    assert client.answers(conference) == []


def test_an_answer_is_offered_in_the_next_conference_of_that_organisation_alone(
    stack, client, conference, upload
):
    upload(FOLDER)
    answer(client, conference, next(client.questions(conference)), True)
    with stack.client() as stranger:
        for organizer, expected in ((client, [True, None]), (stranger, [None, None])):
            later = organizer.create_conference("Synthetic sequel").id
            folders.imported(organizer, later, FOLDER)
            assert [each.earlier for each in organizer.questions(later)] == expected


def test_a_filled_in_questions_file_is_the_next_commands_same_csv(tmp_path, warm_server):
    folder, out = folders.write(tmp_path / "folder", FOLDER), tmp_path / "out"
    said = commands.peerage("match", folder, "--out", out)
    assert "2 questions" in " ".join((said.stdout + said.stderr).split())
    for _ in range(2):  # Each round answers one question, and must keep the earlier answer.
        text = (out / "questions.csv").read_text("utf-8")
        (out / "questions.csv").write_text(text.replace("Labs,,", "Labs,no,", 1), "utf-8")
        assert commands.peerage("match", folder, "--out", out).returncode == 2
        (out / "questions.csv").replace(folder / "same.csv")
        assert commands.peerage("match", folder, "--out", out).returncode == 0
    assert not (out / "questions.csv").exists()
    seats = folders.read_csv(out / "assignment.csv")
    assert {row["paper"]: row["reviewer"] for row in seats}["p3"] == "r1"


def test_an_operators_registry_serves_stored_conferences_too(tmp_path):
    files = {
        "papers.csv": "id,authors\np,ann@k9.example\n",
        "reviewers.csv": "id,institution\nr,Teasel Conservatory\n",
    }
    registry, data = tmp_path / "registry.json", tmp_path / "store"
    registry.write_text(json.dumps([{"name": "Teasel Conservatory", "domains": ["k9.example"]}]))
    with embedded.start(data) as client:
        conference = client.create_conference("Synthetic").id
        folders.imported(client, conference, files)
        assert (
            commands.peerage("institutions", registry, "--data", tmp_path / "typo").returncode == 2
        )
        for argument, expected in ((registry, ["certain"]), ("--remove", [])):
            assert commands.peerage("institutions", argument, "--data", data).returncode == 0
            assert [each.certainty for each in client.found_conflicts(conference)] == expected
