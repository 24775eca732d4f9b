"""Some rows of a table as they are and as they will be, and the statements between the two."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.resources import Changes
from peerage.shared.errors import shown
from peerage.shared.records.batch import Key
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many, upsert

Rows = dict[Key, dict[str, Any]]

_MOST_DETAILS = 100
_DERIVED = ("document", "coauthors", "person_id", "declared", "created_at")


@dataclass(frozen=True)
class RowChanges:
    table: sa.Table
    before: Rows  # It may have further rows, which stay as they are.
    after: Rows
    removed: Collection[Key] = ()

    def write(self, tx: Tx) -> Changes:
        """Adds what is new, updates what differs, and leaves the rest alone."""
        before, after = self.before, self.after
        added = [row for key, row in after.items() if key not in before]
        changed = sorted(key for key, row in before.items() if after.get(key, row) != row)
        self._delete(tx)
        insert_many(tx, self.table, added)
        upsert(tx, self.table, [after[key] for key in changed])
        return Changes(
            added=len(added),
            changed=len(changed),
            unchanged=len(after) - len(added) - len(changed),
            removed=len(self.removed),
            details=[self._describe(key) for key in changed[:_MOST_DETAILS]],
        )

    def _delete(self, tx: Tx) -> None:
        if self.removed:
            names = [column.name for column in self.table.primary_key]
            match: dict[str, Any] = {name: sa.bindparam(f"old_{name}") for name in names}
            rows = [{f"old_{n}": self.before[key][n] for n in names} for key in self.removed]
            tx.execute(self.table.delete().filter_by(**match), rows)

    def _describe(self, key: Key) -> str:
        """Names a record and the fields of it that change."""
        before, after = self.before[key], self.after[key]
        fields = [f for f in after if before[f] != after[f] and f not in _DERIVED]
        name = shown(after["title"]) if self.table is schema.publications else ", ".join(key)
        return f"{name}: {', '.join(fields)}"
