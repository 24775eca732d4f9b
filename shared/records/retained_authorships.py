"""The authors and year of publications that their owner has deleted or edited.

They are kept so that a reviewer cannot hide a co-authorship conflict by changing their archive.
"""

from collections.abc import Sequence

from peerage.shared.domain.scope import Scope
from peerage.shared.records import conflict_backlog, versions
from peerage.shared.records.kinds import ARCHIVES
from peerage.shared.records.row_changes import RowChanges
from peerage.shared.storage.database import Tx, Values, rows_in, upsert
from peerage.shared.storage.schema import deleted_publications


def keep(tx: Tx, publications: Sequence[Values]) -> None:
    """Stores the authors and year of these publications, merged with any stored before."""
    earlier = _kept(tx, {publication["person_id"] for publication in publications})
    rows = []
    for publication in publications:
        if publication["year"] is not None:
            row = {column.name: publication[column.name] for column in deleted_publications.c}
            kept = earlier.get((row["person_id"], row["key"]), row)
            authors = list(dict.fromkeys([*kept["authors"], *row["authors"]]))
            rows.append(row | {"authors": authors, "year": max(kept["year"], row["year"])})
    upsert(tx, deleted_publications, rows)


def after_edits(tx: Tx, scope: Scope, edits: RowChanges, *, by_owner: bool) -> None:
    """Retains the authorships that an owner's upload changed, or drops those a chair rewrote."""
    if by_owner:
        evidence = ("authors", "year")
        rewritten = [
            row
            for key, row in edits.before.items()
            if any(edits.after.get(key, row)[field] != row[field] for field in evidence)
        ]
        keep(tx, rewritten)
        return
    for person, key in _kept(tx, {person for person, _ in edits.after}).keys() & edits.after.keys():
        tx.execute(deleted_publications.delete().filter_by(person_id=person, key=key))
        versions.advance(tx, scope, ARCHIVES.name)
        conflict_backlog.note_archives(tx, [person])


def _kept(tx: Tx, persons: set[str]) -> dict[tuple[str, str], Values]:
    rows = rows_in(tx, deleted_publications.select(), "person_id", persons)
    return {(row.person_id, row.key): row._asdict() for row in rows}
