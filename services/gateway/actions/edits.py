"""Edits by hand: they never overwrite a change that the editor has not seen, and can be undone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from peerage.services.gateway.actions import permissions, records, revisions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting.field_text import as_text, fingerprint
from peerage.shared.api.records import Record
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotCurrentError, NotFoundError, shown
from peerage.shared.records import queries, versions
from peerage.shared.records.kinds import PAIR_KINDS, PAPERS, REVIEWERS, RecordKind
from peerage.shared.results import assignments
from peerage.shared.storage.database import Tx

Fields = dict[str, Any]

_KINDS = {kind.name: kind for kind in (PAPERS, REVIEWERS, *PAIR_KINDS)}
_NOT_CHANGED = "Nothing was changed: reload the page to see it as it is now."


class Edit(BaseModel):
    """A change to one record."""

    kind: str
    key: dict[str, str]
    values: Fields | None  # the fields to set; None deletes the record
    # The fingerprints of the fields that must not have changed; None if there must be no record.
    seen: dict[str, str] | None = {}


class Undo(BaseModel):
    """What takes a change back: edits, and a return from the assignment that it `made`."""

    edits: list[Edit] = []
    made: str | None = None
    earlier: str | None = None


class Edited(NamedTuple):
    warnings: list[str]
    reversal: list[Edit]  # of the records that did change


def apply(context: ActionContext, scope: Scope, edits: Sequence[Edit]) -> Edited:
    """Makes all of the edits, or none."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        versions.lock_records(tx, scope)
        screen = permissions.screen_for(tx, context.caller, scope)
        for edit in edits:
            screen.require_open(edit.key.get("id" if _kind_of(edit) is PAPERS else "paper"))
            _require_as_seen(tx, scope, edit)
        before = [_stored(tx, scope, edit) for edit in edits]
        warnings = _write(context, scope, edits, before)
        reversal = [_reversed(tx, scope, *each) for each in zip(edits, before, strict=True)]
        return Edited(warnings, [edit for edit in reversal if edit])


def undo(context: ActionContext, scope: Scope, change: Undo) -> None:
    """Takes a change back, unless another has built on it."""
    with context.write() as tx:
        apply(context, scope, change.edits)
        current = assignments.current(tx, scope.conference)
        if change.earlier and current and current.id != change.earlier:
            revisions.restore(context, scope, change.earlier, if_current=change.made)


def _kind_of(edit: Edit) -> RecordKind:
    kind = _KINDS.get(edit.kind)
    names = {"id"} if kind in (PAPERS, REVIEWERS) else {"paper", "reviewer"}
    if kind is None or edit.key.keys() != names:
        raise BadInputError("That is no record that can be edited.")
    return kind


def _stored(tx: Tx, scope: Scope, edit: Edit, *, as_shown: bool = False) -> Fields | None:
    """Returns a record's fields. `as_shown`, a paper has the title and abstract of its PDF."""
    kind = _kind_of(edit)
    is_filled_in = as_shown and kind is PAPERS
    query = queries.papers(scope) if is_filled_in else queries.pairs(scope, kind.table)
    row = tx.execute(query.where(*(kind.table.c[n] == v for n, v in edit.key.items()))).first()
    return {name: getattr(row, name) for name in kind.fields} if row else None


def _require_as_seen(tx: Tx, scope: Scope, edit: Edit) -> None:
    now, name = _stored(tx, scope, edit, as_shown=True), " and ".join(edit.key.values())
    if edit.seen is None:
        if now is not None:
            raise NotCurrentError(f"{_existing(edit)}, so nothing was changed. Edit that instead.")
    elif now is None:
        if edit.seen or "id" in edit.key:
            raise NotFoundError(f"The record of {name} has been deleted. {_NOT_CHANGED}")
    elif field := next((f for f, was in edit.seen.items() if fingerprint(now.get(f)) != was), None):
        raise NotCurrentError(
            f"Somebody has changed the {field} of {name} meanwhile, to "
            f"{shown(as_text(now.get(field)))}. {_NOT_CHANGED}"
        )


def _existing(edit: Edit) -> str:
    noun = edit.kind.removesuffix("s").replace("_", "-")
    if "id" in edit.key:
        return f"There is a {noun} {shown(edit.key['id'])} already"
    return f"They have a {noun} of paper {edit.key['paper']} already"


def _write(
    context: ActionContext, scope: Scope, edits: Sequence[Edit], before: list[Fields | None]
) -> list[str]:
    to_save: defaultdict[RecordKind, list[Record]] = defaultdict(list)
    for edit, stored in zip(edits, before, strict=True):
        kind, values = _kind_of(edit), edit.values
        # A save would keep the answers that are left out.
        if stored is not None and (values is None or "answers" in values):
            records.delete(context, scope, kind, edit.key)
            values = None if values is None else stored | values
        if values is not None:
            to_save[kind].append(kind.model.model_validate(values | edit.key))
    saved = [records.save(context, scope, kind, own) for kind, own in to_save.items()]
    return [warning for each in saved for warning in each.warnings]


def _reversed(tx: Tx, scope: Scope, edit: Edit, before: Fields | None) -> Edit | None:
    """Returns the edit that takes back one that was just made, if that changed anything."""
    after = _stored(tx, scope, edit)
    if after is None and edit.values is not None:
        raise BadInputError(
            f"{shown(' and '.join(edit.key.values()))} would be taken for another id that is "
            "spelled nearly the same; nothing was changed."
        )
    if after == before:
        return None
    if after is None:
        return Edit(kind=edit.kind, key=edit.key, values=before, seen=None)
    changed = [name for name in after if before is None or before[name] != after[name]]
    displayed = _stored(tx, scope, edit, as_shown=True) or {}
    return Edit(
        kind=edit.kind,
        key=edit.key,
        values=None if before is None else {name: before[name] for name in changed},
        seen={name: fingerprint(displayed[name]) for name in changed},
    )
