"""Keeps an `Index` in a table, with a row for each bucket."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from peerage.shared.domain.index import Bucket, Index
from peerage.shared.storage.database import Tx, in_lists, insert_columns, json_text, rows_in


def load(tx: Tx, table: sa.Table, **owner: str) -> Index:
    """Returns an index that reads its buckets as it needs them, while the transaction lasts."""
    ours = sa.select(*table.c["bucket", "postings"]).filter_by(**owner)

    def buckets(numbers: Collection[int] | None) -> Iterable[tuple[int, Bucket]]:
        rows = tx.execute(ours) if numbers is None else rows_in(tx, ours, "bucket", numbers)
        return ((number, postings) for number, postings in rows)

    return Index(buckets)


def save(tx: Tx, table: sa.Table, index: Index, **owner: str) -> None:
    [(column, owner_id)] = owner.items()
    # Each bucket becomes text at once, as all of them together would be millions of objects.
    changed = {number: own and json_text(own) for number, own in index.changed_buckets()}
    for numbers in in_lists(changed):
        tx.execute(table.delete().filter_by(**owner).where(table.c.bucket.in_(numbers)))
    filled = {number: text for number, text in changed.items() if text}
    columns = {column: [owner_id] * len(filled), "bucket": filled, "postings": filled.values()}
    insert_columns(tx, table, columns, len(filled))
