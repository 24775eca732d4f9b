"""Saving and deleting records, through the same checks as the rows of an import."""

from collections.abc import Mapping, Sequence

from peerage.services.gateway.actions import memberships, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.records import Record
from peerage.shared.api.resources import Saved
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.identity.keys import Caller
from peerage.shared.records import writer
from peerage.shared.records.kinds import (
    ARCHIVES,
    EXPERTISE,
    PAPERS,
    REVIEWERS,
    RecordKind,
    given_values,
)
from peerage.shared.storage.database import Tx


def save(
    context: ActionContext, scope: Scope, kind: RecordKind, records: Sequence[Record]
) -> Saved:
    """Adds records, or changes the fields that they name: all of them, or none."""
    if kind is ARCHIVES:
        permissions.require_whole_organisation(context.caller)
    given = [given_values(record) for record in records]
    of_people = kind is REVIEWERS or kind is ARCHIVES
    with (
        context.write() as tx,
        permissions.changing_records(tx, context.caller, scope, of_people=of_people) as screen,
    ):
        saved = writer.save_records(tx, scope, kind, given, screen.require_open, screen.hidden)
        context.audit(tx, scope.conference)
        return saved


def delete(
    context: ActionContext,
    scope: Scope,
    kind: RecordKind,
    key: Mapping[str, str],
    *,
    erase: bool = False,
) -> None:
    """Deletes a paper, a reviewer or a pair. Their reviews stay, unless it is told to `erase`."""
    with context.write() as tx, permissions.changing_records(tx, context.caller, scope) as screen:
        screen.require_open(key.get("id" if kind is PAPERS else "paper"))
        if kind is REVIEWERS:  # The outcome would tell whether they reviewed a hidden paper.
            screen.require_nothing_hidden()
        if not writer.delete(tx, scope, kind, key, erase=erase):
            raise not_found(kind, key)
        context.audit(tx, scope.conference)


def delete_signal(context: ActionContext, scope: Scope, name: str) -> None:
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        permissions.screen_for(tx, context.caller, scope).require_nothing_hidden()
        if not writer.delete_signal(tx, scope, name):
            raise NotFoundError(f"There are no uploaded scores named {name!r}.")
        context.audit(tx, scope.conference)


def rate(context: ActionContext, scope: Scope, levels: Mapping[str, float]) -> None:
    """Saves the caller's own expertise, by paper, on those that they were asked to rate."""
    with context.write() as tx:
        ratings = [
            {"paper": paper, "reviewer": reviewer, "expertise": levels[paper], "in_console": True}
            for paper, reviewer in pairs_to_rate(tx, scope, context.caller)
            if paper in levels
        ]
        writer.save_records(tx, scope, EXPERTISE, ratings)
        context.audit(tx, scope.conference)


def pairs_to_rate(tx: Tx, scope: Scope, caller: Caller) -> list[tuple[str, str]]:
    """Returns what the caller may rate, or raises if that is nothing."""
    if not (pairs := memberships.pairs_to_rate(tx, scope, caller)):
        raise NotFoundError("There are no papers for you to rate here.")
    return pairs


def not_found(kind: RecordKind, key: Mapping[str, str]) -> NotFoundError:
    named = ", ".join(f"{field} {value!r}" for field, value in key.items())
    return NotFoundError(f"There is nothing in {kind.name} with {named}.")
