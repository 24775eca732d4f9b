"""What ends with an account, what a co-chair cannot do, and whose entry an account has."""

from contextlib import closing
from dataclasses import replace

import pytest

from peerage.services.gateway.actions import (
    access,
    conferences,
    permissions,
    records,
    sessions,
    webhooks,
)
from peerage.services.gateway.actions.context import ActionContext, RequestInfo
from peerage.services.gateway.readers import memberships, organisation
from peerage.shared.api.access import NewApiKey
from peerage.shared.api.integration import NewWebhook
from peerage.shared.api.resources import NewConference
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ForbiddenError, NotFoundError
from peerage.shared.identity import accounts, keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records import writer
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.records.kinds import CLEARED, PAPERS, REVIEWERS
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend

CHAIR, DEPUTY, MEMBER = "chair@a.example", "deputy@a.example", "member@a.example"
OLA = "ola@fern.example"


@pytest.fixture
def backend(tmp_path):
    backend = Backend.connect(Config.embedded(tmp_path))
    with closing(backend.database):
        migrate(backend.database)
        yield backend


def invite(context, email, organizer):
    """Returns the secret of the link."""
    return access.invite(context, "", email, organizer=organizer).removeprefix("/join/")


def accept(backend, secret, name="Synthetic"):
    with backend.database.write() as tx:
        return accounts.accept(tx, secret, name, "hash", email="", organisation="")


def joined(backend, email, *, organizer=True, name="Synthetic"):
    """The context of an account that the operator has invited."""
    with backend.database.write() as tx:
        ours = keys.organisation_named(tx, "Synthetic")
        secret = accounts.invite(tx, ours, email, organizer=organizer)
    caller = Caller(accept(backend, secret, name), ours, email=email, organizer=organizer)
    return ActionContext(caller, backend, RequestInfo("test", "/", "request"))


@pytest.fixture
def chair(backend):
    return joined(backend, CHAIR)


@pytest.fixture
def deputy(backend, chair):
    return joined(backend, DEPUTY)


def new_conference(context):
    conference = conferences.create(context, NewConference(name="Synthetic"))
    return Scope(context.caller.organisation, conference.id)


def new_key(context):
    return access.create_key(context, NewApiKey(manages_accounts=True)).secret


def by_key(context, secret):
    with context.backend.database.read() as tx:
        return replace(context, caller=keys.find(tx, secret))


def test_keys_and_links_end_with_their_owner(backend, chair, deputy):
    own_keys = [new_key(who) for who in (chair, deputy)]
    link = invite(deputy, "friend@a.example", organizer=True)
    with backend.database.write() as tx:
        operators = keys.create(tx, "Synthetic")
    access.remove_account(chair, deputy.caller.id)
    with backend.database.read() as tx:
        assert [bool(keys.find(tx, key)) for key in (*own_keys, operators)] == [True, False, True]
    with pytest.raises(NotFoundError):
        accept(backend, link)
    with pytest.raises(ForbiddenError, match="has been removed"):
        new_key(deputy)


def test_a_co_chair_can_neither_remove_nor_reset_an_owner(backend, chair, deputy):
    third = joined(backend, "third@a.example")
    early_link = invite(chair, DEPUTY, organizer=True)
    scope = new_conference(deputy)
    for one, other in ((third, deputy), (deputy, chair)):
        with pytest.raises(ForbiddenError, match="cannot remove"):
            access.remove_account(one, other.caller.id)
        with pytest.raises(ForbiddenError, match="cannot reset"):
            invite(one, other.caller.email.upper(), organizer=False)
    with pytest.raises(ForbiddenError, match="cannot reset"):
        accept(backend, early_link)

    with pytest.raises(ForbiddenError, match="Only the conference's owner"):
        access.hand_over(chair, scope, CHAIR)
    access.hand_over(deputy, scope, CHAIR)
    access.remove_account(third, deputy.caller.id)


def test_the_first_organizer_removes_an_owner_and_inherits(backend, chair, deputy):
    scope, secret = new_conference(deputy), new_key(deputy)
    makers = by_key(deputy, secret), chair
    hooks = [webhooks.create(who, NewWebhook(url="http://127.0.0.1/")) for who in makers]
    access.remove_account(chair, deputy.caller.id)
    with backend.database.read() as tx:
        assert accounts.owner_of(tx, scope.conference) == chair.caller.id
        assert [webhooks.find(tx, chair.caller, h.id).suspended for h in hooks] == [True, False]
    assert not webhooks.resume(chair, hooks[0].id).suspended


def hidden_from(context, scope):
    with context.backend.database.read() as tx:
        return permissions.screen_for(tx, context.caller, scope).hidden


def save(context, scope, kind, **values):
    records.save(context, scope, kind, [kind.model(**values)])


