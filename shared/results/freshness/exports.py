"""An export is stale if exporting again would give other files."""

import json
from collections.abc import Iterable, Iterator, Sequence

from peerage.shared.api.assignments import PROBLEMS
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs, seating
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.freshness import decisions
from peerage.shared.results.runs import AnyRun, StoredExport
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

SOURCES = Kind.ASSIGNMENT, Kind.DECISIONS
_KINDS = *seating.KINDS, "overrides"


def flaws(tx: Tx, scope: Scope, blobs: Blobs, run: StoredExport) -> Iterator[Flaw]:
    basis = run.basis
    sources = {kind: _source(tx, run, kind) for kind in SOURCES}
    for kind, source in sources.items():
        current = runs.SPECS[kind].current(tx, scope.conference)
        if current and kind not in basis.pinned and (source is None or source.id != current.id):
            yield Flaw("superseded", detail=f"the {kind} of {current.id}")
    if run.has_read(tx, scope, _KINDS):
        return
    names = queries.settings(tx, scope, {}).export.decision_names
    if sources[Kind.DECISIONS] and names != (basis.configured or {}).get("decision_names", {}):
        yield Flaw("settings", detail=f"`export.decision_names` is {names}")
    known = set(basis.known or ())
    today = {f for own in sources.values() if own for f in of_source(tx, scope, blobs, own)}
    yield from today - known
    for pair in _lost(known) - _lost(today):
        yield Flaw("allowed_again", *pair)
    for each in set(old_addresses(tx, scope, sent_seats(blobs, run))) - known:
        yield Flaw("addresses", reviewer=each.reviewer)


def old_addresses(tx: Tx, scope: Scope, seats: Iterable[Sequence[str]]) -> Iterator[Flaw]:
    """Yields the exported seats whose reviewer has another address now, with that address."""
    committee = participants_of(tx, scope).committee
    today = {member.id: "".join(member.addresses[:1]) for member in committee.values()}
    for paper, reviewer, _, address in seats:
        if address and address != today.get(reviewer, address):
            yield Flaw("addresses", paper, reviewer, today[reviewer])


def sent_seats(blobs: Blobs, export: StoredExport) -> list[list[str]]:
    """Returns the paper, reviewer, role and any address of each seat that a platform was given."""
    return list(json.loads(blobs.get(export.blobs[runs.SENT]))) if runs.SENT in export.blobs else []


def _lost(flaws: set[Flaw]) -> set[tuple[str, str]]:
    return {(each.paper, each.reviewer) for each in flaws if each.kind in PROBLEMS}


def of_source(tx: Tx, scope: Scope, blobs: Blobs, source: AnyRun) -> list[Flaw]:
    """Returns the flaws of an assignment or of decisions that would show in their export."""
    if source.kind == Kind.DECISIONS:
        return sorted(set(decisions.flaws(tx, scope, blobs, source)))
    is_usable = source.summary.has_seats
    return seating.flaws_of(tx, scope, source) if is_usable else []


def _source(tx: Tx, export: StoredExport, kind: Kind) -> AnyRun | None:
    """Returns the run that was exported. If the export names none, it is the last before it."""
    spec, conference, run_id = runs.SPECS[kind], export.conference_id, schema.runs.c.id
    if sources := export.basis.sources:
        return spec.first(tx, conference, run_id == (sources[kind] or ""))
    earlier = spec.all(tx, conference, run_id < export.id)
    return next((r for r in earlier if kind != Kind.ASSIGNMENT or r.summary.has_seats), None)
