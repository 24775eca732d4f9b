"""Saving and deleting records, through the same checks as the rows of an import."""

from collections.abc import Mapping, Sequence

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.records import Record
from peerage.shared.api.resources import Saved
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.records import writer
from peerage.shared.records.kinds import ARCHIVES, PAPERS, REVIEWERS, RecordKind, given_values


def save(
    context: ActionContext, scope: Scope, kind: RecordKind, records: Sequence[Record]
) -> Saved:
    """Adds records, or changes the fields that they give. If any is refused, none is saved."""
    if kind is ARCHIVES:
        permissions.require_whole_organisation(context.caller)
    given = [given_values(record) for record in records]
    of_people = kind is REVIEWERS or kind is ARCHIVES
    with context.change_records(scope, of_people=of_people) as (tx, screen):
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
    """Deletes a paper, a member or a pair. Written reviews are kept, unless `erase` is set."""
    with context.change_records(scope) as (tx, screen):
        screen.require_open(key.get("id" if kind is PAPERS else "paper"))
        if kind is REVIEWERS:  # The outcome would reveal whether they reviewed a hidden paper.
            screen.require_nothing_hidden()
        if not writer.delete(tx, scope, kind, key, erase=erase):
            raise not_found(kind, key)
        context.audit(tx, scope.conference)


def delete_signal(context: ActionContext, scope: Scope, name: str) -> None:
    with context.write_as_organizer(scope) as tx:
        context.screen(tx, scope).require_nothing_hidden()
        if not writer.delete_signal(tx, scope, name):
            raise NotFoundError(f"There are no uploaded scores named {name!r}.")
        context.audit(tx, scope.conference)


def not_found(kind: RecordKind, key: Mapping[str, str]) -> NotFoundError:
    named = ", ".join(f"{field} {value!r}" for field, value in key.items())
    return NotFoundError(f"The conference's {kind.name} have no record with {named}.")
