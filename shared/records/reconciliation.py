"""The rules that reconcile an import with edits made by hand.

An imported value never overwrites an edit if it is blank, or unchanged since the last import. If
both the file and the record have changed, the file wins. An import removes only records that came
from imports.
"""

from collections.abc import Collection
from typing import Any

from peerage.shared.errors import shown
from peerage.shared.notices import RecordNotice
from peerage.shared.records import provenance
from peerage.shared.records.batch import BLANK, RecordBatch
from peerage.shared.records.differences import as_text
from peerage.shared.records.kinds import CONFLICTS, PAPERS, REVIEWERS, Key, RecordKind
from peerage.shared.records.provenance import Trace, digest, fields_of
from peerage.shared.records.row_changes import RowChanges
from peerage.shared.storage.database import Tx, Values

_UNRECORDED = "?"  # stands in for a digest when the last import's value is unknown


class Reconciliation:
    """Decides what a batch may write of one kind of record, and keeps the traces up to date."""

    def __init__(self, tx: Tx, batch: RecordBatch, kind: RecordKind) -> None:
        self.batch, self.kind = batch, kind
        keys = None if batch.is_import else batch.records(kind)
        self._traces = provenance.load(tx, batch.scope, kind.name, keys) if kind.is_traced else {}
        self._touched: set[Key] = set()
        self.still_deleted: list[Key] = []

    @property
    def edited(self) -> Collection[Key]:
        """The records for which `values` may return something other than what is given."""
        return self._traces.keys() if self.batch.is_import else ()

    def values(self, key: Key, given: Values, stored: Values | None) -> Values | None:
        """Returns the given values that may be written, or None if the record stays deleted."""
        if not self.batch.is_import or (trace := self._traces.get(key)) is None:
            return given
        self._touched.add(key)
        if stored is None:
            return self._of_deleted(key, trace, given)
        if key not in self.batch.records(self.kind):
            return given
        restored = {name: value for name, value in trace.unlisted.items() if value is not None}
        trace.unlisted = {}
        old = fields_of(self.kind, {**stored, **restored})
        if trace.origin == "unknown":
            filled = (name for name, value in old.items() if not self._is_blank(name, value))
            trace.imported = dict.fromkeys(filled, _UNRECORDED) | trace.imported
        staying = [
            name
            for name, value in fields_of(self.kind, given).items()
            if self._stays(key, trace, name, old.get(name), value)
        ]
        if self.kind in (PAPERS, REVIEWERS):
            trace.origin = "import"
        elif trace.origin != "import":
            trace.origin = "both"
        return restored | provenance.without(given, staying)

    def removable(self, absent: Collection[Key]) -> list[Key]:
        """Returns the absent records that may be removed, and notes that edited records stay."""
        by_hand = self._traces.keys() & absent
        for key in sorted(by_hand):
            self._note(RecordNotice.HAND_MADE_RECORDS_KEPT, key)
        return [key for key in absent if key not in by_hand]

    def record(self, tx: Tx, rows: RowChanges) -> None:
        """Stores the traces of rows that have been written."""
        if not self.kind.is_traced:
            return
        if not self.batch.is_import:
            for key in self.batch.records(self.kind):
                self._note_edit(key, rows.before.get(key), rows.after[key])
        elif self.batch.replaces(self.kind) and self.kind not in (PAPERS, REVIEWERS):
            # The file now lacks these deleted records too, so a later row may bring them back.
            for key in self._traces.keys() - self._touched:
                if key not in rows.before and key[0] not in self.batch.hidden:
                    self._forget(key)
        traces = {key: self._traces.get(key) for key in self._touched}
        provenance.save(tx, self.batch.scope, self.kind.name, traces)

    def _stays(self, key: Key, trace: Trace, name: str, old: Any, new: Any) -> bool:
        """Returns whether a stored value beats the imported value, and updates the trace."""
        if old == new:
            trace.imported.pop(name, None)
            return False
        if name not in trace.imported:
            return False
        if self.kind is CONFLICTS or new in BLANK:  # A conflict's edited reason always stays.
            return True
        if trace.imported[name] == digest(new) or self._is_blank(name, new):
            self._note(RecordNotice.EDITS_KEPT, key, name)
            return True
        if trace.imported[name] == _UNRECORDED:
            trace.imported[name] = digest(new)
            change = f" (the files say {shown(as_text(new))})"
            self._note(RecordNotice.VALUES_KEPT_IN_DOUBT, key, name, change)
            return True
        del trace.imported[name]
        change = f", from {shown(as_text(old))} to {shown(as_text(new))}"
        self._note(RecordNotice.EDITS_OVERWRITTEN, key, name, change)
        return False

    def _is_blank(self, name: str, value: Any) -> bool:
        """Returns whether a value is what an empty cell is read as."""
        return value in BLANK or value == self.kind.defaults.get(name)

    def _of_deleted(self, key: Key, trace: Trace, given: Values) -> Values | None:
        if self.kind in (PAPERS, REVIEWERS) or all(
            self._is_blank(name, value) or trace.imported.get(name) == digest(value)
            for name, value in fields_of(self.kind, given).items()
        ):
            self.still_deleted.append(key)
            self._note(RecordNotice.STILL_DELETED, key)
            return None
        self._note(RecordNotice.EDITS_OVERWRITTEN, key, change=", which was deleted here")
        self._forget(key)
        return given

    def _note_edit(self, key: Key, before: Values | None, after: Values) -> None:
        trace = self._traces.setdefault(key, Trace("import" if before else "hand"))
        self._touched.add(key)
        if trace.origin == "import" and self.kind not in (PAPERS, REVIEWERS):
            trace.origin = "both"  # Even with no change: somebody has now entered it by hand too.
        trace.note_edit(
            *(fields_of(self.kind, row) for row in (before or self.kind.defaults, after))
        )

    def _note(self, code: RecordNotice, key: Key, field: str = "", change: str = "") -> None:
        """Tells the chair what became of an edited record, or of one field of it."""
        what = self.kind.noun
        if field:
            what = field if self.kind in (PAPERS, REVIEWERS) else f"{field} in the {what}"
        self.batch.report.note(code(**self.kind.subjects(key), what=what, change=change))

    def _forget(self, key: Key) -> None:
        del self._traces[key]
        self._touched.add(key)
