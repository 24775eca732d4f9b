"""Inviting prospects, and their answers by a link."""

import re

import httpx
import pytest

from peerage.client import ApiError, BadInputError, Client
from peerage.shared.domain import invitee_lists
from peerage.shared.domain.invitee_lists import Invitee
from peerage.shared.identity import keys
from peerage.shared.storage import schema
from tests.support import mail, prospects, stacks
from tests.support.folders import imported, read_csv
from tests.support.processes import until

LINK = re.compile(r"http://\S+/invitation/\S+")


@pytest.fixture
def browser():
    with httpx.Client(trust_env=False, follow_redirects=True) as browser:
        yield browser


@pytest.fixture
def invite(client, conference, load, tmp_path):
    """Invites prospects, and returns the links in the mail merge's table."""
    load()

    def invite(*names):
        mailing = client.invitations_drafted(client.invite_prospects(conference, *names))
        rows = read_csv(client.download_letters(mailing, "letters.csv", tmp_path))
        assert not any(LINK.search(letter.body) for letter in client.letters(mailing))
        client.send_letters(mailing, by_hand=True)
        return [LINK.search(row["body"])[0] for row in rows]

    return invite


def member(client, conference, name):
    return next((r for r in client.records(conference, "reviewers") if r["id"] == name), None)


@pytest.mark.everywhere
def test_accepting_makes_a_member_who_outlasts_a_sync(client, conference, load, invite, browser):
    [link] = invite("val")
    page = browser.get(link).text
    assert "val@two.example" in page
    assert not re.search("magma|Cleo|Pumice", page)
    assert member(client, conference, "val") is None

    said = {"answer": "accept", "name": "V. Ash", "max_load": "2", "main_subject": "Lava"}
    files = {"files": ("mine.bib", "@article{a, title={Obsidian flows}, year=2001}")}
    assert "you have accepted" in browser.post(link, data=said, files=files).text
    until(lambda: "have been read" in browser.get(link).text)
    browser.post(link, data=said | {"max_load": "9"})
    assert browser.post(link, data={"answer": "decline"}).status_code == 422
    load(sync=True)
    val = member(client, conference, "val")
    assert (val["max_load"], val["subjects"], val["publications"]) == (2, ["Lava"], 5)
    assert (val["dropped_out"], val["institution"]) == (False, "Tephra Institute")

    client.delete(conference, "reviewers", "val")
    browser.post(link, data=said)
    assert member(client, conference, "val") is None


def test_a_mistake_keeps_what_was_typed_and_changes_nothing(client, conference, invite, browser):
    [link] = invite("val")
    reply = browser.post(link, data={"answer": "accept", "max_load": "0", "name": "<b>Val"})
    assert (reply.status_code, member(client, conference, "val")) == (422, None)
    assert "&lt;b&gt;Val" in reply.text
    assert browser.get(link[:-1]).status_code == 404


def test_whoever_declines_is_not_asked_again(client, conference, invite, browser):
    [link] = invite("val")
    assert "You have declined" in browser.post(link, data={"answer": "decline"}).text
    again = client.invite_prospects(conference, "val", "cleo@r0.example")
    assert again.invited == client.invitations_drafted(again).letters == 0
    assert "val has declined" in again.warnings[0]
    assert "r0 is on the committee" in again.warnings[0]
    with pytest.raises(BadInputError, match="'vla' is the id of no prospect"):
        client.invite_prospects(conference, "vic", "vla")


def test_a_link_ends_with_its_invitation_or_its_address(client, conference, invite, browser):
    of_val, of_vic = invite("val", "vic")
    assert invite("val", "vic") == []
    client.record_answers(conference, "listed", "val")
    client.save_prospects(conference, [{"id": "vic", "email": "vic@right.example"}])
    assert [browser.get(link).status_code for link in (of_val, of_vic)] == [404, 404]
    assert [browser.get(link).status_code for link in invite("val")] == [200, 200]


@pytest.mark.parametrize("is_read_only", [True, False])
def test_a_lesser_key_gets_no_link(stack, client, conference, load, tmp_path, is_read_only):
    load()
    mailing = client.invitations_drafted(client.invite_prospects(conference, "val"))
    with stack.database.write() as tx:
        owner = schema.organisations.select().join(schema.conferences)
        organisation = tx.execute(owner.where(schema.conferences.c.id == conference)).one().name
        limits = {"read_only": True} if is_read_only else {"conference": conference}
        key = keys.create(tx, organisation, **limits)
    with Client(str(client.session.http.base_url), key) as lesser:
        with pytest.raises(ApiError, match="This key"):
            lesser.download_letters(mailing, "letters.zip", tmp_path)
        with pytest.raises(ApiError, match="This key"):
            lesser.recruit(conference, sources=["committees"])


def test_with_mail_only_the_awaited_get_a_link(tmp_path, browser):
    with (
        mail.server() as mailbox,
        stacks.embedded(tmp_path, **mail.settings(mailbox)) as stack,
        stack.client() as client,
    ):
        conference = client.create_conference("Synthetic").id
        imported(client, conference, prospects.FOLDER, check=False, prepare=False)
        invited = client.invite_prospects(conference, "fay", "val", "vic")
        mailing = client.invitations_drafted(invited)
        table = client.download_letters(mailing, "letters.csv", tmp_path).read_text()
        assert not LINK.search(table)
        client.record_answers(conference, "declined", "fay")
        client.save(conference, "reviewers", [{"id": "r9", "email": "vic@three.example"}])
        client.send_letters(mailing)
        until(lambda: client.mailing_status(mailing).states == {"sent": 1, "outdated": 2})
        [message] = mailbox.to("val@two.example")
        assert "as a reviewer?" in browser.get(LINK.search(message.get_content())[0]).text


def test_those_whom_the_platform_invites_get_no_letter(client, conference, load, tmp_path):
    load()
    assert client.invite_prospects(conference, "val", by="platform").job is None
    assert client.draft_letters(conference, "invitation").wait().letters == 0
    client.download_invitees(conference, "openreview", tmp_path / "list.txt")
    assert (tmp_path / "list.txt").read_text() == "val@two.example, Val Cinder\n"


@pytest.mark.parametrize(
    ("platform", "lines"),
    [
        ("cmt", ["Ada (Addie)\t\tvan Quill\ta@x.example\t'=Moss Lab"]),
        ("openreview", ["a@x.example, Ada Addie van Quill"]),
        ("easychair", ['"Ada (Addie)" "van Quill" <a@x.example>']),
        (
            "hotcrp",
            ["name,email,affiliation,roles", '"van Quill, Ada (Addie)",a@x.example,\'=Moss Lab,pc'],
        ),
    ],
)
def test_a_name_cannot_break_a_platforms_list(platform, lines):
    people = [
        Invitee("van Quill,\nAda (Addie)", "a@x.example", "=Moss\tLab"),
        Invitee("Bo", "", ""),
    ]
    assert invitee_lists.write(platform, people)[1].decode().splitlines() == lines
