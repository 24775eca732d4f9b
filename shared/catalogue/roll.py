"""Who and what takes part in a conference, and their conflicts, kept in memory."""

from dataclasses import dataclass

from peerage.shared.catalogue import conflicts, views
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.catalogue.versions import SETTINGS, until_changed
from peerage.shared.database import Row, Tx
from peerage.shared.errors import NotFoundError
from peerage.shared.scope import Scope

ROLL = "papers", "reviewers"
CONFLICTS = *ROLL, "conflicts", "archives", SETTINGS


@dataclass(frozen=True)
class Roll:
    """Papers and members are in the order of their ids."""

    papers: dict[str, Row]
    committee: dict[str, Row]

    def paper(self, name: str) -> Row:
        if name not in self.papers:
            raise NotFoundError(f"No paper {name!r} takes part in the conference.")
        return self.papers[name]

    def member(self, name: str) -> Row:
        if name not in self.committee:
            raise NotFoundError(f"No reviewer {name!r} takes part in the conference.")
        return self.committee[name]


@until_changed(*ROLL)
def roll_of(tx: Tx, scope: Scope) -> Roll:
    papers = views.in_order(tx, views.active_papers(scope))
    committee = views.in_order(tx, views.committee(scope))
    return Roll({paper.id: paper for paper in papers}, {member.id: member for member in committee})


@until_changed(*CONFLICTS)
def conflicts_of(tx: Tx, scope: Scope) -> dict[Pair, str]:
    roll = roll_of(tx, scope)
    return conflicts.find(tx, scope, [*roll.papers.values()], [*roll.committee.values()])
