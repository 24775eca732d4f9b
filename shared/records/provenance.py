"""Who wrote each record, and what the last import said about it.

An import is a three-way merge of the file, the stored record and the last import. Only a record
that differs from the last import has a trace, so a large import stores nothing here. A trace holds
digests instead of values, so that an erased record leaves no text behind.
"""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from peerage.shared.domain.scope import Scope
from peerage.shared.records.kinds import PAPERS, REVIEWERS, Key, RecordKind
from peerage.shared.records.row_changes import delete_many
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, Values, rows_in, upsert

# Where a record came from. "unknown" is for records that were stored before traces existed.
Origin = Literal["import", "hand", "both", "unknown"]

SETTINGS = "settings"  # A setting's trace is keyed by its section and its name.

_ANSWER = "answers."


@dataclass
class Trace:
    """How one record differs from the last import. It stays when the record is deleted by hand."""

    origin: Origin = "import"
    # For each field that was edited, the digest of the value that the last import gave it.
    imported: dict[str, str] = field(default_factory=dict)
    # For a paper or a member that a sync lacked: the values to restore when it is listed again.
    # A value is None once an edit has replaced what the sync set.
    unlisted: dict[str, Any] = field(default_factory=dict)

    def note_edit(self, before: Values, after: Values) -> None:
        for name in {*before, *after}:
            old, new = before.get(name), after.get(name)
            if old != new and self.unlisted.get(name) is not None:
                # The sync set the old value. No file said it, so a file that does is news.
                old, self.unlisted[name] = self.unlisted[name], None
            if self.imported.setdefault(name, digest(old)) == digest(new):
                del self.imported[name]


def digest(value: object) -> str:
    """Returns a short hash of a field's value. 3 and 3.0 have the same hash."""
    value = float(value) if type(value) is int else value
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def fields_of(kind: RecordKind, values: Values) -> dict[str, Any]:
    """Returns a record's editable fields, without the key. Each form answer counts as a field."""
    own = {name: values[name] for name in kind.value_fields if name in values}
    answers = own.pop("answers", None) or {}
    return own | {_ANSWER + question: answer for question, answer in answers.items()}


def without(values: Values, names: Collection[str]) -> dict[str, Any]:
    """Returns a record's values without the named fields, which are named as in `fields_of`."""
    rest = {name: value for name, value in values.items() if name not in names}
    if answers := rest.get("answers"):
        rest["answers"] = {q: answer for q, answer in answers.items() if _ANSWER + q not in names}
    return rest


def load(tx: Tx, scope: Scope, kind: str, keys: Collection[Key] | None = None) -> dict[Key, Trace]:
    """Returns the traces of one kind: all, or the traces that share their first id with `keys`."""
    query = schema.traces.select().filter_by(conference_id=scope.conference, kind=kind)
    firsts = None if keys is None else {key[0] for key in keys}
    rows = tx.execute(query) if firsts is None else rows_in(tx, query, "first", firsts)
    return {
        (row.first, row.second) if row.second else (row.first,): Trace(
            row.origin, row.imported, row.unlisted
        )
        for row in rows
    }


def save(tx: Tx, scope: Scope, kind: str, traces: Mapping[Key, Trace | None]) -> None:
    """Stores traces. None, or an empty trace, deletes the stored trace."""
    kept, gone = [], []
    for key, trace in traces.items():
        first, second = (*key, "")[:2]
        row = {"conference_id": scope.conference, "kind": kind, "first": first, "second": second}
        if trace is None or trace == Trace():
            gone.append(row)
        else:
            kept.append(row | vars(trace))
    upsert(tx, schema.traces, kept)
    delete_many(tx, schema.traces, gone)


def note_deletion(tx: Tx, scope: Scope, kind: RecordKind, key: Key, row: Values) -> None:
    """Remembers that a record was deleted by hand, so that the same file does not bring it back."""
    if not kind.is_traced:
        return
    trace = load(tx, scope, kind.name, [key]).get(key, Trace())
    imported = {name: digest(value) for name, value in fields_of(kind, row).items()}
    # A paper or a member stays deleted whatever the file says, and starts afresh if added again.
    left = Trace("both", {} if kind in (PAPERS, REVIEWERS) else imported | trace.imported)
    save(tx, scope, kind.name, {key: None if trace.origin == "hand" else left})


def mentioned_ids(tx: Tx, scope: Scope, kinds: Collection[RecordKind]) -> Iterator[tuple[str, str]]:
    """Yields the papers and reviewers that edits refer to, each as ("paper" or "reviewer", id)."""
    columns = schema.traces.c
    for kind in kinds:
        ours = columns.conference_id == scope.conference, columns.kind == kind.name
        for noun, column in zip(kind.key_nouns, (columns.first, columns.second), strict=False):
            query = sa.select(column).where(*ours).distinct()
            yield from ((noun, name) for name in tx.scalars(query))
