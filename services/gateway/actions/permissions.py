"""Who may do what. Each check raises if the caller may not."""

from collections.abc import Iterable

from peerage.services.gateway.readers import memberships, organisation
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ForbiddenError, NotFoundError
from peerage.shared.identity.keys import Caller
from peerage.shared.records import conflicts, screens
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def scope_of(tx: Tx, caller: Caller, conference: str) -> Scope:
    """Finds a conference. Another organisation's is reported exactly as if it did not exist."""
    query = organisation.select_conferences(caller).filter_by(id=conference)
    if tx.scalar(query.with_only_columns(schema.conferences.c.id)) is None:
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


def screen_for(tx: Tx, caller: Caller, scope: Scope) -> Screen:
    """Returns the papers hidden from an organizer. A member's own pages need no screen."""
    return screens.screen_of(tx, scope, caller.person if caller.organizer else "")


def screened_conferences(tx: Tx, caller: Caller) -> list[str]:
    """Returns the conferences in which any paper is hidden from the caller."""
    if not caller.person:
        return []
    scopes = [Scope(caller.organisation, c.id) for c in organisation.conferences(tx, caller)]
    return [scope.conference for scope in scopes if screen_for(tx, caller, scope)]


def require_archives(tx: Tx, caller: Caller, scope: Scope, reviewers: Iterable[str]) -> None:
    """Admits the archives' owner, or an organizer who reaches all conferences that share them."""
    scope_of(tx, caller, scope.conference)
    if caller.organizer:
        require_whole_organisation(caller)
    elif not (named := set(reviewers)) or not named <= memberships.ids_in(tx, caller, scope):
        raise ForbiddenError("You may change only your own archive.")


def require_paper(tx: Tx, caller: Caller, scope: Scope, paper: str, *about: str | None) -> None:
    """Admits a paper's area chair, their senior, or an organizer who has no conflict with it.

    `about` names the people whom the request concerns. An area chair may name only reviewers who
    are on the panel or have no conflict with the paper. A senior may also name their area chairs.
    """
    if caller.organizer:
        screen_for(tx, caller, scope).require_open(paper)
        return
    if paper not in memberships.chaired_papers(tx, scope, caller):
        raise NotFoundError(
            f"You are not the area chair of paper {paper}. Reviews are written on the platform."
        )
    committee = participants_of(tx, scope).committee
    seated = {s.reviewer for s in assignments.current_pairs(tx, scope.conference, paper=paper)}
    own_chairs = memberships.own_area_chairs(tx, scope, caller)
    barred = conflicts.of_papers(tx, scope, [paper]).barred
    for name in filter(None, about):
        is_barred = (paper, name) in barred and name not in seated
        is_reviewer = name in committee and committee[name].role == "reviewer"
        if is_barred or not (is_reviewer or name in own_chairs):
            raise NotFoundError(f"Paper {paper} cannot be given to a reviewer {name!r}.")
