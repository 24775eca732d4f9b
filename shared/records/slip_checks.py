"""Refusing a mistyped score where somebody enters it.

A file's are left to `decide`: its scale may be declared after the import, and matching needs none.
"""

from collections.abc import Mapping
from typing import Any

from peerage.shared.domain import answers, slips
from peerage.shared.domain.forms import PLAIN
from peerage.shared.records import queries
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import META_REVIEWS, REVIEWS, RecordKind
from peerage.shared.storage.database import Tx


def check(tx: Tx, batch: RecordBatch) -> None:
    """Reports each entered answer that cannot be on the scale of the others."""
    entered = {
        kind: {key: entry for key, entry in batch.entries[kind].items() if not entry.place.file}
        for kind in (REVIEWS, META_REVIEWS)
    }
    if batch.report.fault_count or not any(entered.values()):
        return
    reviews = _as_they_will_be(tx, batch, REVIEWS)
    form = batch.form or (answers.form_of(reviews[0], None) if reviews else PLAIN)
    found = {REVIEWS: slips.of_reviews(reviews, form)}
    if entered[META_REVIEWS] and reviews:
        scores = (review["score"] for review in reviews if isinstance(review["score"], int | float))
        metas = _as_they_will_be(tx, batch, META_REVIEWS)
        found[META_REVIEWS] = slips.of_meta_reviews(metas, form, list(scores))
    for kind, own in found.items():
        for slip in own:
            if entry := entered[kind].get((slip.paper, slip.reviewer)):
                batch.report.fault(entry.place, slip.field, slip.message)


def _as_they_will_be(tx: Tx, batch: RecordBatch, kind: RecordKind) -> list[Mapping[str, Any]]:
    """Returns the stored reviews or meta-reviews, without texts, with the batch's over them."""
    columns = [column for column in kind.table.c if column.name != "text"]
    query = queries.active_pairs(batch.scope, kind.table).with_only_columns(*columns)
    stored = () if batch.replaces(kind) else tx.execute(query).mappings()
    rows = {(row["paper"], row["reviewer"]): dict(row) for row in stored}
    for key, entry in batch.entries[kind].items():
        pair = key[0], key[1]
        before = rows.get(pair, kind.defaults)
        rows[pair] = {**before, **entry.values, "paper": key[0], "reviewer": key[1]}
    return list(rows.values())
