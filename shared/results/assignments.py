"""Finding assignment runs, making one current, and comparing two."""

from collections.abc import Mapping, Set
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.assignments import Change
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import resolved
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.seats import SeatHistory
from peerage.shared.errors import BadInputError
from peerage.shared.results import runs
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.runtime.jobs import specs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, upsert
from peerage.shared.storage.schema import current_assignments

Seat = tuple[str, str, str]  # paper, reviewer, role


def current_pairs(tx: Tx, conference: str, **match: str) -> list[Row]:
    """Returns the current assignment's pairs of one `paper`, or of one `reviewer`."""
    if (run := runs.ASSIGNMENT.current(tx, conference)) is None:
        return []
    return list(tx.execute(runs.rows(Kind.ASSIGNMENT, run.id).filter_by(**match)))


def usable(tx: Tx, conference: str, run: str) -> StoredAssignment:
    """Returns an assignment run, or raises BadInputError if it was infeasible and has no pairs."""
    row = runs.ASSIGNMENT.find(tx, conference, run)
    if not row.summary.has_seats:
        raise BadInputError(f"Run {row.id} found no feasible assignment, so it has no pairs.")
    return row


def or_trial(tx: Tx, conference: str, run: str) -> StoredAssignment:
    """Returns an assignment run or a trial, for what only shows or compares its seats."""
    trial: Any = runs.TRIAL.first(tx, conference, schema.runs.c.id == run)
    return trial or runs.ASSIGNMENT.find(tx, conference, run)


def revised_settings(run: StoredAssignment, changes: Mapping[str, Any]) -> MatchingSettings:
    """Returns the settings of a run's revision: the run's own, with these changes."""
    return resolved({"matching": run.summary.settings.chosen()}, {"matching": changes}).matching


def make_current(tx: Tx, conference: str, run: str) -> None:
    upsert(tx, current_assignments, [{"conference_id": conference, "run_id": run}])


def seats(tx: Tx, run: str) -> set[Seat]:
    """Returns the paper, the reviewer and the role of each of a run's pairs."""
    query = runs.rows(Kind.ASSIGNMENT, run)
    query = query.with_only_columns(*query.selected_columns["paper", "reviewer", "role"])
    return {(paper, reviewer, role) for paper, reviewer, role in tx.execute(query).all()}


def first_of_chain(tx: Tx, run: str) -> StoredAssignment:
    """Returns the run that a revision goes back to in the end, which revises no stored run."""
    chain = _chain_from(run)
    return runs.by_id(tx, tx.execute(sa.select(chain.c.id).filter_by(base=None)).scalar_one())


def _chain_from(run: str | None) -> sa.CTE:
    """Selects the id and the base of a run, of its base, and so on."""
    stored = schema.runs.c
    link = sa.select(stored.id, stored.summary["base"].as_string().label("base"))
    chain = link.where(stored.id == run).cte(recursive=True)
    return chain.union_all(link.where(stored.id == chain.c.base))


def history(tx: Tx, run: str) -> SeatHistory:
    """Returns the swaps that led to a run, and the platform's seats that the run gave up."""
    jobs, own = schema.jobs.c, runs.by_id(tx, run)
    chain = _chain_from(own.summary.base)
    in_chain = jobs.id.in_(sa.select(chain.c.id).union(sa.select(sa.literal(run))))
    query = sa.select(jobs.kind, jobs.request).where(in_chain)
    found = SeatHistory(freed=set(own.basis.freed))
    for kind, request in tx.execute(query):
        if kind == Kind.SWAP:
            swaps = specs.SWAP.parse(request).swaps
            found.taken_off.update((swap.paper, swap.remove) for swap in swaps if swap.remove)
            found.swapped_in.update((swap.paper, swap.add) for swap in swaps if swap.add)
        elif kind == Kind.REFILL:
            taken_off = specs.REFILL.parse(request).taken_off
            found.taken_off.update((pair.paper, pair.reviewer) for pair in taken_off)
    return found


def changes(before: Set[Seat], after: Set[Seat]) -> list[Change]:
    """Returns the seats that were added or removed: by paper, and those removed first."""
    differing = sorted(before ^ after, key=lambda seat: (natural_key(seat[0]), seat in after, seat))
    return [
        Change(
            change="added" if (paper, reviewer, role) in after else "removed",
            paper=paper,
            reviewer=reviewer,
            role=role,
        )
        for paper, reviewer, role in differing
    ]
