"""Removing papers and members from a conference.

A paper or a member with a review is set aside instead: the paper is withdrawn, and the member drops
out. Only an explicit erasure deletes a review along with its paper or its reviewer.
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
from peerage.shared.records.row_changes import RowChanges, Rows, by_key
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many, rows_in, upsert

Step = tuple[RecordKind, RowChanges]

SET_ASIDE: dict[RecordKind, dict[str, Any]] = {
    PAPERS: {"status": "withdrawn"},
    REVIEWERS: {"dropped_out": True},
}


def of_records(tx: Tx, scope: Scope, kind: RecordKind, ids: Collection[str]) -> Iterator[Step]:
    """Yields the deletions that erase papers or reviewers. Write each before taking the next."""
    if not (rows := _rows(tx, scope, kind, "id", ids)):
        return
    if kind is REVIEWERS:
        _remember_reviewers(tx, scope, rows)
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
    """Yields the changes that remove the imported papers and members that a sync no longer lists.

    A paper or a member that a review or an edit refers to is set aside until an import lists it
    again.
    """
    scope = batch.scope
    for kind in (PAPERS, REVIEWERS):
        if not batch.replaces(kind):
            continue
        traces = provenance.load(tx, scope, kind.name)
        own = {name for (name,), trace in traces.items() if trace.origin == "hand"}
        absent = unlisted(tx, batch, kind) - own - set(batch.hidden if kind is PAPERS else ())
        # With hidden papers no member is erased, or the outcome would reveal who reviews them.
        staying = absent if batch.hidden and kind is REVIEWERS else absent & batch.in_use(tx, kind)
        yield kind, _set_aside(tx, batch, kind, staying, traces)
        if kind is REVIEWERS:
            pins = unwritten_pins(tx, scope, staying)
            gone = [k for k in pins if k not in batch.pairs[ASSIGNED] and k[0] not in batch.hidden]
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
            "None of the uploaded papers is in the conference, so a sync would withdraw all of "
            "its papers. Is it the right conference? Nothing was changed."
        )


def unlisted(tx: Tx, batch: RecordBatch, kind: RecordKind) -> set[str]:
    """Returns the stored papers, or members, that are missing from a sync's table."""
    if not batch.replaces(kind):
        return set()
    stored = tx.scalars(queries.pairs(batch.scope, kind.table).with_only_columns(kind.table.c.id))
    return set(stored) - {name for (name,) in batch.entries[kind]}


def _set_aside(
    tx: Tx, batch: RecordBatch, kind: RecordKind, ids: Collection[str], traces: dict[Key, Trace]
) -> RowChanges:
    """Returns the changes that withdraw these papers, or mark these members as dropped out."""
    [(name, value)] = SET_ASIDE[kind].items()
    before = {
        key: row
        for key, row in _rows(tx, batch.scope, kind, "id", ids).items()
        if (row[name] in TAKING_PART if kind is PAPERS else not row[name])
        # Skip a record that an edit brought back after an earlier sync set it aside.
        and name not in traces.setdefault(key, Trace()).unlisted
        and traces[key].imported.get(name) != provenance.digest(value)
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
    return by_key(rows_in(tx, queries.pairs(scope, kind.table), column, ids), kind.key)


def _reviews(tx: Tx, scope: Scope, column: str, ids: Collection[str]) -> set[Key]:
    """Returns the pairs of some papers, or some reviewers, that have a review or a meta-review."""
    return {key for kind in (REVIEWS, META_REVIEWS) for key in _rows(tx, scope, kind, column, ids)}


def _remember_reviews(tx: Tx, scope: Scope, erased: Collection[Key]) -> None:
    """Records that these reviews existed, so that no export makes a platform delete them."""
    stored = queries.pairs(scope, schema.erased_reviews)
    known = {(r.paper, r.reviewer) for r in rows_in(tx, stored, "paper", {k[0] for k in erased})}
    rows = [
        {"conference_id": scope.conference, "paper": paper, "reviewer": reviewer}
        for paper, reviewer in set(erased) - known
    ]
    insert_many(tx, schema.erased_reviews, rows)


def _remember_reviewers(tx: Tx, scope: Scope, reviewers: Rows) -> None:
    """Records erased reviewers' addresses and seats, so that an export can still unassign them."""
    proposed = defaultdict(list)
    names = [name for (name,) in reviewers]
    for paper, reviewer in sorted(_rows(tx, scope, PROPOSED, "reviewer", names)):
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
