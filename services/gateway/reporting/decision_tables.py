"""The tables of a decisions run, for routes, files and pages alike."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from peerage.services.gateway.reporting import screened_decisions
from peerage.shared.api.decisions import CalibratedReview, PaperDecision, ReviewerBias
from peerage.shared.records.screens import Screen
from peerage.shared.results import layers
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
        if self.table is schema.paper_decisions:
            query = layers.decisions(run).order_by(None)
        else:
            query = sa.select(self.table).where(self.table.c.run_id == layers.whole_run(run))
        if screen:
            query = screen.rows(query)
            if self.table is schema.paper_decisions:
                query = screened_decisions.among_themselves(query, run)
            query = screened_decisions.rounded(query)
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
