"""Reads and writes runs' rows. A revision stores only the rows that differ from its base's."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from peerage.shared.storage.database import Query, Tx, Values, insert_many
from peerage.shared.storage.schema import assignment_pairs, paper_decisions, revised_panels, runs

# Pairs are numbered so far apart that a revised panel fits where the earlier one stood.
_SPACING = 2**24


@lru_cache(16)
def pairs(run: str) -> Query:
    """Selects a run's pairs in order. Each panel comes from the last run that revised it."""
    first = sa.select(runs.c.id, runs.c.base_id, sa.literal_column("0", sa.Integer).label("depth"))
    chain = first.where(runs.c.id == run).cte(recursive=True)
    earlier = sa.select(runs.c.id, runs.c.base_id, chain.c.depth + 1)
    chain = chain.union_all(earlier.where(runs.c.id == chain.c.base_id))
    revised = (
        sa.select(revised_panels.c.paper, sa.func.min(chain.c.depth).label("depth"))
        .join_from(chain, revised_panels, revised_panels.c.run_id == chain.c.id)
        .group_by(revised_panels.c.paper)
        .subquery()
    )
    stored = assignment_pairs.c
    position = sa.func.coalesce(
        sa.cast(stored.panel, sa.BigInteger) * _SPACING + stored.position,
        sa.cast(stored.position, sa.BigInteger) * _SPACING,
        type_=sa.BigInteger,
    )
    rows = (
        sa.select(
            *stored["paper", "reviewer", "score", "role", "parts"],
            sa.or_(stored.kept, chain.c.depth > 0).label("kept"),
            position.label("position"),
        )
        .join_from(chain, assignment_pairs, stored.run_id == chain.c.id)
        .outerjoin(revised, revised.c.paper == stored.paper)
        .where(chain.c.depth == sa.func.coalesce(revised.c.depth, chain.c.depth))
        .subquery()
    )
    return sa.select(rows).order_by(rows.c.position)


def save_pairs(tx: Tx, run: str, rows: Sequence[Values]) -> None:
    """Stores the pairs of a run that has no base, in this order."""
    placed = [{**row, "run_id": run, "position": at} for at, row in enumerate(rows)]
    insert_many(tx, assignment_pairs, placed)


def copy_pairs(tx: Tx, source: str, run: str) -> None:
    """Gives a run the pairs of another run, which has no base."""
    columns = [column for column in assignment_pairs.c if column.name != "run_id"]
    rows = sa.select(sa.literal(run), *columns).where(assignment_pairs.c.run_id == source)
    tx.execute(assignment_pairs.insert().from_select([assignment_pairs.c.run_id, *columns], rows))


def save_panels(
    tx: Tx,
    run: str,
    rows: Sequence[Values],
    papers: Collection[str],
    before: Sequence[tuple[str, int]],
) -> None:
    """Stores all the pairs of the papers that a revision changes.

    `before` has the paper and the position of each of the base's pairs. A new paper comes last.
    """
    place = {paper: position // _SPACING for paper, position in reversed(before)}
    end = before[-1][1] // _SPACING + 1 if before else 0
    new_papers = dict.fromkeys(row["paper"] for row in rows if row["paper"] not in place)
    place |= {paper: end + number for number, paper in enumerate(new_papers)}
    save_pairs(tx, run, [{**row, "panel": place[row["paper"]]} for row in rows])
    insert_many(tx, revised_panels, [{"run_id": run, "paper": paper} for paper in papers])


def doubt_of(columns: sa.ColumnCollection[str, Any]) -> sa.ColumnElement[float]:
    """Returns the chance that a paper's decision is wrong, which is null if it has none."""
    chance = columns.accept_probability
    return sa.case({"accept": 1 - chance, "reject": chance}, value=columns.decision)


@lru_cache(16)
def decisions(run: str) -> Query:
    """Selects a run's decisions by rank.

    The agenda is numbered here, as one paper that leaves it moves up all those after it. It
    starts with the undecided papers.
    """
    stored = paper_decisions.c
    own = sa.select(stored.rank).where(stored.run_id == run).correlate(None)
    inherited = (stored.run_id == whole_run(run)) & stored.rank.not_in(own)
    place = sa.func.row_number(type_=sa.Integer).over(
        partition_by=stored.discuss, order_by=(doubt_of(stored).desc().nulls_first(), stored.rank)
    )
    agenda = sa.case((stored.discuss, place)).label("agenda")
    columns = [agenda if column.name == "agenda" else column for column in stored]
    rows = sa.select(*columns).where((stored.run_id == run) | inherited).subquery()
    return sa.select(rows).order_by(rows.c.rank)


def whole_run(run: str) -> sa.ScalarSelect[str]:
    """Selects the id of the decisions run that stores this run's reviews and biases."""
    whole = sa.func.coalesce(runs.c.base_id, runs.c.id)
    return sa.select(whole).where(runs.c.id == run).scalar_subquery()
