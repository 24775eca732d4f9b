"""Records from a request, through the same checks as the rows of an import."""

from collections.abc import Iterable, Mapping
from typing import Any

from peerage.shared.api.resources import Saved
from peerage.shared.catalogue import conferences, store
from peerage.shared.catalogue.draft import Draft
from peerage.shared.catalogue.kinds import Entry, RecordKind
from peerage.shared.database import Tx
from peerage.shared.errors import Findings, Place
from peerage.shared.scope import Scope


def save(tx: Tx, scope: Scope, kind: RecordKind, records: Iterable[Mapping[str, Any]]) -> Saved:
    """`records` have been validated, and have only the fields that were given."""
    store.lock_records(tx, scope)
    draft = Draft(tx, scope, Findings())
    draft.add(kind, [Entry(Place(row=at), dict(values)) for at, values in enumerate(records, 1)])
    changes = store.save(tx, draft)
    conferences.prepare(tx, scope, changes)
    return Saved(changes=changes, warnings=draft.findings.warnings)