@pytest.mark.parametrize(
    "authors", [{"author_names": ["Ola Bracken"]}, {"authors": ["colleague@fern.example"]}], ids=str
)
def test_a_paper_is_hidden_on_suspicion_until_another_organizer_clears_it(backend, chair, authors):
    ola, scope = joined(backend, OLA, name="Ola Bracken"), new_conference(chair)
    save(chair, scope, PAPERS, id="1", **authors)
    save(chair, scope, PAPERS, id="2", author_names=["Oren Pike"])
    accept(backend, invite(ola, OLA, organizer=True), name="Somebody Else")
    assert (hidden_from(ola, scope), hidden_from(chair, scope)) == ({"1"}, set())

    for name in ("Somebody Else", "Ola Bracken"):
        save(ola, scope, REVIEWERS, id="ola", email=OLA, name=name)
        assert hidden_from(ola, scope) == {"1"}
    with pytest.raises(ForbiddenError):
        save(ola, scope, CLEARED, paper="1", reviewer="ola")
    save(chair, scope, CLEARED, paper="1", reviewer="ola")
    assert hidden_from(ola, scope) == set()


def test_an_organizer_with_a_hidden_paper_gets_no_link_that_opens_it(backend, chair):
    ola, scope = joined(backend, OLA), new_conference(chair)
    save(chair, scope, REVIEWERS, id="r", email="r@r.example")
    save(chair, scope, REVIEWERS, id="ac", email="ac@ac.example", role="area_chair")
    early_link = invite(ola, "ac@ac.example", organizer=False)
    save(chair, scope, PAPERS, id="1", authors=[OLA])
    for email, organizer in (
        ("ac@ac.example", False),
        ("o@o.example", False),
        ("r@r.example", True),
    ):
        with pytest.raises(ForbiddenError, match="could open a paper"):
            invite(ola, email, organizer=organizer)
    with pytest.raises(ForbiddenError, match="could open a paper"):
        sessions.join(backend.database, early_link, "Ola", "x" * 10, email="", organisation="")
    [(member, link)] = access.invite_committee(ola, "", scope)
    assert member.id == "r"
    assert sessions.join(
        backend.database, link.removeprefix("/join/"), "Ria", "x" * 10, email="", organisation=""
    )


def test_a_key_manages_accounts_with_no_more_rights_than_its_maker(backend, chair):
    ola, scope = joined(backend, OLA), new_conference(chair)
    save(chair, scope, PAPERS, id="1", authors=[OLA])
    olas_key = by_key(ola, new_key(ola))
    further_key = new_key(olas_key)
    assert hidden_from(by_key(ola, further_key), scope) == {"1"}
    for email, refusal in {
        OLA: "cannot reset",
        CHAIR: "cannot reset",
        MEMBER: "could open",
    }.items():
        with pytest.raises(ForbiddenError, match=refusal):
            invite(olas_key, email, organizer=True)
    with pytest.raises(ForbiddenError, match="Only the conference's owner"):
        access.hand_over(olas_key, scope, OLA)
    access.remove_account(by_key(chair, new_key(chair)), ola.caller.id)
    with backend.database.read() as tx:
        assert keys.find(tx, further_key) is None


def test_neither_the_operators_key_nor_a_limited_key_manages_accounts(backend, chair):
    with backend.database.write() as tx:
        operators = keys.create(tx, "Synthetic")
    limited = access.create_key(chair, NewApiKey(conference_id=new_conference(chair).conference))
    for secret, refusal in {operators: "operator", limited.secret: "limited"}.items():
        with pytest.raises(ForbiddenError, match=refusal):
            new_key(by_key(chair, secret))


def test_another_organisation_neither_lists_nor_ends_accounts_links_and_keys(backend, chair):
    key, _ = access.create_key(chair, NewApiKey()), invite(chair, MEMBER, organizer=False)
    with backend.database.write() as tx:
        other = keys.organisation_named(tx, "Other")
        link = accounts.invite(tx, other, OLA, organizer=True)
    stranger = replace(chair, caller=Caller(accept(backend, link), other, email=OLA))
    access.revoke_key(stranger, key.id)
    access.withdraw_invitations(stranger, MEMBER)
    access.remove_account(stranger, chair.caller.id)
    with backend.database.read() as tx:
        for who, emails, count in ((chair, {CHAIR, MEMBER}, 1), (stranger, {OLA}, 0)):
            assert {user.email for user in organisation.users(tx, who.caller)} == emails
            assert len(organisation.api_keys(tx, who.caller)) == count


def test_a_reset_link_ends_a_lockout(backend, chair):
    with backend.database.write() as tx:
        assert [accounts.count_attempt(tx, CHAIR, "here") for _ in range(11)][-2:] == [True, False]
    accept(backend, invite(chair, CHAIR, organizer=True))
    with backend.database.write() as tx:
        assert accounts.count_attempt(tx, CHAIR, "here")


def test_an_account_has_the_entries_that_list_its_address_now(backend, chair):
    member = joined(backend, MEMBER, organizer=False).caller
    one, two = new_conference(chair), new_conference(chair)

    def entries_after(scope, **entry):
        with backend.database.write() as tx:
            writer.save_records(tx, scope, REVIEWERS, [entry])
            return {(row.conference_id, row.id) for row in memberships.of_account(tx, member)}

    assert entries_after(one, id="ac", email="ac@a.example") == set()
    own = {(two.conference, "ac")}
    assert (
        entries_after(two, id="ac", email="ac@a.example", aliases=[MEMBER], name="Ria Vale") == own
    )
    assert entries_after(two, id="slip", email=MEMBER, name="Tom Ash") == own
    entries_after(two, id="slip", email="tom@a.example")
    assert entries_after(two, id="ac", email="successor@a.example", aliases=[]) == set()
