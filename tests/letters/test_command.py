"""`peerage letters`, which keeps its log beside the results."""

import email.policy
import subprocess

import pytest

from tests.support import commands, mail, stacks
from tests.support.folders import read_csv, write


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "conference", mail.FOLDER)


@pytest.fixture
def run(warm_server, folder, tmp_path, mailbox):
    """Runs a command on the folder, after a match into `results`."""

    def run(command, *arguments, out="results", status=0, **settings):
        where = folder, "--out", tmp_path / out
        done = commands.peerage(command, *where, *arguments, **mail.settings(mailbox) | settings)
        assert done.returncode == status, done.stderr
        return done

    run("match")
    return run


@pytest.fixture
def letters(run, tmp_path):
    def letters(kind, *arguments, **options):
        since = "--since", tmp_path / "results"
        return run("letters", "--kind", kind, *since, *arguments, **{"out": "mail"} | options)

    return letters


def written(tmp_path):
    rows = read_csv(tmp_path / "mail" / "letters.csv")
    files = sorted((tmp_path / "mail" / "letters").iterdir())
    assert files == [tmp_path / "mail" / row["file"] for row in rows]
    return [row["email"] for row in rows]


def test_nothing_is_sent_without_send_and_nothing_twice_with_it(letters, tmp_path, mailbox):
    assert "6, to 6 reviewers" in letters("assignment").stdout
    assert (written(tmp_path), mailbox.received) == (mail.COMMITTEE, [])
    file = tmp_path / "mail" / "letters" / "r1@u1.example.eml"
    message = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
    assert ("Dear Berk Özdemir" in message.get_content(), file.stat().st_mode & 0o77) == (True, 0)
    letters("assignment", "--send")
    assert "6 others had such a letter" in letters("assignment", "--send", out="other").stdout
    assert mailbox.recipients == mail.COMMITTEE


def test_fresh_results_in_another_folder_send_nothing_twice(run, letters, tmp_path, mailbox):
    letters("assignment", "--send")
    run("match", out="again")
    run("letters", "--kind", "assignment", "--since", tmp_path / "again", "--send", out="more")
    assert mailbox.recipients == mail.COMMITTEE


def test_changes_add_up_until_they_are_recorded_as_sent(run, letters, folder, tmp_path, mailbox):
    for declines in ("p0,r1\n", "p0,r1\np2,r5\n"):
        write(folder, {"declines.csv": f"paper,reviewer\n{declines}"})
        run("match", "--since", tmp_path / "results")
    letters("change", "--sent")
    assert {"r1@u1.example", "r5@u5.example"} < set(written(tmp_path))
    letters("change")
    assert (written(tmp_path), mailbox.received) == ([], [])


def test_a_prospect_who_was_written_to_is_not_proposed_again(run, letters, folder, tmp_path):
    scores = mail.FOLDER["scores.csv"] + "p0,n1,1\np1,n2,0.95\n"
    prospects = "id,email\nn1,n1@y.example\nn2,n2@z.example\n"
    write(folder, {"prospects.csv": prospects, "scores.csv": scores})
    for chosen in ("n1@y.example", "n2@z.example"):
        run("recruit", "--set", "recruiting.count=1")
        letters("invitation", "--send")
        assert written(tmp_path) == [chosen]


def test_a_refill_leads_to_letters_about_its_changes(run, letters, folder, tmp_path):
    letters("assignment", "--send")
    write(folder, {"declines.csv": "paper,reviewer\np0,r1\n"})
    assert "out of date" in letters("change", status=2).stderr
    run("match", "--since", tmp_path / "results")
    letters("change")
    assert written(tmp_path) == ["r1@u1.example", "r2@u2.example"]


def test_a_late_seat_keeps_its_own_date_in_later_commands(run, letters, folder, tmp_path):
    write(folder, {"declines.csv": "paper,reviewer\np0,r1\n"})
    run("match", "--since", tmp_path / "results", "--set", "dates.reviews_due=2020-03-01")
    letters("reminder", "--only", "late")
    rows = read_csv(tmp_path / "mail" / "letters.csv")
    assert [row["papers"] for row in rows] == ["p0", "p1", "p1", "p2", "p2"]


def test_decisions_that_the_folder_no_longer_gives_are_not_sent(run, letters, folder, tmp_path):
    write(folder, {"reviews.csv": mail.REVIEWS})
    run("decide")
    letters("decision")
    assert written(tmp_path) == ["ann@n.example", "bo@m.example", "cy@k.example"]
    write(folder, {"reviews.csv": mail.REVIEWS.replace("r4,2", "r4,10").replace("r5,3", "r5,10")})
    assert "paper p2: reject, now accept" in letters("decision", "--send", status=2).stderr


def test_a_command_that_is_killed_sends_only_the_rest_next_time(letters, folder, tmp_path, mailbox):
    mailbox.stalls_at = "r2@u2.example"
    where = folder, "--since", tmp_path / "results", "--out", tmp_path / "mail"
    command = [*stacks.PEERAGE, "letters", *where, "--kind", "assignment", "--send"]
    with subprocess.Popen(command, env=stacks.environment(**mail.settings(mailbox))) as process:
        assert mailbox.has_stalled.wait(60)
        process.kill()
    assert "broke off at the letter to r2@u2.example" in letters("assignment", "--send").stderr
    assert mailbox.recipients == mail.COMMITTEE


def test_mistakes_are_named_before_anything_is_done(letters):
    assert "PEERAGE_SMTP_URL" in letters("assignment", "--send", smtp_url="", status=2).stderr
    assert "kind reminder" in letters("decision", "--only", "late", status=2).stderr
    assert "decisions.csv" in letters("decision", status=2).stderr


def test_recruiting_into_the_results_keeps_what_later_commands_inherit(run, tmp_path):
    run("match", "--set", "matching.max_load=3")
    run("recruit")
    assert "matching.max_load=3" in run("match", "--since", tmp_path / "results").stdout
