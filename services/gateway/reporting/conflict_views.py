"""The conflicts that were found, as rows."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from peerage.shared.api import cursors
from peerage.shared.api.conflicts import Doubts, FoundConflict
from peerage.shared.api.resources import Page
from peerage.shared.domain import duplicates
from peerage.shared.domain.addresses import mailbox
from peerage.shared.domain.conflicts.evidence import Certainty
from peerage.shared.domain.scope import Scope
from peerage.shared.records import conflicts, queries, screens
from peerage.shared.records.acknowledgements import worded_for
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, rows_in

COLUMNS = tuple(FoundConflict.model_fields)


class Selection(NamedTuple):
    screen: Screen
    certainty: Certainty | None = None
    paper: str | None = None
    reviewer: str | None = None


class ConflictList:
    """The selected pairs that are in conflict, in order. They are put in words only when read."""

    def __init__(self, tx: Tx, scope: Scope, wanted: Selection) -> None:
        if wanted.paper is not None:
            found = conflicts.of_papers(tx, scope, [wanted.paper])
        elif wanted.reviewer is not None:
            found = conflicts.of_members(tx, scope, [wanted.reviewer])
        else:
            found = conflicts.conflicts_of(tx, scope)
        by_certainty = {"certain": found.certain, "suspected": found.suspected, None: found.found}
        self._pairs, self._reviewer = by_certainty[wanted.certainty], wanted.reviewer
        active = queries.active_papers(scope).with_only_columns(schema.papers.c.id)
        papers = self._pairs.papers() - wanted.screen.hidden
        self._papers = sorted(row.id for row in rows_in(tx, active, "id", papers))
        committee = queries.committee(scope).with_only_columns(*schema.reviewers.c["id", "name"])
        named = self._pairs.of_paper(wanted.paper) if wanted.paper else None
        rows = tx.execute(committee) if named is None else rows_in(tx, committee, "id", named)
        self._names = {member: name for member, name in rows if name}

    def __len__(self) -> int:
        if self._reviewer is not None:
            return sum((paper, self._reviewer) in self._pairs for paper in self._papers)
        return sum(map(self._pairs.count_of, self._papers))

    def rows(self, after: Sequence[str] = ("", "")) -> Iterator[tuple[str, str, str, str]]:
        """Yields the values of `COLUMNS` for each pair that comes `after` the given one."""
        for paper in self._papers[bisect_left(self._papers, after[0]) :]:
            for reviewer, evidence in sorted(self._pairs.of_paper(paper).items()):
                if self._reviewer in (None, reviewer) and (paper, reviewer) > tuple(after):
                    reason = evidence.sentence(self._names.get(reviewer, reviewer))
                    yield paper, reviewer, reason, "certain" if evidence.is_certain else "suspected"

    def page(self, cursor: str | None, limit: int) -> Page[FoundConflict]:
        after = cursors.decode(cursor, [cursors.is_text, cursors.is_text]) if cursor else ("", "")
        rows = list(islice(self.rows(after), limit + 1))
        return Page(
            items=[FoundConflict(**dict(zip(COLUMNS, row, strict=True))) for row in rows[:limit]],
            next_cursor=cursors.encode(rows[limit - 1][:2]) if rows[limit:] else None,
        )


def doubts(tx: Tx, scope: Scope) -> Doubts:
    groups = duplicates.suspected(participants_of(tx, scope).committee.values())
    told = worded_for(tx, scope, conflicts.gaps_of(tx, scope))
    return Doubts(
        notes=told.warnings,
        notices=told.notices,
        duplicates=[[member.id for member in group] for group in groups],
    )


class OrganizersSuspicion(NamedTuple):
    paper: str
    name: str
    email: str
    reason: str


def of_organizers(tx: Tx, scope: Scope, screen: Screen) -> list[OrganizersSuspicion]:
    """Returns the papers that are hidden from organizers for their account's name or address."""
    found = []
    accounts = schema.accounts.select().filter_by(organisation_id=scope.organisation)
    for row in tx.execute(accounts.filter_by(organizer=True).order_by("email")).all():
        hidden = screens.screen_of(tx, scope, row.email).hidden - screen.hidden
        suspicions = (
            screens.suspicions_of(tx, scope, mailbox(row.email), row.name) if hidden else {}
        )
        found += [
            OrganizersSuspicion(paper, row.name, row.email, f"{row.name} {evidence.text}")
            for paper, evidence in suspicions.items()
            if paper in hidden and not evidence.is_certain
        ]
    return found
