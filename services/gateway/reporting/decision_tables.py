"""The tables of a decisions run, for routes, files and pages alike."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from peerage.shared.api.decisions import CalibratedReview, PaperDecision, ReviewerBias
from peerage.shared.records.screens import Screen
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query

# An estimate rests on all reviews, so many digits would give away the sum of the hidden ones.
_STEPS_IN_A_UNIT = {"calibrated_index": 1, "accept_probability": 20, "change_probability": 20}
_STEPS_IN_A_UNIT |= dict.fromkeys(("quality", "quality_low", "quality_high"), 10)
_STEPS_IN_A_UNIT |= dict.fromkeys(("dequantized", "calibrated"), 10)


def _coarse(column: sa.Column[Any]) -> sa.ColumnElement[Any]:
    if steps := _STEPS_IN_A_UNIT.get(column.name):
        return (sa.func.round(column * steps, type_=sa.Double) / float(steps)).label(column.name)
    return column


class DecisionTable(NamedTuple):
    """One table of a decisions run, with its route's path and its file's name."""

    path: str
    file: str
    description: str
    table: sa.Table
    model: type[BaseModel]
    order: Sequence[str]

    @property
    def is_by_paper(self) -> bool:
        return "paper" in self.table.c

    def rows(self, run: str, screen: Screen) -> Query:
        """Selects a run's rows in order, without those whose first sort key is null."""
        if not self.is_by_paper:  # A reviewer's bias and its interval rest on all their reviews.
            screen.require_nothing_hidden()
        places = [name for name in ("rank", "agenda") if name in self.table.c]
        columns = [_coarse(column) for column in self.table.c] if screen else self.table.c
        query = sa.select(*columns).where(self.table.c.run_id == run)
        query = screen.rows(query, *places).order_by(None)
        keys = [query.selected_columns[name] for name in self.order]
        return query.where(keys[0].is_not(None)).order_by(*keys)


RANKING = DecisionTable(
    "papers", "decisions", "By rank.", schema.paper_decisions, PaperDecision, ["rank"]
)
DISCUSSION = DecisionTable(
    "discussion",
    "discussion",
    "From the paper most in doubt.",
    schema.paper_decisions,
    PaperDecision,
    ["agenda"],
)
REVIEWS = DecisionTable(
    "reviews",
    "calibrated_reviews",
    "Raw and calibrated.",
    schema.calibrated_reviews,
    CalibratedReview,
    ["paper", "role", "reviewer"],
)
BIASES = DecisionTable(
    "biases",
    "biases",
    "Of reviewers and meta-reviewers.",
    schema.reviewer_biases,
    ReviewerBias,
    ["role", "reviewer"],
)
ALL = (RANKING, DISCUSSION, REVIEWS, BIASES)
