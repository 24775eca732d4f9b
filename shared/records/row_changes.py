"""Rows of a table before and after a change, and the SQL that applies the change."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.resources import Changes
from peerage.shared.errors import shown
from peerage.shared.records.differences import Difference, as_text
from peerage.shared.records.kinds import Key
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, Values, insert_many, upsert

Rows = dict[Key, dict[str, Any]]

_MOST_DETAILS = 100
_DERIVED = (
    *("document", "person_id", "declared", "created_at", "origins", "in_console"),
    *("imported", "answered_at"),
)


def by_key(rows: Iterable[Row], columns: Key) -> Rows:
    """Converts database rows to dictionaries, keyed by the values in `columns`."""
    mappings = (dict(zip(row._fields, row, strict=True)) for row in rows)
    return {tuple(row[column] for column in columns): row for row in mappings}


def delete_many(tx: Tx, table: sa.Table, rows: Sequence[Values]) -> None:
    """Deletes rows by their primary key."""
    if rows:
        names = [column.name for column in table.primary_key]
        match: dict[str, Any] = {name: sa.bindparam(f"old_{name}") for name in names}
        keys = [{f"old_{name}": row[name] for name in names} for row in rows]
        tx.execute(table.delete().filter_by(**match), keys)


@dataclass(frozen=True)
class RowChanges:
    table: sa.Table
    before: Rows  # may include rows that `after` lacks, which stay unless they are `removed`
    after: Rows
    removed: Collection[Key] = ()

    def write(self, tx: Tx) -> Changes:
        """Adds what is new, updates what differs, and leaves the rest alone."""
        before, after = self.before, self.after
        added = [row for key, row in after.items() if key not in before]
        differing = sorted(key for key, row in before.items() if after.get(key, row) != row)
        # Uploading a publication again only adds an origin, which users don't see as a change.
        changed = [key for key in differing if self._changed_fields(key) != ["origins"]]
        delete_many(tx, self.table, [before[key] for key in self.removed])
        insert_many(tx, self.table, added)
        upsert(tx, self.table, [after[key] for key in differing])
        return Changes(
            added=len(added),
            changed=len(changed),
            unchanged=len(after) - len(added) - len(changed),
            removed=len(self.removed),
            details=[self._describe(key) for key in changed[:_MOST_DETAILS]],
        )

    def differences(self, kind: str, *, with_additions: bool) -> Iterator[Difference]:
        """Yields each removal and each changed value, and each addition if asked to."""
        for key in sorted(self.removed):
            yield self._difference(kind, "removed", self.before[key])
        for key, row in self.after.items():
            if key not in self.before:
                if with_additions:
                    yield self._difference(kind, "added", row)
            elif self.before[key] != row:
                change = self._difference(kind, "changed", row)
                for field in self._changed_fields(key):
                    if field not in _DERIVED:
                        old, new = as_text(self.before[key][field]), as_text(row[field])
                        name = f"{change.field}: {field}" if change.field else field
                        yield change._replace(field=name, old=old, new=new)

    def _difference(self, kind: str, change: str, row: Mapping[str, Any]) -> Difference:
        if self.table is schema.papers:
            return Difference(kind, change, paper=row["id"])
        if self.table is schema.reviewers:
            return Difference(kind, change, reviewer=row["id"])
        if self.table is schema.apart:
            return Difference(kind, change, reviewer=f"{row['first']} and {row['second']}")
        if self.table is schema.same:
            return Difference(kind, change, field=f"{row['first']} and {row['second']}")
        if "paper" in row:
            return Difference(kind, change, row["paper"], row.get("reviewer", ""))
        return Difference(kind, change, field=as_text(row.get("name") or row["title"]))

    def _changed_fields(self, key: Key) -> list[str]:
        return [
            field for field, value in self.after[key].items() if self.before[key][field] != value
        ]

    def _describe(self, key: Key) -> str:
        """Describes a changed record as its name and its changed fields."""
        fields = [field for field in self._changed_fields(key) if field not in _DERIVED]
        is_publication = self.table is schema.publications
        name = shown(self.after[key]["title"]) if is_publication else ", ".join(key)
        return f"{name}: {', '.join(fields)}"
