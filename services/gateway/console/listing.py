"""A table that is paged, sorted and searched on the server."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

import sqlalchemy as sa
from fastapi import Depends, Query, Request

from peerage.shared.domain.fields import storable
from peerage.shared.storage import database
from peerage.shared.storage.database import Tx

ROWS = 50

_IDS = ("id", "paper", "reviewer")


@dataclass
class Listing:
    request: Request
    q: str = ""
    sort: str = ""  # a column; with a minus before it, from the highest
    page: Annotated[int, Query(ge=1, le=10**6)] = 1

    def of(
        self, tx: Tx, query: database.Query, sorts: Sequence[str], searched: Sequence[str] = ()
    ) -> "Listing":
        """The first of `sorts` is the default, and breaks ties."""
        columns = query.subquery().c
        query = sa.select(*columns)
        if (words := storable(self.q)) and searched:
            query = query.where(
                sa.or_(*(columns[n].icontains(words, autoescape=True) for n in searched))
            )
        self.sorts, self.searched = [name.lstrip("-") for name in sorts], bool(searched)
        self.sort = self.sort if self.sort.removeprefix("-") in self.sorts else sorts[0]
        self.total = tx.execute(
            query.with_only_columns(sa.func.count(), maintain_column_froms=True)
        ).scalar_one()
        order = [key for name in (self.sort, sorts[0]) for key in _keys(columns, name)]
        self.first = (self.page - 1) * ROWS
        self.rows = tx.execute(query.order_by(*order).offset(self.first).limit(ROWS)).all()
        return self

    def link(self, **changes: object) -> str:
        return "?" + urlencode({**self.request.query_params, "page": 1, **changes})


def _keys(columns: Any, sort: str) -> list[Any]:
    """Shorter ids come first, which puts numbers in their order."""
    column = columns[name := sort.removeprefix("-")]
    keys = [sa.func.length(column), column] if name in _IDS else [column]
    return [(key.desc() if sort != name else key.asc()).nulls_last() for key in keys]


ListingDep = Annotated[Listing, Depends()]
