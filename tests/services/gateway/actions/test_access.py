"""What ends with an account, what a co-chair cannot do, and whose entry an account has."""

from contextlib import closing
from dataclasses import replace

import pytest

from peerage.services.gateway.actions import (
    access,
    conferences,
    memberships,
    permissions,
    records,
    sessions,
    webhooks,
)
from peerage.services.gateway.actions.context import ActionContext, Origin
from peerage.services.gateway.reporting.integration_models import NewWebhook
from peerage.shared.api.resources import NewConference
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ForbiddenError, NotFoundError
from peerage.shared.identity import accounts, keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records import writer
from peerage.shared.records.kinds import CLEARED, PAPERS, REVIEWERS
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.migrations import migrate

CHAIR, DEPUTY, MEMBER = "chair@a.example", "deputy@a.example", "member@a.example"
OLA = "ola@fern.example"


@pytest.fixture
def backend(tmp_path):
    backend = Backend.connect(Config.embedded(tmp_path))
    with closing(backend.database):
        migrate(backend.database)
        yield backend


def accept(backend, secret, name="Synthetic"):
    with backend.database.write() as tx:
        return accounts.accept(tx, secret, name, "hash", email="", organisation="")


def joined(backend, email, *, organizer=True, name="Synthetic"):
    """The context of an account that the operator has invited."""
    with backend.database.write() as tx:
        organisation = keys.organisation_named(tx, "Synthetic")
        secret = accounts.invite(tx, organisation, email, organizer=organizer)
    caller = Caller(accept(backend, secret, name), organisation, email=email, organizer=organizer)
    return ActionContext(caller, backend, Origin("test", "/", "request"))


@pytest.fixture
def chair(backend):
    return joined(backend, CHAIR)


@pytest.fixture
def deputy(backend, chair):
    return joined(backend, DEPUTY)


def new_conference(context):
    conference = conferences.create(context, NewConference(name="Synthetic"))
    return Scope(context.caller.organisation, conference.id)


def test_keys_and_links_end_with_their_owner(backend, chair, deputy):
    own_keys = [access.create_key(who, "", None, read_only=False) for who in (chair, deputy)]
    link = access.invite(deputy, "friend@a.example", organizer=True)
    with backend.database.write() as tx:
        operators = keys.create(tx, "Synthetic")
    access.remove_account(chair, deputy.caller.id)
    with backend.database.read() as tx:
        assert [bool(keys.find(tx, key)) for key in (*own_keys, operators)] == [True, False, True]
    with pytest.raises(NotFoundError):
        accept(backend, link)
    with pytest.raises(ForbiddenError, match="has been removed"):
        access.create_key(deputy, "", None, read_only=False)


def test_a_co_chair_can_neither_remove_nor_reset_an_owner(backend, chair, deputy):
    third = joined(backend, "third@a.example")
    early_link = access.invite(chair, DEPUTY, organizer=True)
    scope = new_conference(deputy)
    for one, other in ((third, deputy), (deputy, chair)):
        with pytest.raises(ForbiddenError, match="cannot remove"):
            access.remove_account(one, other.caller.id)
        with pytest.raises(ForbiddenError, match="cannot reset"):
            access.invite(one, other.caller.email.upper(), organizer=False)
    with pytest.raises(ForbiddenError, match="cannot reset"):
        accept(backend, early_link)

    with pytest.raises(ForbiddenError, match="Only the conference's owner"):
        access.hand_over(chair, scope, CHAIR)
    access.hand_over(deputy, scope, CHAIR)
    access.remove_account(third, deputy.caller.id)


def test_the_first_organizer_removes_an_owner_and_inherits(backend, chair, deputy):
    scope, secret = new_conference(deputy), access.create_key(deputy, "", None, read_only=False)
    with backend.database.read() as tx:
        by_key = replace(deputy, caller=keys.find(tx, secret))
    hooks = [webhooks.create(who, NewWebhook(url="http://127.0.0.1/")) for who in (by_key, chair)]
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
    accept(backend, access.invite(ola, OLA, organizer=True), name="Somebody Else")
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
    early_link = access.invite(ola, "ac@ac.example", organizer=False)
    save(chair, scope, PAPERS, id="1", authors=[OLA])
    for email, organizer in (
        ("ac@ac.example", False),
        ("o@o.example", False),
        ("r@r.example", True),
    ):
        with pytest.raises(ForbiddenError, match="could open a paper"):
            access.invite(ola, email, organizer=organizer)
    with pytest.raises(ForbiddenError, match="could open a paper"):
        sessions.join(backend.database, early_link, "Ola", "x" * 10, email="", organisation="")
    [(member, link)] = access.invite_committee(ola, scope)
    assert member.id == "r"
    assert sessions.join(backend.database, link, "Ria", "x" * 10, email="", organisation="")


def test_a_reset_link_ends_a_lockout(backend, chair):
    with backend.database.write() as tx:
        assert [accounts.count_attempt(tx, CHAIR, "here") for _ in range(11)][-2:] == [True, False]
    accept(backend, access.invite(chair, CHAIR, organizer=True))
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
