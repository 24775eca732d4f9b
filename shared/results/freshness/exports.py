"""An export is stale if exporting again would give other files."""

import json
from collections.abc import Iterable, Iterator, Sequence

from peerage.shared.api.assignments import PROBLEMS
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries, versions
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs, seating
from peerage.shared.results.findings import Finding
from peerage.shared.results.freshness import decisions
from peerage.shared.results.runs import Basis
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Row, Tx

SOURCES = Kind.ASSIGNMENT, Kind.DECISIONS
_KINDS = *seating.KINDS, "overrides"


def findings(tx: Tx, scope: Scope, blobs: Blobs, run: Row) -> Iterator[Finding]:
    basis = Basis.of(run)
    sources = {kind: _source(tx, run, kind) for kind in SOURCES}
    for kind, source in sources.items():
        current = runs.current(tx, scope.conference, kind)
        if current and kind not in basis.pinned and (source is None or source.id != current.id):
            yield Finding("superseded", detail=f"the {kind} of {current.id}")
    if basis.has_read(versions.current(tx, scope), _KINDS):
        return
    names = queries.settings(tx, scope, {}).export.decision_names
    if sources[Kind.DECISIONS] and names != (basis.configured or {}).get("decision_names", {}):
        yield Finding("settings", detail=f"`export.decision_names` is {names}")
    known = set(basis.known or ())
    today = {f for own in sources.values() if own for f in of_source(tx, scope, blobs, own)}
    yield from today - known
    for pair in _lost(known) - _lost(today):
        yield Finding("allowed_again", *pair)
    for each in set(old_addresses(tx, scope, sent_seats(blobs, run))) - known:
        yield Finding("addresses", reviewer=each.reviewer)


def old_addresses(tx: Tx, scope: Scope, seats: Iterable[Sequence[str]]) -> Iterator[Finding]:
    """Yields the exported seats whose reviewer has another address now, with that address."""
    committee = participants_of(tx, scope).committee
    for paper, reviewer, _, address in seats:
        if address and reviewer in committee and [address] != committee[reviewer].addresses[:1]:
            yield Finding("addresses", paper, reviewer, "".join(committee[reviewer].addresses[:1]))


def sent_seats(blobs: Blobs, export: Row) -> list[list[str]]:
    """Returns the paper, reviewer, role and any address of each seat that a platform was given."""
    return list(json.loads(blobs.get(export.blobs[runs.SENT]))) if runs.SENT in export.blobs else []


def _lost(findings: set[Finding]) -> set[tuple[str, str]]:
    return {(each.paper, each.reviewer) for each in findings if each.kind in PROBLEMS}


def of_source(tx: Tx, scope: Scope, blobs: Blobs, source: Row) -> list[Finding]:
    """Returns the findings on an assignment or on decisions that would show in their export."""
    if source.kind == Kind.DECISIONS:
        return sorted(set(decisions.findings(tx, scope, blobs, source)))
    is_usable = source.summary["status"] != "infeasible"
    return seating.findings_of(tx, scope, source) if is_usable else []


def _source(tx: Tx, export: Row, kind: Kind) -> Row | None:
    """Returns the run that was exported. If the export names none, it is the last before it."""
    query = runs.of_kind(export.conference_id, kind)
    if sources := Basis.of(export).sources:
        return tx.execute(query.filter_by(id=sources[kind] or "")).first()
    earlier = tx.execute(query.where(schema.runs.c.id < export.id)).all()
    return next((run for run in earlier if run.summary.get("status") != "infeasible"), None)
