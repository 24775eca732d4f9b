"""The tables of a decisions run, for routes, files and pages alike."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from peerage.shared.api.decisions import CalibratedReview, PaperDecision, ReviewerBias
from peerage.shared.records.screens import Screen
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query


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
        query = screen.rows(self.table.select().filter_by(run_id=run), *places).order_by(None)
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
