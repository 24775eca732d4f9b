"""What ends with an account, what a co-chair cannot do, and whose entry an account has."""

from contextlib import closing

import pytest

from peerage.services.gateway.actions import access, conferences, memberships
from peerage.services.gateway.actions.context import ActionContext, Origin
from peerage.shared.api.resources import NewConference
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ForbiddenError, NotFoundError
from peerage.shared.identity import accounts, keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records import writer
from peerage.shared.records.kinds import REVIEWERS
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.migrations import migrate

CHAIR, DEPUTY, MEMBER = "chair@a.example", "deputy@a.example", "member@a.example"


@pytest.fixture
def backend(tmp_path):
    backend = Backend.connect(Config.embedded(tmp_path))
    with closing(backend.database):
        migrate(backend.database)
        yield backend


def accept(backend, secret):
    with backend.database.write() as tx:
        return accounts.accept(tx, secret, "Synthetic", "hash", email="", organisation="")


def joined(backend, email, *, organizer=True):
    """The context of an account that the operator has invited."""
    with backend.database.write() as tx:
        organisation = keys.organisation_named(tx, "Synthetic")
        secret = accounts.invite(tx, organisation, email, organizer=organizer)
    caller = Caller(accept(backend, secret), organisation, email=email, organizer=organizer)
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
    early_link = access.invite(chair, DEPUTY, organizer=True)
    scope = new_conference(deputy)
    for one, other in ((chair, deputy), (deputy, chair)):
        with pytest.raises(ForbiddenError, match="cannot remove"):
            access.remove_account(one, other.caller.id)
        with pytest.raises(ForbiddenError, match="cannot reset"):
            access.invite(one, other.caller.email.upper(), organizer=False)
    with pytest.raises(ForbiddenError, match="cannot reset"):
        accept(backend, early_link)

    with pytest.raises(ForbiddenError, match="Only the conference's owner"):
        access.hand_over(chair, scope, CHAIR)
    access.hand_over(deputy, scope, CHAIR)
    access.remove_account(chair, deputy.caller.id)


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
