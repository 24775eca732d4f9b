"""Who and what takes part in a conference, and their conflicts, kept in memory."""

from dataclasses import dataclass
from typing import TypeVar

from peerage.shared.catalogue import conflicts, views
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.catalogue.participants import Member, Paper
from peerage.shared.catalogue.versions import SETTINGS, until_changed
from peerage.shared.database import Query, Tx
from peerage.shared.errors import NotFoundError
from peerage.shared.scope import Scope

Participant = TypeVar("Participant", Paper, Member)

ROLL = "papers", "reviewers"
CONFLICTS = *ROLL, "conflicts", "archives", SETTINGS


@dataclass(frozen=True)
class Roll:
    """Papers and members are in the order of their ids."""

    papers: dict[str, Paper]
    committee: dict[str, Member]

    def paper(self, name: str) -> Paper:
        if name not in self.papers:
            raise NotFoundError(f"No paper {name!r} takes part in the conference.")
        return self.papers[name]

    def member(self, name: str) -> Member:
        if name not in self.committee:
            raise NotFoundError(f"No reviewer {name!r} takes part in the conference.")
        return self.committee[name]


@until_changed(*ROLL)
def roll_of(tx: Tx, scope: Scope) -> Roll:
    def by_id(query: Query, kind: type[Participant]) -> dict[str, Participant]:
        rows = views.in_order(tx, query.with_only_columns(*query.selected_columns[kind._fields]))
        return {row[0]: kind(*row) for row in rows}

    return Roll(by_id(views.active_papers(scope), Paper), by_id(views.committee(scope), Member))


@until_changed(*CONFLICTS)
def conflicts_of(tx: Tx, scope: Scope) -> dict[Pair, str]:
    roll = roll_of(tx, scope)
    return conflicts.find(tx, scope, [*roll.papers.values()], [*roll.committee.values()])
