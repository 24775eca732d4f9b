"""Loading the reviews from the store, as arrays in which higher is better."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from peerage.services.decisions.jobs import slips
from peerage.services.decisions.methods.index import Range
from peerage.services.decisions.methods.procedure import Reviews
from peerage.shared.api.decisions import StoredOverride
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain.forms import Form
from peerage.shared.domain.ids import natural_key, positions
from peerage.shared.domain.people import Member, Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.numerics import disagreement
from peerage.shared.numerics.arrays import Ints
from peerage.shared.records import queries, reviews
from peerage.shared.records.participants import participants_of
from peerage.shared.records.reviews import ScoredReview
from peerage.shared.results import assignments
from peerage.shared.results.findings import Finding
from peerage.shared.results.freshness.decisions import conflicted_reviews
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class ReviewSet:
    """Reviews or meta-reviews as arrays, with the id that each reviewer's number stands for."""

    arrays: Reviews
    reviewers: list[str]


@dataclass(frozen=True)
class Snapshot:
    """Everything that decisions are made from."""

    papers: list[Paper]
    reviews: ReviewSet
    metas: ReviewSet
    texts: list[str]
    nominations: Ints  # (papers,)
    form: Form
    sign: int  # from the reviews' own scale to ours, and back
    overrides: dict[str, StoredOverride]
    conflicted: list[Finding]  # the reviews of those who are in conflict with the paper
    reviewers: list[Member]
    warnings: Sequence[str] = ()
    rejected_on_platform: Collection[str] = ()
    awaiting: Collection[str] = ()  # the papers that are owed a review; read only for a plan

    @property
    def step(self) -> float:
        """The step between scores: the form's, or else the least by which two of them differ."""
        return self.form.step or disagreement.least_step(self.reviews.arrays.scores)


def load_snapshot(tx: Tx, scope: Scope, settings: DecisionSettings) -> Snapshot:
    """Reads the papers, the reviews and the overrides."""
    papers = list(participants_of(tx, scope).papers.values())
    scored = reviews.load(tx, scope, settings)
    form, written, metas, warnings = scored
    sign = -1 if settings.lower_is_better else 1
    row_of = positions(paper.id for paper in papers)
    nominated = np.array([row_of[review.paper] for review in written if review.nominates], int)
    possible = scored.range_of_meta_reviews()
    if possible and settings.lower_is_better:
        possible = -possible[1], -possible[0]
    committee = participants_of(tx, scope).committee.values()
    decided = queries.papers(scope).with_only_columns(*schema.papers.c["id", "decided_as"])
    return Snapshot(
        papers,
        _review_set(written, row_of, sign),
        _review_set(metas, row_of, sign, possible),
        texts=[review.text for review in written],
        nominations=np.bincount(nominated, minlength=len(papers)),
        form=form,
        sign=sign,
        overrides=load_overrides(tx, scope),
        conflicted=conflicted_reviews(tx, scope),
        reviewers=[member for member in committee if member.role == "reviewer"],
        warnings=[*slips.warnings(scored), *warnings],
        rejected_on_platform={
            p.id for p in tx.execute(decided) if verdict_of(p.decided_as) is False
        },
        awaiting=_awaiting(tx, scope, written) if settings.extra_reviews else (),
    )


def _awaiting(tx: Tx, scope: Scope, written: list[ScoredReview]) -> set[str]:
    seats = assignments.current_pairs(tx, scope.conference, role="reviewer")
    owed = {(seat.paper, seat.reviewer) for seat in seats}
    owed -= {(review.paper, review.reviewer) for review in written}
    return {paper for paper, _ in owed}


def load_overrides(tx: Tx, scope: Scope) -> dict[str, StoredOverride]:
    """Returns the overrides of the active papers, by paper."""
    rows = tx.execute(queries.active_pairs(scope, schema.overrides))
    return {row.paper: StoredOverride.model_validate(row, from_attributes=True) for row in rows}


def _review_set(
    written: list[ScoredReview], row_of: dict[str, int], sign: int, possible: Range | None = None
) -> ReviewSet:
    reviewers = sorted({review.reviewer for review in written}, key=natural_key)
    column_of = positions(reviewers)
    arrays = Reviews(
        np.array([row_of[review.paper] for review in written], int),
        np.array([column_of[review.reviewer] for review in written], int),
        np.array([sign * review.score for review in written], float),
        np.array([review.confidence for review in written], float),
        len(row_of),
        possible,
    )
    return ReviewSet(arrays, reviewers)
