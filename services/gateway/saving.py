"""Records from a request, through the same checks as the rows of an import."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from peerage.shared import erasure
from peerage.shared.api.resources import Saved
from peerage.shared.catalogue import conferences, store, versions
from peerage.shared.catalogue.draft import Draft
from peerage.shared.catalogue.kinds import ARCHIVES, Entry, RecordKind
from peerage.shared.database import Tx
from peerage.shared.errors import BadInputError, Findings, NotFoundError, Place
from peerage.shared.schema import publications
from peerage.shared.scope import Scope


def save(
    tx: Tx,
    scope: Scope,
    kind: RecordKind,
    records: Sequence[Mapping[str, Any]],
    *,
    may_change_archives: bool = False,
) -> Saved:
    """`records` have been validated, and have only the fields that were given."""
    versions.lock_records(tx, scope)
    draft = Draft(tx, scope, Findings(), only=records, may_change_archives=may_change_archives)
    draft.add(kind, [Entry(Place(row=at), dict(values)) for at, values in enumerate(records, 1)])
    changes = store.save(tx, draft)
    conferences.prepare(tx, scope, changes)
    return Saved(changes=changes, warnings=draft.findings.warnings)


def exclude_publication(tx: Tx, scope: Scope, person: str, key: str, *, excluded: bool) -> None:
    _change_archive(tx, scope, publications.update().values(excluded=excluded), person, key)


def erase_publications(tx: Tx, scope: Scope, person: str, key: str | None) -> None:
    """Without a key, all of them."""
    _change_archive(tx, scope, publications.delete(), person, key)
    erasure.collect_soon(tx, scope.organisation)


def amend(tx: Tx, scope: Scope, kind: RecordKind, records: Sequence[Mapping[str, Any]]) -> None:
    """Set fields of papers or reviewers that are there already, listed or only mentioned."""
    versions.lock_records(tx, scope)
    for record in records:
        update = kind.table.update().filter_by(conference_id=scope.conference, id=record["id"])
        if not tx.execute(update.values(dict(record))).rowcount:
            raise BadInputError(f"There is nothing in {kind.name} with the id {record['id']!r}.")
    if records:
        versions.advance(tx, scope, kind.name)


def _change_archive(
    tx: Tx, scope: Scope, change: sa.Update | sa.Delete, person: str, key: str | None
) -> None:
    versions.lock_records(tx, scope)
    versions.advance(tx, scope, ARCHIVES.name)
    theirs = change.filter_by(person_id=person)
    if key is None:
        tx.execute(theirs)
    elif not tx.execute(theirs.filter_by(key=key)).rowcount:
        raise NotFoundError(f"The archive has no publication {key!r}.")
