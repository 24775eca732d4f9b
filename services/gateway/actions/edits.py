"""Edits by hand, which can be undone and never overwrite a change that the editor has not seen."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from peerage.services.gateway.actions import records, revisions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import finding_views
from peerage.services.gateway.reporting.field_text import as_text, fingerprint
from peerage.shared.api.edits import Edit, SavedEdits, Undo
from peerage.shared.api.records import Record
from peerage.shared.api.resources import Saved
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import (
    BadInputError,
    NotCurrentError,
    NotFoundError,
    Place,
    ValidationReport,
    explain,
    shown,
)
from peerage.shared.records import findings, queries, versions
from peerage.shared.records.kinds import PAIR_KINDS, PAPERS, REVIEWERS, RecordKind
from peerage.shared.results import runs
from peerage.shared.storage.database import Tx

Fields = dict[str, Any]

_KINDS = {kind.name: kind for kind in (PAPERS, REVIEWERS, *PAIR_KINDS)}

_NOT_CHANGED = "Nothing was changed: reload to see the record as it is now."


def apply(context: ActionContext, scope: Scope, edits: Sequence[Edit]) -> SavedEdits:
    """Makes all of the edits, or none. The `undo` covers only the records that did change."""
    with context.write_as_organizer(scope) as tx:
        versions.lock_records(tx, scope)
        screen = context.screen(tx, scope)
        for edit in edits:
            screen.require_open(edit.key.get("id" if _kind_of(edit) is PAPERS else "paper"))
            _require_as_seen(tx, scope, edit)
        before = [_stored(tx, scope, edit) for edit in edits]
        saved = _write(context, scope, edits, before)
        reversal = [_reversed(tx, scope, *each) for each in zip(edits, before, strict=True)]
        return SavedEdits(
            warnings=[message for each in saved for message in each.warnings],
            notices=[group for each in saved for group in each.notices],
            undo=Undo(edits=[edit for edit in reversal if edit]),
        )


def undo(context: ActionContext, scope: Scope, change: Undo) -> Undo:
    """Takes a change back, unless a later change has built on it. Returns what would redo it."""
    with context.write() as tx:
        redo = apply(context, scope, change.edits).undo
        if change.settlements:
            query = finding_views.visible(tx, context.caller, scope)
            paper_of = {row.id: row.paper for row in tx.execute(query)}
            known = [each for each in change.settlements if each.finding in paper_of]
            redo.settlements = findings.settle(tx, scope, known, paper_of)
            context.audit(tx, scope.conference)
        current = runs.ASSIGNMENT.current(tx, scope.conference)
        if change.earlier and current and current.id != change.earlier:
            restored = revisions.restore(context, scope, change.earlier, if_current=change.made)
            redo.made, redo.earlier = restored.id, current.id
        return redo


def as_bad_input(error: ValidationError) -> BadInputError:
    """Converts a failed validation of a user's values to an error that lists each faulty field."""
    report = ValidationReport()
    for item in error.errors():
        report.fault(Place(), ".".join(map(str, item["loc"])), explain(item))
    return report.error()


def _kind_of(edit: Edit) -> RecordKind:
    kind = _KINDS.get(edit.kind)
    names = {"id"} if kind in (PAPERS, REVIEWERS) else {"paper", "reviewer"}
    if kind is None or edit.key.keys() != names:
        raise BadInputError(
            f"An edit's kind is one of {', '.join(_KINDS)}. "
            "Its key is an id, or else a paper and a reviewer."
        )
    return kind


def _stored(tx: Tx, scope: Scope, edit: Edit, *, as_shown: bool = False) -> Fields | None:
    """Returns a record's fields. With `as_shown`, a paper's blanks are filled from its PDF."""
    kind = _kind_of(edit)
    is_filled_in = as_shown and kind is PAPERS
    query = queries.papers(scope) if is_filled_in else queries.pairs(scope, kind.table)
    row = tx.execute(query.where(*(kind.table.c[n] == v for n, v in edit.key.items()))).first()
    return {name: getattr(row, name) for name in kind.fields} if row else None


def _require_as_seen(tx: Tx, scope: Scope, edit: Edit) -> None:
    now, name = _stored(tx, scope, edit, as_shown=True), _described(edit)
    if edit.seen is None:
        if now is not None:
            raise NotCurrentError(f"The conference has {name} already. Edit that instead.")
    elif now is None:
        if edit.seen or "id" in edit.key:
            raise NotFoundError(f"The conference does not have {name} now. {_NOT_CHANGED}")
    elif field := next((f for f, was in edit.seen.items() if fingerprint(now.get(f)) != was), None):
        raise NotCurrentError(
            f"Somebody has changed the {field} of {name} meanwhile, to "
            f"{shown(as_text(now.get(field)))}. {_NOT_CHANGED}"
        )


def _described(edit: Edit) -> str:
    """Names a record for a message, such as "paper 7" or "the bid of r1 on paper 7"."""
    if "id" in edit.key:
        return f"{edit.kind.removesuffix('s')} {edit.key['id']}"
    return f"the {_kind_of(edit).noun} of {edit.key['reviewer']} on paper {edit.key['paper']}"


def _write(
    context: ActionContext, scope: Scope, edits: Sequence[Edit], before: list[Fields | None]
) -> list[Saved]:
    to_save: defaultdict[RecordKind, list[Record]] = defaultdict(list)
    for edit, stored in zip(edits, before, strict=True):
        kind, values = _kind_of(edit), edit.values
        # Saving alone would keep the answers that the edit leaves out, so replace the review.
        if stored is not None and (values is None or "answers" in values):
            records.delete(context, scope, kind, edit.key)
            values = None if values is None else stored | values
        if values is not None:
            try:
                to_save[kind].append(kind.model.model_validate(values | edit.key))
            except ValidationError as error:
                raise as_bad_input(error) from None
    return [records.save(context, scope, kind, own) for kind, own in to_save.items()]


def _reversed(tx: Tx, scope: Scope, edit: Edit, before: Fields | None) -> Edit | None:
    """Returns the opposite of an edit that was just made, or None if it changed nothing."""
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
