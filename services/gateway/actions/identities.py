"""Correcting who is who: merging two people into one, and splitting one person in two."""

from collections.abc import Callable

import sqlalchemy as sa

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.conflicts import Merge, Moved, Split
from peerage.shared.domain.identity import Listing
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError, counted, shown
from peerage.shared.records import found_conflicts, person_moves, queries, versions
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def merge(context: ActionContext, scope: Scope, request: Merge) -> Moved:
    """Records that two committee entries are the same person, in every conference."""

    def move(tx: Tx, listing: Listing) -> tuple[int, str]:
        other = _person_called(tx, scope, request.same_as)
        if other == listing.person:
            return 0, f"{listing.id} and {request.same_as} are one person already."
        moved = person_moves.merge(tx, scope, listing.person, other)
        return moved, (
            f"{listing.id} and {request.same_as} become one person in every conference, with one "
            f"archive, to which {listing.id} brings {counted(moved, 'publication')}."
        )

    return _change(context, scope, request, move)


def split(context: ActionContext, scope: Scope, request: Split) -> Moved:
    """Makes a committee entry a separate person, and ends any suspicion that it is a duplicate."""

    def move(tx: Tx, listing: Listing) -> tuple[int, str]:
        moved = person_moves.split(tx, scope, listing)
        if moved is None:
            return 0, f"{listing.id} is marked as a separate person, and keeps their archive."
        return moved, (
            f"{listing.id} becomes a person of their own, with the "
            f"{counted(moved, 'publication')} that came with their entries or from their address."
        )

    return _change(context, scope, request, move)


def _change(
    context: ActionContext,
    scope: Scope,
    request: Split,
    move: Callable[[Tx, Listing], tuple[int, str]],
) -> Moved:
    """Makes a move, and rolls it back in a dry run. `move` returns a count and a description."""
    permissions.require_whole_organisation(context.caller)
    with context.change_records(scope, of_people=True) as (tx, _):
        versions.lock_records(tx, scope)
        entry = tx.execute(queries.committee(scope).filter_by(id=request.reviewer)).first()
        if entry is None:
            raise NotFoundError(f"No reviewer {request.reviewer!r} takes part in the conference.")
        with tx.begin_nested() as trial:
            publications, description = move(tx, Listing.of(entry._asdict()))
            if request.dry_run:
                trial.rollback()
        found_conflicts.catch_up(tx, scope.organisation)
        if not request.dry_run:
            context.audit(tx, scope.conference)
        return Moved(publications=publications, description=description, dry_run=request.dry_run)


def _person_called(tx: Tx, scope: Scope, name: str) -> str:
    """Returns the person with this id on the committee, or with this address in any conference."""
    by_id = sa.select(schema.reviewers.c.person_id).filter_by(
        conference_id=scope.conference, id=name
    )
    by_address = sa.select(schema.addresses.c.person_id).filter_by(
        organisation_id=scope.organisation, address=name.lower()
    )
    person: str | None = tx.scalar(by_id) or tx.scalar(by_address)
    if person is None:
        raise NotFoundError(f"{shown(name)} is neither a member's id nor a known address.")
    return person
