"""Who may do what. Each check raises if the caller may not."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from peerage.services.gateway.actions import memberships
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ForbiddenError, NotFoundError
from peerage.shared.identity.keys import Caller
from peerage.shared.records import screens
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx


def reachable(caller: Caller) -> Query:
    """Selects the conferences that the caller can see."""
    ours = schema.conferences.select().filter_by(organisation_id=caller.organisation)
    return ours.filter_by(id=caller.conference) if caller.conference else ours


def visible_rows(caller: Caller, table: sa.Table) -> Query:
    """Selects the organisation's rows of a table; for a limited key, only its conference's."""
    ours = table.select().filter_by(organisation_id=caller.organisation)
    return ours.filter_by(conference_id=caller.conference) if caller.conference else ours


def scope_of(tx: Tx, caller: Caller, conference: str) -> Scope:
    """Finds a conference. One that is out of reach looks exactly like one that does not exist."""
    query = reachable(caller).filter_by(id=conference).with_only_columns(schema.conferences.c.id)
    if tx.scalar(query) is None:
        raise NotFoundError(f"There is no conference {conference!r}.")
    return Scope(caller.organisation, conference)


def require_writer(caller: Caller) -> None:
    """Admits any account, or a key that may write."""
    if caller.read_only:
        raise ForbiddenError("This key may only read.")


def require_organizer(caller: Caller) -> None:
    """Admits an organizer's account, or a key that may write."""
    require_writer(caller)
    if not caller.organizer:
        raise ForbiddenError("Only an organizer may do this.")


def require_whole_organisation(caller: Caller) -> None:
    """Admits an organizer who is not limited to one conference."""
    require_organizer(caller)
    if caller.conference:
        raise ForbiddenError("This key is limited to one conference.")


def require_chair(tx: Tx, caller: Caller, scope: Scope) -> None:
    """Admits an organizer who reaches this conference."""
    require_organizer(caller)
    scope_of(tx, caller, scope.conference)


def screen_for(tx: Tx, caller: Caller, scope: Scope) -> Screen:
    """Returns what is hidden from an organizer. A member is shown only what is theirs anyway."""
    return screens.screen_of(tx, scope, caller.person if caller.organizer else "")


def screened_conferences(tx: Tx, caller: Caller) -> list[str]:
    """Returns the conferences in which any paper is hidden from the caller."""
    if not caller.person:
        return []
    scopes = [Scope(caller.organisation, row.id) for row in tx.execute(reachable(caller))]
    return [scope.conference for scope in scopes if screen_for(tx, caller, scope)]


@contextmanager
def changing_records(
    tx: Tx, caller: Caller, scope: Scope, *, of_people: bool = False
) -> Iterator[Screen]:
    """Admits an organizer to a change that ends no conflict of their own. Yields their screen."""
    require_chair(tx, caller, scope)
    with screens.staying_screened(tx, scope, caller.person, everywhere=of_people) as screen:
        yield screen


def require_archives(tx: Tx, caller: Caller, scope: Scope, reviewers: Iterable[str]) -> None:
    """Admits these archives' owner, or an organizer of the organisation, to which they belong."""
    scope_of(tx, caller, scope.conference)
    if caller.organizer:
        require_whole_organisation(caller)
    elif not (named := set(reviewers)) or not named <= memberships.ids_in(tx, caller, scope):
        raise ForbiddenError("You may change only your own archive.")


def require_paper(tx: Tx, caller: Caller, scope: Scope, paper: str, *about: str | None) -> None:
    """Admits to a paper's panel its area chair, their senior, or an organizer with no conflict.

    An area chair may ask only about the reviewers who are on it, or free of conflicts with it. A
    senior may also ask about their own area chairs.
    """
    if caller.organizer:
        screen_for(tx, caller, scope).require_open(paper)
        return
    if paper not in memberships.chaired_papers(tx, scope, caller):
        raise NotFoundError(f"You are not the area chair of a paper {paper!r}.")
    committee = participants_of(tx, scope).committee
    seated = {s.reviewer for s in assignments.current_pairs(tx, scope.conference, paper=paper)}
    own_chairs = memberships.own_area_chairs(tx, scope, caller)
    for name in filter(None, about):
        is_barred = (paper, name) in conflicts_of(tx, scope).barred and name not in seated
        is_reviewer = name in committee and committee[name].role == "reviewer"
        if is_barred or not (is_reviewer or name in own_chairs):
            raise NotFoundError(f"No reviewer {name!r} is open to this paper.")
