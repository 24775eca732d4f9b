"""Rows of a table before and after a change, and the SQL that applies the change."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.resources import Changes
from peerage.shared.errors import shown
from peerage.shared.numerics.arrays import Bools
from peerage.shared.numerics.columns import Column
from peerage.shared.records.differences import Difference, as_text
from peerage.shared.records.kinds import Key
from peerage.shared.records.pair_tables import Fields, PairRows
from peerage.shared.storage import schema
from peerage.shared.storage.database import (
    Row,
    Tx,
    Values,
    driver_values,
    insert_columns,
    insert_many,
    upsert,
)

Rows = dict[Key, Fields]

_MOST_DETAILS = 100
_WHAT_A_PAIR_SAYS = "bid", "expertise", "reason", "score", "recommendation", "decision"
_DERIVED = (
    *("document", "person_id", "declared", "created_at", "origins", "in_console"),
    *("imported", "answered_at"),
)


def by_key(rows: Iterable[Row], columns: Key) -> Rows:
    """Converts database rows to dictionaries, keyed by the values in `columns`."""
    found = list(rows)
    names = found[0]._fields if found else ()
    mappings = (dict(zip(names, row, strict=True)) for row in found)
    return {tuple([row[column] for column in columns]): row for row in mappings}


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
    before: Mapping[Key, Fields]  # may have rows that `after` lacks, which stay unless `removed`
    after: Mapping[Key, Fields]
    removed: Collection[Key] = ()

    def write(self, tx: Tx) -> Changes:
        """Adds what is new, updates what differs, and leaves the rest alone."""
        differing = sorted(self._changed_keys(with_additions=False))
        # Uploading a publication again only adds an origin, which users don't see as a change.
        changed = [key for key in differing if self._changed_fields(key) != ["origins"]]
        delete_many(tx, self.table, [self.before[key] for key in self.removed])
        added = self._insert_additions(tx)
        upsert(tx, self.table, [self.after[key] for key in differing])
        return Changes(
            added=added,
            changed=len(changed),
            unchanged=len(self.after) - added - len(changed),
            removed=len(self.removed),
            details=[self._describe(key) for key in changed[:_MOST_DETAILS]],
        )

    def differences(self, kind: str, *, with_additions: bool) -> Iterator[Difference]:
        """Yields each removal and each changed value, and each addition if asked to."""
        for key in sorted(self.removed):
            row = self.before[key]
            said = (row[name] for name in _WHAT_A_PAIR_SAYS if row.get(name) not in (None, ""))
            yield self._difference(kind, "removed", row)._replace(old=as_text(next(said, "")))
        for key in self._changed_keys(with_additions=with_additions):
            if (before := self.before.get(key)) is None:
                yield self._addition(kind, key)
                continue
            row = self.after[key]
            change = self._difference(kind, "changed", row)
            for field in self._changed_fields(key):
                if field not in _DERIVED:
                    old, new = as_text(before[field]), as_text(row[field])
                    name = f"{change.field}: {field}" if change.field else field
                    yield change._replace(field=name, old=old, new=new)

    def _changed_keys(self, *, with_additions: bool) -> Iterable[Key]:
        """Returns the keys of the rows that differ from what is stored, in `after`'s order."""
        before = self.before
        return [
            key
            for key, row in (self.after.items() if before or with_additions else ())
            if (before[key] != row if key in before else with_additions)
        ]

    def _insert_additions(self, tx: Tx) -> int:
        added = [row for key, row in self.after.items() if key not in self.before]
        insert_many(tx, self.table, added)
        return len(added)

    def _addition(self, kind: str, key: Key) -> Difference:
        return self._difference(kind, "added", self.after[key])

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
        before = self.before[key]
        return [field for field, value in self.after[key].items() if before[field] != value]

    def _describe(self, key: Key) -> str:
        """Describes a changed record as its name and its changed fields."""
        fields = [field for field in self._changed_fields(key) if field not in _DERIVED]
        is_publication = self.table is schema.publications
        name = shown(self.after[key]["title"]) if is_publication else ", ".join(key)
        return f"{name}: {', '.join(fields)}"


@dataclass(frozen=True, kw_only=True)
class PairChanges(RowChanges):
    """Changes to a table of pairs, which are compared and inserted a column at a time."""

    after: PairRows
    is_new: Bools  # These two are by row of `after`.
    differs: Bools

    def _changed_keys(self, *, with_additions: bool) -> Iterable[Key]:
        return self.after.take(self.differs | self.is_new if with_additions else self.differs)

    def _insert_additions(self, tx: Tx) -> int:
        if not (added := self.after.take(self.is_new)):
            return 0
        columns: dict[str, Iterable[Any]] = {"paper": added.papers, "reviewer": added.reviewers}
        for name in added.others[0]:
            values = (fields[name] for fields in added.others.distinct)
            converted = list(driver_values(tx, self.table.c[name], values))
            columns[name] = Column(converted, added.others.codes)
        insert_columns(tx, self.table, columns, len(added))
        return len(added)

    def _addition(self, kind: str, key: Key) -> Difference:
        return Difference(kind, "added", *key)
