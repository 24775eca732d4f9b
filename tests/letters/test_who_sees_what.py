"""Letters about a hidden paper, and the links to accounts, which only their owners get."""

import re
import secrets
from contextlib import ExitStack

import httpx
import pytest

from peerage.client import ApiError
from peerage.shared.identity import accounts, keys
from tests.letters.conftest import Office
from tests.release import sample as release
from tests.support import mail
from tests.support.processes import until

DEPUTY = "cy@k.example"  # the author of p2, which r4 and r5 review


@pytest.fixture
def organisation():
    return secrets.token_hex(8)


@pytest.fixture
def organizer(stack, organisation):
    """Makes an organizer, and returns the client of their key."""

    def organizer(address):
        with stack.database.write() as tx:
            ours = keys.organisation_named(tx, organisation)
            link = accounts.invite(tx, ours, address, organizer=True)
            account = accounts.accept(tx, link, "Synthetic", "hash", email="", organisation="")
            key = keys.create(tx, organisation, owner=account, manages_accounts=True)
        return clients.enter_context(stack.client(key))

    with ExitStack() as clients:
        yield organizer


def link_in(message):
    return re.search(r"http://\S+", message.get_content())[0]


def test_an_organizer_sees_and_sends_no_letter_about_their_own_paper(organizer, mailbox):
    office, deputy = Office(organizer("chair@c.example"), {}), organizer(DEPUTY)
    whole = office.draft("assignment")
    for refused in (lambda: list(deputy.letters(whole)), lambda: deputy.send_letters(whole)):
        with pytest.raises(ApiError, match="conflict"):
            refused()
    for name in ("letters.csv", "letters.zip", "status"):
        url = f"/v1/conferences/{office.id}/mailings/{whole.id}/{name}"
        assert deputy.session.http.get(url).status_code == 403

    own = deputy.draft_letters(office.id, "assignment").wait()
    assert [letter.email for letter in deputy.letters(own)] == mail.COMMITTEE[:4]
    deputy.send_letters(own)
    assert office.outcome(own) == {"sent": 4}
    assert office.send(whole) == {"sent": 2, "outdated": 4}
    assert mailbox.recipients == mail.COMMITTEE


def test_a_test_copy_goes_to_the_chair_alone(organizer, mailbox):
    office = Office(organizer("chair@c.example"), {})
    mailing = office.draft("assignment")
    office.client.send_test_copy(mailing, office.letters(mailing)["r0@u0.example"].id)
    [copy] = until(lambda: mailbox.to("chair@c.example"))
    assert copy["Subject"].startswith("[Test of the letter to r0@u0.example]")
    assert (office.outcome(mailing), mailbox.recipients) == ({"draft": 6}, ["chair@c.example"])


@pytest.mark.everywhere
def test_links_to_accounts_go_to_their_owners_and_to_no_organizer(
    organizer, organisation, stack, mailbox
):
    office = Office(organizer("chair@c.example"), {})
    assert {each.link for each in office.client.invite_committee(office.id)} == {None}
    assert office.client.invite_committee(office.id) == []
    until(lambda: mailbox.recipients == mail.COMMITTEE)
    [invitation] = mailbox.to("r0@u0.example")
    assert "chair@c.example invites you to Synthetic Fern Days" in invitation.get_content()
    release.join(stack, organisation, link_in(invitation))
    with release.logged_in(stack, organisation, "r0@u0.example") as (browser, _):
        assert "Synthetic Fern Days" in browser.get("/me").text


def test_a_reset_goes_only_to_an_account_and_ignores_the_host_header(
    organizer, organisation, stack, mailbox
):
    address = f"{organisation}@c.example"
    organizer(address)
    with httpx.Client(base_url=stack.url, trust_env=False, headers={"Host": "x.example"}) as web:
        pages = [web.post("/reset", data={"email": to}) for to in ("nobody@c.example", address)]
    assert all("a link for a new password is on its way" in page.text for page in pages)
    [reset] = until(lambda: mailbox.to(address))
    assert (link_in(reset).startswith(f"{stack.url}/join/"), mailbox.recipients) == (
        True,
        [address],
    )
    release.join(stack, organisation, link_in(reset))
    with release.logged_in(stack, organisation, address) as (browser, _):
        assert browser.get("/keys").status_code == 200
