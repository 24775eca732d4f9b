"""Keeps an `Index` in a table, with a row for each bucket."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from peerage.shared.domain.index import Bucket, Index
from peerage.shared.records.row_changes import delete_many
from peerage.shared.storage.database import Tx, insert_many, rows_in


def load(tx: Tx, table: sa.Table, **owner: str) -> Index:
    """Returns an index that reads its buckets as it needs them, while the transaction lasts."""
    ours = sa.select(*table.c["bucket", "postings"]).filter_by(**owner)

    def buckets(numbers: Collection[int] | None) -> Iterable[tuple[int, Bucket]]:
        rows = tx.execute(ours) if numbers is None else rows_in(tx, ours, "bucket", numbers)
        return ((number, postings) for number, postings in rows)

    return Index(buckets)


def save(tx: Tx, table: sa.Table, index: Index, **owner: str) -> None:
    changed = dict(index.changed_buckets())
    stored = rows_in(tx, sa.select(*table.primary_key).filter_by(**owner), "bucket", changed)
    delete_many(tx, table, [row._asdict() for row in stored])
    rows = [{**owner, "bucket": n, "postings": own} for n, own in sorted(changed.items()) if own]
    insert_many(tx, table, rows)
