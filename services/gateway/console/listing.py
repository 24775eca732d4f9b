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

_ID_COLUMNS = ("id", "paper", "reviewer")


@dataclass
class Listing:
    """One page of a table, as the query string asks for it."""

    request: Request
    q: str = ""
    sort: str = ""  # a column; with a minus before it, from the highest
    page: Annotated[int, Query(ge=1, le=10**6)] = 1

    def load(
        self, tx: Tx, query: database.Query, sorts: Sequence[str], searched: Sequence[str] = ()
    ) -> "Listing":
        """Loads the page's rows from a query.

        The first of `sorts` is the default, and breaks ties.
        """
        columns = query.subquery().c
        query = sa.select(*columns)
        if (words := storable(self.q)) and searched:
            query = query.where(
                sa.or_(*(columns[n].icontains(words, autoescape=True) for n in searched))
            )
        self.sorts = [name.lstrip("-") for name in sorts]
        self.searched = bool(searched)
        if self.sort.removeprefix("-") not in self.sorts:
            self.sort = sorts[0]
        self.total = tx.execute(
            query.with_only_columns(sa.func.count(), maintain_column_froms=True)
        ).scalar_one()
        order = [key for name in (self.sort, sorts[0]) for key in _sort_keys(columns, name)]
        self.first = (self.page - 1) * ROWS
        self.rows = tx.execute(query.order_by(*order).offset(self.first).limit(ROWS)).all()
        return self

    def link(self, **changes: object) -> str:
        """Returns this query string with some changes. It leads to page 1 unless one is named."""
        return "?" + urlencode({**self.request.query_params, "page": 1, **changes})


def _sort_keys(columns: Any, sort: str) -> list[Any]:
    """Returns the keys to order by. Shorter ids come first, which puts numbers in their order."""
    name = sort.removeprefix("-")
    descending = sort.startswith("-")
    column = columns[name]
    keys = [sa.func.length(column), column] if name in _ID_COLUMNS else [column]
    return [(key.desc() if descending else key.asc()).nulls_last() for key in keys]


ListingDep = Annotated[Listing, Depends()]
