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
_DERIVED = ("document", "person_id", "declared", "created_at", "origins")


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
        differing = sorted(key for key, row in before.items() if after.get(key, row) != row)
        # To bring a publication that is there already changes nothing that anybody sees.
        changed = [key for key in differing if self._changed_fields(key) != ["origins"]]
        self._delete(tx)
        insert_many(tx, self.table, added)
        upsert(tx, self.table, [after[key] for key in differing])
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

    def _changed_fields(self, key: Key) -> list[str]:
        return [
            field for field, value in self.after[key].items() if self.before[key][field] != value
        ]

    def _describe(self, key: Key) -> str:
        """Names a record and the fields of it that change."""
        fields = [field for field in self._changed_fields(key) if field not in _DERIVED]
        is_publication = self.table is schema.publications
        name = shown(self.after[key]["title"]) if is_publication else ", ".join(key)
        return f"{name}: {', '.join(fields)}"
