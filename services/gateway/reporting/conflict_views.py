"""The conflicts that were found, as rows."""

from bisect import bisect_right
from typing import NamedTuple

from peerage.shared.api import cursors
from peerage.shared.api.conflicts import Doubts, FoundConflict
from peerage.shared.api.resources import Page
from peerage.shared.domain import duplicates
from peerage.shared.domain.addresses import mailbox
from peerage.shared.domain.conflicts.evidence import Certainty
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.records import screens
from peerage.shared.records.acknowledgements import worded_for
from peerage.shared.records.conflicts import CONFLICT_KINDS, conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

COLUMNS = tuple(FoundConflict.model_fields)


class Selection(NamedTuple):
    screen: Screen
    certainty: Certainty | None = None
    paper: str | None = None
    reviewer: str | None = None


@cached_until_changed(*CONFLICT_KINDS)
def pairs(tx: Tx, scope: Scope, wanted: Selection) -> list[PairIds]:
    """Returns the selected pairs that are in conflict, in order."""
    conflicts = conflicts_of(tx, scope)
    by_certainty = {"certain": conflicts.certain, "suspected": conflicts.suspected}
    return sorted(
        (paper, reviewer)
        for certainty, found in by_certainty.items()
        if wanted.certainty in (None, certainty)
        for paper, reviewer in found
        if paper not in wanted.screen.hidden
        if wanted.paper in (None, paper) and wanted.reviewer in (None, reviewer)
    )


def rows(tx: Tx, scope: Scope, chosen: list[PairIds]) -> list[tuple[str, str, str, str]]:
    """Returns the values of `COLUMNS` for each of these pairs."""
    conflicts, committee = conflicts_of(tx, scope), participants_of(tx, scope).committee

    def row(pair: PairIds) -> tuple[str, str, str, str]:
        evidence = conflicts.certain.get(pair) or conflicts.suspected[pair]
        certainty = "certain" if evidence.is_certain else "suspected"
        return *pair, evidence.sentence(committee[pair[1]]), certainty

    return [row(pair) for pair in chosen]


def page(
    tx: Tx, scope: Scope, wanted: Selection, cursor: str | None, limit: int
) -> Page[FoundConflict]:
    selected = pairs(tx, scope, wanted)
    start = (
        bisect_right(selected, cursors.decode(cursor, [cursors.is_text, cursors.is_text]))
        if cursor
        else 0
    )
    chosen = selected[start : start + limit]
    return Page(
        items=[
            FoundConflict(**dict(zip(COLUMNS, row, strict=True))) for row in rows(tx, scope, chosen)
        ],
        next_cursor=cursors.encode(chosen[-1]) if start + limit < len(selected) else None,
    )


def doubts(tx: Tx, scope: Scope) -> Doubts:
    groups = duplicates.suspected(participants_of(tx, scope).committee.values())
    told = worded_for(tx, scope, conflicts_of(tx, scope).notices)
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
