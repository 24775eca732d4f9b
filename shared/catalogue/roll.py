"""Who and what takes part in a conference, kept in memory for as long as no record changes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa

from peerage.shared import schema
from peerage.shared.catalogue import conflicts, views
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.database import Row, Tx
from peerage.shared.errors import NotFoundError
from peerage.shared.scope import Scope

P = ParamSpec("P")
T = TypeVar("T")

_MOST_KEPT = 4


def until_records_change(
    read: Callable[Concatenate[Tx, Scope, P], T],
) -> Callable[Concatenate[Tx, Scope, P], T]:
    """Remember its last few results, which callers must not change."""
    kept: dict[Hashable, T] = {}
    guard = Lock()

    @wraps(read)
    def remembering(tx: Tx, scope: Scope, /, *args: P.args, **kwargs: P.kwargs) -> T:
        revision = sa.select(schema.organisations.c.revision).filter_by(id=scope.organisation)
        key = scope, tx.scalar(revision), args, tuple(kwargs.items())
        with guard:
            found = kept.get(key)
        if found is None:
            found = read(tx, scope, *args, **kwargs)
            with guard:
                kept[key] = found
                for oldest in list(kept)[:-_MOST_KEPT]:
                    del kept[oldest]
        return found

    return remembering


@dataclass(frozen=True)
class Roll:
    """Papers and members are in the order of their ids."""

    papers: dict[str, Row]
    committee: dict[str, Row]
    conflicts: dict[Pair, str]

    def paper(self, name: str) -> Row:
        if name not in self.papers:
            raise NotFoundError(f"No paper {name!r} takes part in the conference.")
        return self.papers[name]

    def member(self, name: str) -> Row:
        if name not in self.committee:
            raise NotFoundError(f"No reviewer {name!r} takes part in the conference.")
        return self.committee[name]


@until_records_change
def roll_of(tx: Tx, scope: Scope) -> Roll:
    papers = views.in_order(tx, views.active_papers(scope))
    committee = views.in_order(tx, views.committee(scope))
    return Roll(
        {paper.id: paper for paper in papers},
        {member.id: member for member in committee},
        conflicts.find(tx, scope, papers, committee),
    )
