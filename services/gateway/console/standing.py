"""What an account is in a conference: it is recognised by its address, like any person."""

import sqlalchemy as sa

from peerage.shared import assignments, runs
from peerage.shared.catalogue.roll import conflicts_of, roll_of
from peerage.shared.database import Row, Tx
from peerage.shared.errors import NotFoundError
from peerage.shared.jobs.kinds import Kind
from peerage.shared.schema import addresses, assignment_pairs, conferences, reviewers
from peerage.shared.scope import Scope


def memberships(tx: Tx, account: Row) -> list[Row]:
    """Their rows on committees, from the newest conference."""
    person = sa.select(addresses.c.person_id).filter_by(
        organisation_id=account.organisation_id, address=account.email
    )
    query = sa.select(reviewers, conferences.c.name.label("conference_name")).join(conferences)
    query = query.where(reviewers.c.person_id.in_(person))
    return list(tx.execute(query.order_by(conferences.c.id.desc(), reviewers.c.id)))


def latest_membership(tx: Tx, account: Row) -> Row:
    if not (found := memberships(tx, account)):
        raise NotFoundError("No conference has your address on its committee yet.")
    return found[0]


def chaired(tx: Tx, scope: Scope, account: Row) -> list[str]:
    current = assignments.current(tx, scope.conference)
    pairs = _pairs(tx, scope, account, [current.id] if current else [], "area_chair")
    return [paper for paper, _ in pairs]


def to_rate(tx: Tx, scope: Scope, account: Row) -> list[tuple[str, str]]:
    """Of every round so far."""
    query = runs.of_kind(scope.conference, Kind.ELICITATION)
    rounds = list(tx.scalars(query.with_only_columns(query.selected_columns.id)))
    return _pairs(tx, scope, account, rounds, "reviewer", "area_chair")


def _pairs(
    tx: Tx, scope: Scope, account: Row, of_runs: list[str], *roles: str
) -> list[tuple[str, str]]:
    """Without papers that have since been withdrawn, or have come into conflict with them."""
    own = [row.id for row in memberships(tx, account) if row.conference_id == scope.conference]
    pairs = assignment_pairs.c
    query = sa.select(pairs.paper, pairs.reviewer).order_by(pairs.run_id, pairs.position)
    query = query.where(pairs.run_id.in_(of_runs), pairs.reviewer.in_(own), pairs.role.in_(roles))
    found = dict.fromkeys((paper, reviewer) for paper, reviewer in tx.execute(query))
    if not found:
        return []
    papers, conflicts = roll_of(tx, scope).papers, conflicts_of(tx, scope)
    return [pair for pair in found if pair[0] in papers and pair not in conflicts]
