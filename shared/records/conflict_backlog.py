"""Notes which records have changed in a way that can change the conflicts found.

Whatever writes such a record notes it here, with the records locked, and calls
`found_conflicts.catch_up` before its transaction ends.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

import sqlalchemy as sa

from peerage.shared.records.row_changes import RowChanges
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_whole_rows, rows_in

# The subjects of a stage of detection, or "everything" to start afresh.
Kind = Literal["papers", "members", "conference", "everything"]

_FIELDS_READ = {
    schema.papers: ("authors", "author_names", "institutions", "domains"),
    schema.reviewers: (
        *("person_id", "name", "email", "aliases"),
        *("institution", "domains", "collaborators", "is_distinct"),
    ),
    schema.publications: ("title", "year", "authors"),
    schema.apart: (),
    schema.cleared: (),
    schema.same: ("same",),
}


def note(tx: Tx, conference: str, kind: Kind, subjects: Iterable[str] = ("",)) -> None:
    if new := set(subjects):
        backlog = schema.conflict_backlog
        noted = sa.select(backlog.c.subject).filter_by(conference_id=conference, kind=kind)
        rows = [(conference, kind, each) for each in sorted(new.difference(tx.scalars(noted)))]
        insert_whole_rows(tx, backlog, rows)


def note_archives(tx: Tx, persons: Iterable[str]) -> None:
    """Notes these people's entries in every conference, as their conferences share the archives."""
    entries = sa.select(*schema.reviewers.c["conference_id", "id", "person_id"])
    members = defaultdict(list)
    for conference, member, _ in rows_in(tx, entries, "person_id", {*persons}):
        members[conference].append(member)
    for conference, own in members.items():
        note(tx, conference, "members", own)


def note_rows(tx: Tx, conference: str, changes: RowChanges) -> None:
    """Notes the papers or members that some written rows concern."""
    if changes.table not in _FIELDS_READ:
        return
    rows = list(_changed(changes))
    if changes.table is schema.papers:
        note(tx, conference, "papers", (row["id"] for row in rows))
    elif changes.table is schema.same:
        note(tx, conference, "conference", ("" for _ in rows))
    elif changes.table is schema.publications:
        note_archives(tx, (row["person_id"] for row in rows))
    else:
        columns = [
            name for name in ("id", "reviewer", "first", "second") if name in changes.table.c
        ]
        note(tx, conference, "members", (row[name] for row in rows for name in columns))


def _changed(changes: RowChanges) -> Iterator[Mapping[str, Any]]:
    yield from (changes.before[key] for key in changes.removed)
    for key, row in changes.after.items():
        before = changes.before.get(key)
        if before is None or any(before[name] != row[name] for name in _FIELDS_READ[changes.table]):
            yield row
