"""Stores a chair's answers to whether two institutions, domains or people are the same."""

from collections.abc import Iterator, Mapping

import sqlalchemy as sa

from peerage.shared.api.questions import Same
from peerage.shared.domain.conflicts.evidence import Question
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.row_changes import RowChanges, Rows, by_key
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, now

KIND = "same"


def rows(tx: Tx, batch: RecordBatch) -> RowChanges:
    """Merges a batch's answers with the stored ones.

    An answer that was given or taken back here stands until the file's own answer changes.
    """
    if batch.answers is None:
        return RowChanges(schema.same, {}, {})
    before = by_key(tx.execute(queries.pairs(batch.scope, schema.same)), Question._fields)
    stored_as = {Question._make(key).subject: key for key in before}
    given = {stored_as.get(q.subject, q): is_same for q, is_same in batch.answers.items()}
    if batch.sync and not batch.hidden:  # A screened organizer's file lacks some answers.
        given = dict.fromkeys(key for key in before if before[key]["imported"] is not None) | given
    after: Rows = {}
    moment = tx.scalar(sa.select(now()))
    for key, is_same in given.items():
        blank = {"conference_id": batch.scope.conference, "same": None, "imported": None}
        row = before.get(key) or Question._make(key)._asdict() | blank
        if row["imported" if batch.is_import else "same"] != is_same:
            row = row | {"same": is_same, "answered_at": moment}
            row |= {"imported": is_same} if batch.is_import else {}
        after[key] = row
    empty = {key for key, row in after.items() if row["same"] is None and row["imported"] is None}
    kept = {key: row for key, row in after.items() if key not in empty}
    return RowChanges(schema.same, before, kept, empty & before.keys())


def listed(tx: Tx, scope: Scope) -> list[Same]:
    """Returns a conference's answers, from the latest."""
    query = queries.pairs(scope, schema.same).where(schema.same.c.same.is_not(None))
    order = schema.same.c.answered_at.desc(), *schema.same.c[Question._fields]
    return [
        Same.model_validate(r, from_attributes=True) for r in tx.execute(query.order_by(*order))
    ]


def undoing(tx: Tx, scope: Scope, answers: Mapping[Question, bool | None]) -> Iterator[Same]:
    """Yields today's answer, or the lack of one, for each that these answers would change."""
    stored = {each.question.subject: each.same for each in listed(tx, scope)}
    for question, is_same in answers.items():
        if (earlier := stored.get(question.subject)) != is_same:
            yield Same(**question._asdict(), same=earlier)


def elsewhere(tx: Tx, scope: Scope) -> dict[object, bool]:
    """Returns the latest answers in the organisation's other conferences, by their `subject`."""
    query = sa.select(schema.same).where(schema.same.c.same.is_not(None)).join(schema.conferences)
    query = query.filter_by(organisation_id=scope.organisation)
    query = query.where(schema.same.c.conference_id != scope.conference)
    return {
        Question(row.kind, row.first, row.second).subject: row.same
        for row in tx.execute(query.order_by(schema.same.c.answered_at))
    }
