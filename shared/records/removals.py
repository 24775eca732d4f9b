"""Taking papers and members out of a conference.

One that has a review is set aside: the paper is withdrawn, and the member drops out. Only an
explicit erasure deletes a review with its paper or its writer.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import TAKING_PART
from peerage.shared.errors import BadInputError
from peerage.shared.notices import RecordNotice
from peerage.shared.records import pairs, provenance, queries
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import (
    APART,
    ASSIGNED,
    META_REVIEWS,
    OVERRIDES,
    PAIR_KINDS,
    PAPERS,
    PROPOSED,
    REVIEWERS,
    REVIEWS,
    Key,
    RecordKind,
)
from peerage.shared.records.provenance import Trace
from peerage.shared.records.row_changes import RowChanges, Rows
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many, rows_in, upsert

Step = tuple[RecordKind, RowChanges]

SET_ASIDE: dict[RecordKind, dict[str, Any]] = {
    PAPERS: {"status": "withdrawn"},
    REVIEWERS: {"dropped_out": True},
}


def of_records(tx: Tx, scope: Scope, kind: RecordKind, ids: Collection[str]) -> Iterator[Step]:
    """Yields what erases some papers or some reviewers. Each step is to be written in its turn."""
    if not (rows := _rows(tx, scope, kind, "id", ids)):
        return
    if kind is REVIEWERS:
        _remember(tx, scope, rows)
    [column] = kind.key_nouns
    _remember_reviews(tx, scope, _reviews(tx, scope, column, ids))
    for other in (*PAIR_KINDS, OVERRIDES):
        if column in other.table.c and (theirs := _rows(tx, scope, other, column, ids)):
            provenance.save(tx, scope, other.name, dict.fromkeys(theirs))
            yield other, RowChanges(other.table, theirs, {}, theirs)
    if kind is REVIEWERS:
        couples = _rows(tx, scope, APART, "first", ids) | _rows(tx, scope, APART, "second", ids)
        provenance.save(tx, scope, APART.name, dict.fromkeys(couples))
        yield APART, RowChanges(APART.table, couples, {}, couples)
    yield kind, RowChanges(kind.table, rows, {}, rows)


def of_sync(tx: Tx, batch: RecordBatch) -> Iterator[Step]:
    """Yields what takes out the papers and the members that imports brought and a sync lacks.

    Those that a review or an edit refers to are set aside until an import lists them again.
    """
    scope = batch.scope
    for kind in (PAPERS, REVIEWERS):
        if not batch.replaces(kind):
            continue
        traces = provenance.load(tx, scope, kind.name)
        own = {name for (name,), trace in traces.items() if trace.origin == "hand"}
        absent = unlisted(tx, batch, kind) - own - set(batch.hidden if kind is PAPERS else ())
        # No answer may depend on who reviews a hidden paper, so then no member is erased.
        staying = absent if batch.hidden and kind is REVIEWERS else absent & batch.in_use(tx, kind)
        yield kind, _set_aside(tx, batch, kind, staying, traces)
        if kind is REVIEWERS:
            pins = unwritten_pins(tx, scope, staying)
            gone = [
                k for k in pins if k not in batch.entries[ASSIGNED] and k[0] not in batch.hidden
            ]
            provenance.save(tx, scope, ASSIGNED.name, dict.fromkeys(gone))
            yield ASSIGNED, RowChanges(ASSIGNED.table, pins, {}, gone)
        yield from of_records(tx, scope, kind, absent - staying)


def has_reviews(tx: Tx, scope: Scope, kind: RecordKind, name: str) -> bool:
    """Returns whether a paper has, or a member has written, a review or a meta-review."""
    return bool(_reviews(tx, scope, kind.key_nouns[0], [name]))


def unwritten_pins(tx: Tx, scope: Scope, reviewers: Collection[str]) -> Rows:
    written = _reviews(tx, scope, "reviewer", reviewers)
    pins = _rows(tx, scope, ASSIGNED, "reviewer", reviewers)
    return {key: row for key, row in pins.items() if key not in written}


def refuse_another_conference(tx: Tx, batch: RecordBatch) -> None:
    """Refuses a sync that would put wholly other papers in place of some that have reviews."""
    stored = {row.id for row in tx.execute(queries.pairs(batch.scope, schema.papers))}
    listed_ids = {paper for (paper,) in batch.entries[PAPERS]}
    if not listed_ids or not stored.isdisjoint(listed_ids):
        return
    if any(paper not in batch.hidden for paper, _ in pairs.reviewed(tx, batch.scope)):
        raise BadInputError(
            "None of these papers is in the conference, so a sync would withdraw all of its "
            "papers. Is it the right conference? Nothing was changed."
        )


def unlisted(tx: Tx, batch: RecordBatch, kind: RecordKind) -> set[str]:
    """Returns the stored papers, or members, that a sync's table of them lacks."""
    if not batch.replaces(kind):
        return set()
    stored = tx.scalars(queries.pairs(batch.scope, kind.table).with_only_columns(kind.table.c.id))
    return set(stored) - {name for (name,) in batch.entries[kind]}


