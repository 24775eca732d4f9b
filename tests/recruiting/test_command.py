"""`peerage recruit`, and `peerage letters --kind invitation`."""

import json

import pytest

from tests.support import commands, mail, prospects
from tests.support.folders import read_csv, write


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "conference", prospects.FOLDER)


def test_recruit_writes_its_tables_and_the_chosen_are_invited_once(folder, tmp_path):
    out, letters = tmp_path / "out", tmp_path / "letters"
    printed = commands.peerage("recruit", folder, "--out", out, "--export", "cmt").stdout
    assert "2 reviewers missing, so invite 4" in printed
    recruits = read_csv(out / "recruits.csv")
    assert list(recruits[0])[:4] == ["prospect", "name", "email", "gain"]
    assert {row["prospect"] for row in recruits} == {"val", "vic"}
    assert read_csv(out / "gaps.csv")[0]["papers"] == "v0; v1; v2; v3"
    titles = [prospects.text(prospects.VOLCANOES, n) for n in range(4)]
    assert read_csv(out / "gaps.csv")[0]["titles"] == "; ".join(titles)
    assert read_csv(out / "duties.csv") == []
    assert "Val\t\tCinder\tval@two.example" in (out / "cmt-invitees.txt").read_text()

    inviting = "letters", folder, "--out", letters, "--kind", "invitation", "--since", out
    with mail.server() as mailbox:
        commands.peerage(*inviting)
        assert (len(list((letters / "letters").iterdir())), mailbox.recipients) == (2, [])
        assert "Please reply" in read_csv(letters / "letters.csv")[0]["body"]
        write(
            folder,
            {"prospects.csv": "id,reply,email\nfay,,\nval,,val@two.example\nvic,no,\n"},
        )
        for _ in range(2):
            commands.peerage(*inviting, "--send", **mail.settings(mailbox))
        assert mailbox.recipients == ["val@two.example"]


def test_the_forecast_needs_no_papers_and_leaves_no_old_tables(folder, tmp_path, warm_server):
    out = tmp_path / "out"
    commands.peerage("recruit", folder, "--out", out)
    (folder / "papers.csv").unlink()
    commands.peerage("recruit", folder, "--out", out, "--set", "recruiting.expected_papers=100")
    forecast = json.loads((out / "forecast.json").read_text())
    assert [forecast[n] for n in ("reviews_needed", "capacity", "reviewers_missing")] == [
        200,
        12,
        63,
    ]
    assert not (out / "recruits.csv").exists()


def test_a_shortage_names_the_command(folder, tmp_path, warm_server):
    assert "peerage recruit" in commands.peerage("match", folder, "--out", tmp_path / "out").stdout


def test_on_a_server_the_letters_have_links(folder, tmp_path, client, conference):
    key = client.session.http.headers["authorization"].split()[1]
    out, stored = (
        tmp_path / "out",
        ("--server", str(client.session.http.base_url), "--conference", conference),
    )
    commands.peerage("recruit", folder, "--out", out, *stored, api_key=key)
    commands.peerage(
        "letters",
        folder,
        "--out",
        out,
        "--kind",
        "invitation",
        "--since",
        out,
        *stored,
        api_key=key,
    )
    assert ["/invitation/" in row["body"] for row in read_csv(out / "letters.csv")] == [True, True]
    assert b"[your personal link]" not in next((out / "letters").iterdir()).read_bytes()
    assert [job.kind for job in client.jobs(conference)].count("letters") == 1


def test_duties_go_by_the_seats_in_since(folder, tmp_path, warm_server):
    out, papers = tmp_path / "out", prospects.FOLDER["papers.csv"]
    write(folder, {"papers.csv": papers.replace("f0@f0-lab", "cleo@r0")})
    owing = "--set", "recruiting.reviews_per_submission=2", "--set", "matching.max_load=4"
    commands.peerage("match", folder, "--out", out, *owing)
    first = next(row for row in read_csv(out / "assignment.csv") if row["reviewer"] == "r0")
    write(folder, {"reviews.csv": f"paper,reviewer,score\n{first['paper']},r0,3\n"})
    commands.peerage("recruit", folder, "--out", out, "--since", out)
    duty = read_csv(out / "duties.csv")[0]
    assert (duty["paper"], duty["problem"], duty["delivered"]) == ("f0", "not_delivered", "1")
    assert (duty["people"], duty["names"]) == ("r0", "Cleo Reed")
