"""Paging through a query by cursor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Depends, Query

from peerage.shared.api import cursors
from peerage.shared.api.resources import Item, Page
from peerage.shared.domain.fields import storable
from peerage.shared.runtime.service import BackendDep
from peerage.shared.storage import database
from peerage.shared.storage.database import Row, Tx


@dataclass
class Paging:
    backend: BackendDep
    cursor: Annotated[str | None, Query(description="The last page's `next_cursor`.")] = None
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100

    def of_model(
        self, query: database.Query, keys: Sequence[str], model: Callable[..., Item]
    ) -> Page[Item]:
        """Reads one page of a query whose columns are the model's fields."""
        with self.backend.database.read() as tx:
            return self.page(tx, query, keys, lambda row: model(**row._mapping))

    def page(
        self, tx: Tx, query: database.Query, keys: Sequence[str], build: Callable[[Row], Item]
    ) -> Page[Item]:
        """Returns the page after the cursor. Rows are ordered by `keys`, which must be unique."""
        columns = [query.selected_columns[name] for name in keys]
        if self.cursor:
            last = cursors.decode(self.cursor, [partial(_fits, column) for column in columns])
            query = query.where(sa.tuple_(*columns) > last)
        rows = tx.execute(query.order_by(None).order_by(*columns).limit(self.limit + 1)).all()
        cursor = None
        if len(rows) > self.limit:
            cursor = cursors.encode([getattr(rows[self.limit - 1], name) for name in keys])
        return Page(items=[build(row) for row in rows[: self.limit]], next_cursor=cursor)


def _fits(column: sa.ColumnElement[Any], value: object) -> bool:
    """Returns whether a value from a cursor is one that the database can compare to the column."""
    if isinstance(column.type, sa.Integer):
        bits = 63 if isinstance(column.type, sa.BigInteger) else 31
        return type(value) is int and 0 <= value < 1 << bits
    return isinstance(value, str) and value == storable(value)


PagingDep = Annotated[Paging, Depends()]
