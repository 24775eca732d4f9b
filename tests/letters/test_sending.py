"""The outbox, against a real SMTP server: every letter goes once, or the log says why not."""

import csv
import email
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from peerage.client import BadInputError
from tests.letters.conftest import Office
from tests.support import mail, stacks
from tests.support.processes import LOOPBACK, free_port, until


@pytest.fixture
def client_without_mail(embedded):
    with embedded.client() as client:
        yield client


@pytest.mark.everywhere
def test_a_double_click_and_a_second_draft_send_nothing_twice(office, mailbox):
    first = office.draft("assignment")
    with ThreadPoolExecutor(4) as clicks:
        outcomes = list(clicks.map(office.send, [first] * 4))
    assert outcomes == [{"sent": 6}] * 4
    second = office.draft("assignment")
    assert (second.letters, second.told_before, office.send(second)) == (0, 6, {})
    assert mailbox.recipients == mail.COMMITTEE
    [message] = mailbox.to("r1@u1.example")
    assert message["To"] == "Berk Özdemir <r1@u1.example>"
    assert message.get_content().splitlines() == (
        office.letters(first)["r1@u1.example"].body.splitlines()
    )


def test_two_kinds_of_draft_with_the_same_news_send_it_once(office, mailbox):
    office.send(office.draft("assignment"))
    office.client.swap(office.id, {"paper": "p0", "remove": "r1", "add": "r2"}).wait()
    change, assignment = office.draft("change"), office.draft("assignment")
    assert (office.send(change), office.send(assignment)) == ({"sent": 2}, {"outdated": 1})
    assert len(mailbox.to("r2@u2.example")) == 2


@pytest.mark.everywhere
def test_a_refused_address_stops_no_other_and_a_busy_one_is_tried_again(office, mailbox):
    mailbox.refusals = {"r0@u0.example": ["550 No such user"], "r1@u1.example": ["451 Later"] * 2}
    mailing = office.draft("assignment")
    assert office.send(mailing) == {"sent": 5, "failed": 1}
    failed = office.letters(mailing)["r0@u0.example"]
    assert (failed.outcome, mailbox.recipients) == ("550 No such user", mail.COMMITTEE[1:])
    assert office.send(mailing, failed.id) == {"sent": 6}


def test_a_draft_that_has_gone_out_of_date_is_not_sent(office, mailbox):
    reminders = office.draft("reminder")
    office.upload({"reviews.csv": "paper,reviewer,score\np0,r0,5\n"})
    assert office.send(reminders) == {"sent": 5, "outdated": 1}
    assert mailbox.recipients == mail.COMMITTEE[1:]


def test_letters_wait_for_a_server_that_is_down_and_are_checked_again_then(tmp_path):
    port = free_port()
    settings = {"smtp_url": f"smtp://{LOOPBACK}:{port}", "mail_retry_seconds": 0.2}
    with stacks.embedded(tmp_path, **settings) as stack, stack.client() as client:
        office = Office(client, {})
        reminders = office.draft("reminder")
        office.client.send_letters(reminders)
        assert LOOPBACK in until(lambda: office.client.mailing_status(reminders).problem)
        office.upload({"reviews.csv": "paper,reviewer,score\np0,r0,5\n"})
        with mail.server(port=port) as mailbox:
            assert office.outcome(reminders) == {"sent": 5, "outdated": 1}
        assert mailbox.recipients == mail.COMMITTEE[1:]


def test_decisions_that_go_out_of_date_for_a_moment_cost_no_letter(tmp_path):
    port = free_port()
    settings = {"smtp_url": f"smtp://{LOOPBACK}:{port}", "mail_retry_seconds": 0.2}
    with stacks.embedded(tmp_path, **settings) as stack, stack.client() as client:
        office = Office(client, {})
        office.decide()
        mailing = office.draft("decision")
        client.send_letters(mailing)
        client.save(office.id, "papers", [{"id": "p2", "status": "early_rejected"}])
        assert office.outcome(mailing) == {"draft": 3}
        client.save(office.id, "papers", [{"id": "p2", "status": "active"}])
        with mail.server(port=port):
            assert office.send(mailing) == {"sent": 3}


def test_a_crash_sends_nothing_twice_and_marks_the_letter_in_flight(office, stack, mailbox):
    mailbox.stalls_at = "r2@u2.example"
    mailing, gateway = office.draft("assignment"), stack.daemons["gateway"]
    office.client.send_letters(mailing)
    assert mailbox.has_stalled.wait(60)
    gateway.kill()
    stacks.wait_until_ready(gateway.start())
    assert office.outcome(mailing) == office.send(mailing) == {"sent": 5, "unsure": 1}
    assert office.letters(mailing)["r2@u2.example"].state == "unsure"
    assert (office.draft("assignment").letters, mailbox.recipients) == (0, mail.COMMITTEE)


@pytest.mark.everywhere
def test_scheduled_reminders_go_once_to_those_who_still_owe(office, mailbox):
    office.upload({"reviews.csv": "paper,reviewer,score\np0,r0,5\n"})
    office.client.save(office.id, "reviewers", [{"id": "r1", "due": "2090-01-01"}])
    soon = (datetime.now(UTC) + timedelta(hours=60)).isoformat()
    office.configure(dates={"reviews_due": soon}, letters={"reminder_days": [-3, 1]})
    until(lambda: mailbox.recipients == mail.COMMITTEE[2:])
    office.client.save(office.id, "reviewers", [{"id": "r1", "due": ""}])
    until(lambda: mailbox.to("r1@u1.example"))
    assert mailbox.recipients == mail.COMMITTEE[1:]
    office.configure(letters={"reminder_days": []})


def test_without_a_server_nothing_is_sent_and_the_letters_are_files(client_without_mail):
    office = Office(client_without_mail, {})
    office.client.save(office.id, "reviewers", [{"id": "r0", "name": "=cmd()"}])
    mailing = office.draft("assignment")
    with pytest.raises(BadInputError, match="No mail server"):
        office.send(mailing)
    http, url = office.client.session.http, f"/v1/conferences/{office.id}/mailings/{mailing.id}"
    rows = list(csv.DictReader(io.StringIO(http.get(f"{url}/letters.csv").text)))
    assert ([row["email"] for row in rows], rows[0]["name"]) == (mail.COMMITTEE, "'=cmd()")
    files = zipfile.ZipFile(io.BytesIO(http.get(f"{url}/letters.zip").content))
    assert files.namelist() == [row["file"] for row in rows]
    assert "r5@u5.example" in email.message_from_bytes(files.read(rows[5]["file"]))["To"]
    assert office.client.send_letters(mailing, by_hand=True).states == {"sent": 6}
    assert office.draft("assignment").letters == 0
