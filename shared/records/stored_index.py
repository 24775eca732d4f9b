"""Keeps an `Index` in a table, with a row for each bucket."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from peerage.shared.domain.index import Bucket, Index
from peerage.shared.storage.database import Tx, insert_many


def load(tx: Tx, table: sa.Table, **owner: str) -> Index:
    """Returns an index that reads its buckets as it needs them, while the transaction lasts."""
    ours = sa.select(table.c.postings).filter_by(**owner)

    def buckets(numbers: Collection[int]) -> Iterable[Bucket]:
        return tx.scalars(ours.where(table.c.bucket.in_(sorted(numbers)))).all()

    return Index(buckets)


def save(tx: Tx, table: sa.Table, index: Index, **owner: str) -> None:
    if changed := dict(index.changed_buckets()):
        tx.execute(table.delete().filter_by(**owner).where(table.c.bucket.in_(sorted(changed))))
        rows = [{**owner, "bucket": n, "postings": own} for n, own in changed.items() if own]
        insert_many(tx, table, rows)
