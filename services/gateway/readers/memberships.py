"""An account's roles and papers on committees, which it has through its e-mail address."""

import json
from typing import NamedTuple

import sqlalchemy as sa

from peerage.services.gateway.readers import history
from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import ROLES
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.identity.keys import Caller
from peerage.shared.records import queries
from peerage.shared.records.conflicts import of_members
from peerage.shared.records.pairs import declines
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, layers, runs
from peerage.shared.storage.database import Row, Tx
from peerage.shared.storage.schema import (
    accounts,
    addresses,
    conferences,
    conflicts,
    organisations,
    reviewers,
)

SELF_DECLARED = "declared it themselves"  # how the reason of a member's own conflict starts


class Host(NamedTuple):
    """What an invitation's page says of it."""

    organisation: str
    inviter: str  # empty for the operator
    entries: list[Row]  # the invited address's, on committees
    is_reset: bool


def host_of(tx: Tx, invitation: Row) -> Host:
    ours = {"organisation_id": invitation.organisation_id}
    name = sa.select(organisations.c.name).filter_by(id=invitation.organisation_id)
    inviter = tx.execute(accounts.select().filter_by(**ours, id=invitation.owner_id)).first()
    return Host(
        tx.execute(name).scalar_one(),
        f"{inviter.name} ({inviter.email})" if inviter else "",
        _of_address(tx, invitation.organisation_id, invitation.email),
        bool(tx.execute(accounts.select().filter_by(**ours, email=invitation.email)).first()),
    )


def of_account(tx: Tx, caller: Caller) -> list[Row]:
    return _of_address(tx, caller.organisation, caller.email) if caller.email else []


def _of_address(tx: Tx, organisation: str, address: str) -> list[Row]:
    """Returns the committee entries that list an address, the newest conference first.

    If several people on one committee list the address, it counts for whoever had it first.
    """
    ours = {"organisation_id": organisation}
    person = tx.scalar(sa.select(addresses.c.person_id).filter_by(**ours, address=address))
    query = sa.select(reviewers, conferences.c.name.label("conference_name")).join(conferences)
    # Aliases are searched as JSON text, which matches too much; the rows are checked again below.
    may_list_it = sa.or_(
        reviewers.c.email == address,
        sa.func.lower(reviewers.c.id) == address,
        sa.cast(reviewers.c.aliases, sa.Text).contains(json.dumps(address), autoescape=True),
        reviewers.c.person_id == person,
    )
    query = query.filter_by(**ours).where(may_list_it)
    rows = [
        row
        for row in tx.execute(query.order_by(conferences.c.id.desc(), reviewers.c.id))
        if address in addresses_of(row.id, row.email, row.aliases)
    ]
    own_in = {row.conference_id for row in rows if row.person_id == person}
    return [row for row in rows if row.person_id == person or row.conference_id not in own_in]


def ids_in(tx: Tx, caller: Caller, scope: Scope) -> set[str]:
    """Returns the ids that the account has on this conference's committee."""
    return {row.id for row in of_account(tx, caller) if row.conference_id == scope.conference}


def chaired_papers(tx: Tx, scope: Scope, caller: Caller) -> list[str]:
    """Returns the papers whose area chair or senior the account is in the current assignment."""
    current = runs.ASSIGNMENT.current(tx, scope.conference)
    pairs = _pairs(tx, scope, caller, [current.id] if current else [], "area_chair", SENIOR)
    return list(dict.fromkeys(paper for paper, _ in pairs))


def seats_to_review(tx: Tx, scope: Scope, caller: Caller) -> list[tuple[str, str]]:
    """Returns the account's seats in the current assignment, but none that may be in conflict."""
    current = runs.ASSIGNMENT.current(tx, scope.conference)
    if not (seats := _pairs(tx, scope, caller, [current.id] if current else [], "reviewer")):
        return []
    suspected = of_members(tx, scope, {member for _, member in seats}).suspected
    given_up = declines(tx, scope)
    return [seat for seat in seats if seat not in suspected and seat not in given_up]


def as_area_chair(tx: Tx, scope: Scope, caller: Caller, paper: str) -> str | None:
    """Returns the account's committee id if it is the paper's area chair, or else None."""
    seats = assignments.current_pairs(tx, scope.conference, paper=paper, role="area_chair")
    return min(ids_in(tx, caller, scope) & {seat.reviewer for seat in seats}, default=None)


def own_area_chairs(tx: Tx, scope: Scope, caller: Caller) -> set[str]:
    """Returns the area chairs who are under this senior in the current assignment."""
    current, own = runs.ASSIGNMENT.current(tx, scope.conference), ids_in(tx, caller, scope)
    senior_of = current.summary.seniors if current else {}
    return {chair for chair, senior in senior_of.items() if senior in own}


def pairs_to_rate(tx: Tx, scope: Scope, caller: Caller) -> list[tuple[str, str]]:
    """Returns the pairs on which the account was asked to rate its expertise, in any round."""
    rounds = history.run_ids(tx, scope.conference, Kind.ELICITATION)
    return _pairs(tx, scope, caller, rounds, *ROLES, SENIOR)


def declared_conflicts(tx: Tx, scope: Scope, caller: Caller) -> list[str]:
    """Returns the papers with which the account has declared a conflict in the console."""
    query = queries.pairs(scope, conflicts).with_only_columns(conflicts.c.paper).distinct()
    query = query.where(conflicts.c.reviewer.in_(ids_in(tx, caller, scope)))
    return sorted(tx.scalars(query.where(conflicts.c.reason.startswith(SELF_DECLARED))))


def _pairs(
    tx: Tx, scope: Scope, caller: Caller, of_runs: list[str], *roles: str
) -> list[tuple[str, str]]:
    """Returns the account's pairs in some runs, except withdrawn papers and conflicts."""
    own = ids_in(tx, caller, scope)
    rows: dict[tuple[str, str], None] = {}
    for query in map(layers.pairs, sorted(of_runs)):
        pairs = query.selected_columns
        theirs = tx.execute(query.where(pairs.reviewer.in_(own), pairs.role.in_(roles)))
        rows |= dict.fromkeys((row.paper, row.reviewer) for row in theirs)
    if not rows:
        return []
    papers, barred = participants_of(tx, scope).papers, of_members(tx, scope, own).barred
    return [pair for pair in rows if pair[0] in papers and pair not in barred]
