"""What an account is in a conference: it is recognised by its address, like any person."""

import json

import sqlalchemy as sa

from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import ROLES
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.identity.keys import Caller
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, layers, runs
from peerage.shared.storage.database import Row, Tx
from peerage.shared.storage.schema import addresses, conferences, reviewers


def of_account(tx: Tx, caller: Caller) -> list[Row]:
    """Returns the entries that have their address now, from the newest conference.

    Where several people on a committee have it, it is the address of the one who had it first.
    """
    if not caller.email:
        return []
    ours = {"organisation_id": caller.organisation}
    person = tx.scalar(sa.select(addresses.c.person_id).filter_by(**ours, address=caller.email))
    query = sa.select(reviewers, conferences.c.name.label("conference_name")).join(conferences)
    # Aliases are JSON, so this finds a few too many.
    may_list_it = sa.or_(
        reviewers.c.email == caller.email,
        sa.func.lower(reviewers.c.id) == caller.email,
        sa.cast(reviewers.c.aliases, sa.Text).contains(json.dumps(caller.email), autoescape=True),
        reviewers.c.person_id == person,
    )
    query = query.filter_by(**ours).where(may_list_it)
    rows = [
        row
        for row in tx.execute(query.order_by(conferences.c.id.desc(), reviewers.c.id))
        if caller.email in addresses_of(row.id, row.email, row.aliases)
    ]
    own_in = {row.conference_id for row in rows if row.person_id == person}
    return [row for row in rows if row.person_id == person or row.conference_id not in own_in]


def latest(tx: Tx, caller: Caller) -> Row:
    """Returns their row on the newest committee."""
    if not (rows := of_account(tx, caller)):
        raise NotFoundError("No conference has your address on its committee yet.")
    return rows[0]


def ids_in(tx: Tx, caller: Caller, scope: Scope) -> set[str]:
    """Returns the ids under which they serve on this committee."""
    return {row.id for row in of_account(tx, caller) if row.conference_id == scope.conference}


def chaired_papers(tx: Tx, scope: Scope, caller: Caller) -> list[str]:
    """Returns the papers of which they are the area chair, or the senior, by the current run."""
    current = assignments.current(tx, scope.conference)
    pairs = _pairs(tx, scope, caller, [current.id] if current else [], "area_chair", SENIOR)
    return list(dict.fromkeys(paper for paper, _ in pairs))


def as_area_chair(tx: Tx, scope: Scope, caller: Caller, paper: str) -> str | None:
    """Returns the id under which they are a paper's area chair, if they are."""
    seats = assignments.current_pairs(tx, scope.conference, paper=paper, role="area_chair")
    return min(ids_in(tx, caller, scope) & {seat.reviewer for seat in seats}, default=None)


def own_area_chairs(tx: Tx, scope: Scope, caller: Caller) -> set[str]:
    """Returns the area chairs whose senior they are in the current assignment."""
    current, own = assignments.current(tx, scope.conference), ids_in(tx, caller, scope)
    senior_of = current.summary.get("seniors", {}) if current else {}
    return {chair for chair, senior in senior_of.items() if senior in own}


def pairs_to_rate(tx: Tx, scope: Scope, caller: Caller) -> list[tuple[str, str]]:
    """Returns the pairs that they were asked to rate, in every round so far."""
    query = runs.of_kind(scope.conference, Kind.ELICITATION)
    rounds = list(tx.scalars(query.with_only_columns(query.selected_columns.id)))
    return _pairs(tx, scope, caller, rounds, *ROLES, SENIOR)


def _pairs(
    tx: Tx, scope: Scope, caller: Caller, of_runs: list[str], *roles: str
) -> list[tuple[str, str]]:
    """Returns their pairs in these runs, without papers that are withdrawn or in conflict now."""
    own = ids_in(tx, caller, scope)
    rows: dict[tuple[str, str], None] = {}
    for query in map(layers.pairs, sorted(of_runs)):
        pairs = query.selected_columns
        theirs = tx.execute(query.where(pairs.reviewer.in_(own), pairs.role.in_(roles)))
        rows |= dict.fromkeys((row.paper, row.reviewer) for row in theirs)
    if not rows:
        return []
    papers, conflicts = participants_of(tx, scope).papers, conflicts_of(tx, scope).barred
    return [pair for pair in rows if pair[0] in papers and pair not in conflicts]
