"""Paging by cursor: the key of the last item, so a page is never shifted by a change before it."""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Depends, Query

from peerage.shared.api.fields import storable
from peerage.shared.api.resources import Item, Page
from peerage.shared.catalogue import views
from peerage.shared.database import Tx
from peerage.shared.errors import BadInputError


@dataclass
class Paging:
    cursor: Annotated[str | None, Query(description="The last page's `next_cursor`.")] = None
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100

    def page(
        self, tx: Tx, query: views.Query, keys: Sequence[str], build: Callable[[Any], Item]
    ) -> Page[Item]:
        columns = [query.selected_columns[name] for name in keys]
        if self.cursor:
            query = query.where(sa.tuple_(*columns) > _decode(self.cursor, columns))
        rows = tx.execute(query.order_by(None).order_by(*columns).limit(self.limit + 1)).all()
        cursor = None
        if len(rows) > self.limit:
            last = [getattr(rows[self.limit - 1], name) for name in keys]
            cursor = base64.urlsafe_b64encode(json.dumps(last).encode()).decode().rstrip("=")
        return Page(items=[build(row) for row in rows[: self.limit]], next_cursor=cursor)


def _decode(cursor: str, columns: Sequence[sa.ColumnElement[Any]]) -> tuple[Any, ...]:
    try:
        values = tuple(json.loads(base64.urlsafe_b64decode(cursor + "==")))
        if all(_fits(value, column) for value, column in zip(values, columns, strict=True)):
            return values
    except (ValueError, TypeError, RecursionError):
        pass
    raise BadInputError("The cursor is not one that this list gave out.")


def _fits(value: object, column: sa.ColumnElement[Any]) -> bool:
    if isinstance(column.type, sa.Integer):
        return type(value) is int and 0 <= value < 2**31
    return isinstance(value, str) and value == storable(value)


PagingDep = Annotated[Paging, Depends()]
