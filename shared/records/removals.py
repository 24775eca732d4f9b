"""Removing papers and reviewers, with the records that refer to them."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, listed
from peerage.shared.records import pairs, queries
from peerage.shared.records.batch import Key, RecordBatch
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
    RecordKind,
)
from peerage.shared.records.row_changes import RowChanges, Rows
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many, rows_in, upsert

Step = tuple[RecordKind, RowChanges]


def of_records(tx: Tx, scope: Scope, kind: RecordKind, ids: Collection[str]) -> Iterator[Step]:
    """Yields what removes some papers or some reviewers. Each step is to be written in its turn."""
    if not (rows := _rows(tx, scope, kind, "id", ids)):
        return
    if kind is REVIEWERS:
        _remember(tx, scope, rows)
    column = "paper" if kind is PAPERS else "reviewer"
    _remember_reviews(tx, scope, _reviews(tx, scope, column, ids))
    for other in (*PAIR_KINDS, OVERRIDES):
        if column in other.table.c and (theirs := _rows(tx, scope, other, column, ids)):
            yield other, RowChanges(other.table, theirs, {}, theirs)
    if kind is REVIEWERS:
        couples = _rows(tx, scope, APART, "first", ids) | _rows(tx, scope, APART, "second", ids)
        yield APART, RowChanges(APART.table, couples, {}, couples)
    yield kind, RowChanges(kind.table, rows, {}, rows)


def of_sync(tx: Tx, batch: RecordBatch, just_erased: Collection[Key]) -> Iterator[Step]:
    """Yields what removes the papers and the reviewers that a sync's tables lack.

    A reviewer who has written reviews keeps those, and takes no more papers. `just_erased` are the
    reviews that the sync's own tables of reviews have removed.
    """
    scope = batch.scope
    papers, leaving = _unlisted(tx, batch, PAPERS), _unlisted(tx, batch, REVIEWERS)
    _remember_reviews(tx, scope, [k for k in just_erased if k[0] in papers or k[1] in leaving])
    yield from of_records(tx, scope, PAPERS, papers - set(batch.hidden))
    # No answer may depend on who reviews a hidden paper.
    written = {k for k in _reviews(tx, scope, "reviewer", leaving) if k[0] not in batch.hidden}
    writers = {reviewer for _, reviewer in written}
    if leaving - writers and batch.hidden:
        raise BadInputError(
            f"This would remove {listed(sorted(leaving - writers), 20)} from the committee. You "
            "are in conflict with a paper, so you may remove no reviewer, whatever their seats: "
            "list them with max_load 0, or have another organizer import it. Nothing was changed."
        )
    if before := _rows(tx, scope, REVIEWERS, "id", writers):
        after = {key: row | {"min_load": 0, "max_load": 0} for key, row in before.items()}
        yield REVIEWERS, RowChanges(REVIEWERS.table, before, after)
        fixed = _rows(tx, scope, ASSIGNED, "reviewer", writers)
        staying = written | batch.entries[ASSIGNED].keys()
        unwritten = [key for key in fixed if key not in staying and key[0] not in batch.hidden]
        yield ASSIGNED, RowChanges(ASSIGNED.table, fixed, {}, unwritten)
        batch.report.warn(
            "Not in the list of reviewers, but kept for the reviews that they have written, with "
            f"max_load 0: {listed(sorted(writers), 20)}"
        )
    yield from of_records(tx, scope, REVIEWERS, leaving - writers)


def refuse_another_conference(tx: Tx, batch: RecordBatch) -> None:
    """Refuses a sync that would put wholly other papers in place of some that have reviews."""
    stored = {row.id for row in tx.execute(queries.pairs(batch.scope, schema.papers))}
    listed_ids = {paper for (paper,) in batch.entries[PAPERS]}
    if not listed_ids or not stored.isdisjoint(listed_ids):
        return
    if any(paper not in batch.hidden for paper, _ in pairs.reviewed(tx, batch.scope)):
        raise BadInputError(
            "None of these papers is in the conference, so a sync would delete all of its papers "
            "and reviews. Is it the right conference? Nothing was changed."
        )


def _unlisted(tx: Tx, batch: RecordBatch, kind: RecordKind) -> set[str]:
    if not batch.replaces(kind):
        return set()
    stored = tx.scalars(queries.pairs(batch.scope, kind.table).with_only_columns(kind.table.c.id))
    return set(stored) - {name for (name,) in batch.entries[kind]}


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