def _set_aside(
    tx: Tx, batch: RecordBatch, kind: RecordKind, ids: Collection[str], traces: dict[Key, Trace]
) -> RowChanges:
    """Withdraws papers or has members drop out."""
    [(name, value)] = SET_ASIDE[kind].items()
    before = {
        key: row
        for key, row in _rows(tx, batch.scope, kind, "id", ids).items()
        if (row[name] in TAKING_PART if kind is PAPERS else not row[name])
        # An edit may have brought it back after an earlier sync.
        and traces.setdefault(key, Trace()).imported.get(name) != provenance.digest(value)
    }
    for key, row in before.items():
        traces[key].unlisted = {name: row[name]}
    provenance.save(tx, batch.scope, kind.name, {key: traces[key] for key in before})
    noun, status = ("paper", "withdrawn") if kind is PAPERS else ("member", "dropped out")
    for key in sorted(before):
        batch.report.note(
            RecordNotice.UNLISTED_BUT_IN_USE(**kind.subjects(key), noun=noun, status=status)
        )
    return RowChanges(kind.table, before, {k: row | {name: value} for k, row in before.items()})


def _rows(tx: Tx, scope: Scope, kind: RecordKind, column: str, ids: Collection[str]) -> Rows:
    key = [c.name for c in kind.table.primary_key if c.name != "conference_id"]
    rows = (row._asdict() for row in rows_in(tx, queries.pairs(scope, kind.table), column, ids))
    return {tuple(row[name] for name in key): row for row in rows}


def _reviews(tx: Tx, scope: Scope, column: str, ids: Collection[str]) -> set[Key]:
    """Returns the pairs of some papers, or some reviewers, that have a review or a meta-review."""
    return {key for kind in (REVIEWS, META_REVIEWS) for key in _rows(tx, scope, kind, column, ids)}


def _remember_reviews(tx: Tx, scope: Scope, erased: Collection[Key]) -> None:
    """Keeps that these reviews were written, so that no export has a platform delete them."""
    stored = queries.pairs(scope, schema.erased_reviews)
    known = {(r.paper, r.reviewer) for r in rows_in(tx, stored, "paper", {k[0] for k in erased})}
    rows = [
        {"conference_id": scope.conference, "paper": paper, "reviewer": reviewer}
        for paper, reviewer in set(erased) - known
    ]
    insert_many(tx, schema.erased_reviews, rows)


def _remember(tx: Tx, scope: Scope, reviewers: Rows) -> None:
    """Keeps what it takes to have a platform remove these reviewers' seats."""
    proposed = defaultdict(list)
    for paper, reviewer in sorted(
        _rows(tx, scope, PROPOSED, "reviewer", [n for (n,) in reviewers])
    ):
        proposed[reviewer].append(paper)
    former = [
        {
            "conference_id": scope.conference,
            "id": name,
            "address": next(iter(addresses_of(name, row["email"], row["aliases"])), ""),
            "role": row["role"],
            "proposed": proposed[name],
        }
        for (name,), row in reviewers.items()
    ]
    upsert(tx, schema.former_reviewers, former)
