"""Loading the reviews from the store, as arrays in which higher is better."""

import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from peerage.services.decisions.methods import ordering
from peerage.services.decisions.methods.procedure import Reviews
from peerage.shared.api.decisions import StoredOverride
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.forms import Form
from peerage.shared.domain.ids import positions
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member, PairIds, Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import Notice
from peerage.shared.numerics import disagreement
from peerage.shared.numerics.arrays import Ints
from peerage.shared.numerics.score_index import Range
from peerage.shared.records import findings
from peerage.shared.records.participants import participants_of
from peerage.shared.records.reviews import ScoredReview, ScoredReviews
from peerage.shared.results import decision_inputs, seating
from peerage.shared.results.flaws import Flaw
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class ReviewSet:
    """Reviews or meta-reviews as arrays, with the id of each numbered reviewer."""

    arrays: Reviews
    reviewers: list[str]


@dataclass(frozen=True)
class DecisionsSnapshot:
    """Everything that decisions are made from, in an order that does not depend on any id."""

    papers: list[Paper]
    alike: Ints  # (papers,): equal for papers whose evidence is identical
    reviews: ReviewSet
    metas: ReviewSet
    texts: list[str]
    nominations: Ints  # (papers,)
    form: Form
    sign: int  # -1 if lower scores are better, else 1; converts scores in both directions
    overrides: Mapping[str, StoredOverride]
    conflicted: list[Flaw]  # reviews that do not count, as their writer has a conflict
    rejected: dict[str, str]  # by paper: how its reviews reject it
    awaited: dict[str, int]  # by paper: the reviews of a second phase that are missing
    usual_panel_size: int
    reviewers: list[Member]
    notices: Sequence[Notice] = ()
    # By paper: how many reviews it is owed. Read only for a plan.
    owing: Counter[str] = field(default_factory=Counter)
    unassigned: Sequence[PairIds] = ()  # reviews by people never assigned to the paper
    cleared: Collection[PairIds] = ()  # reviews in a `copied` finding that a chair has dismissed

    @property
    def step(self) -> float:
        """The step between scores: the form's, or else the smallest difference between two."""
        return self.form.step or disagreement.least_step(self.reviews.arrays.scores)


def load_snapshot(
    tx: Tx, scope: Scope, settings: DecisionSettings, overrides: Mapping[str, StoredOverride]
) -> DecisionsSnapshot:
    """Reads the papers and the reviews that count."""
    participants = participants_of(tx, scope)
    scored = decision_inputs.counted_reviews(tx, scope, settings)
    scored.require_no_outliers()
    rejected = scored.rejected_papers()
    papers, alike, (written, metas) = _ordered(
        list(participants.papers.values()), scored, overrides, rejected
    )
    sign = -1 if settings.lower_is_better else 1
    row_of = positions(paper.id for paper in papers)
    nominated = np.array([row_of[review.paper] for review in written if review.nominates], int)
    return DecisionsSnapshot(
        papers,
        alike,
        _review_set(written, row_of, sign),
        _review_set(metas, row_of, sign, scored.range_of_meta_reviews(sign)),
        texts=[review.text for review in written],
        nominations=np.bincount(nominated, minlength=len(papers)),
        form=scored.form,
        sign=sign,
        overrides=overrides,
        conflicted=decision_inputs.conflicted_reviews(tx, scope),
        rejected=rejected,
        awaited=decision_inputs.awaited_reviews(tx, scope),
        usual_panel_size=decision_inputs.usual_panel_size(tx, scope),
        reviewers=[m for m in participants.committee.values() if m.role == "reviewer"],
        notices=scored.notices,
        owing=Counter(p for p, _ in (seating.owed(tx, scope) if settings.extra_reviews else ())),
        unassigned=sorted(
            seating.never_seated(tx, scope).intersection(r[:2] for r in (*written, *metas))
        ),
        cleared=_cleared_of_copying(tx, scope),
    )


def _cleared_of_copying(tx: Tx, scope: Scope) -> set[PairIds]:
    dismissed = findings.having(findings.select(scope), check="copied", state="dismissed")
    return {
        review
        for row in tx.execute(dismissed)
        for review in ((row.paper, row.reviewer), (row.other_paper, row.other_reviewer))
    }


def _ordered(
    papers: list[Paper],
    scored: ScoredReviews,
    overrides: Mapping[str, StoredOverride],
    rejected: Collection[str],
) -> tuple[list[Paper], Ints, tuple[list[ScoredReview], list[ScoredReview]]]:
    """Orders papers, reviews and meta-reviews by their content, not their ids.

    Returns the papers, `DecisionsSnapshot.alike`, and the reviews and meta-reviews. The order comes
    from graph colours (see `ordering.colours`). Overrides are not part of a colour, so an override
    changes no other paper's random numbers.
    """

    def kind(paper: Paper) -> int:
        return zlib.crc32(repr((fold(paper.track), paper.id in rejected)).encode())

    def settled(paper: Paper) -> int:
        if override := overrides.get(paper.id):
            return 3 if override.decision == "accept" else 2
        return int(paper.is_closed)

    both = [*scored.reviews, *scored.metas]
    is_meta = np.arange(len(both)) >= len(scored.reviews)
    row_of = positions(paper.id for paper in papers)
    rows = np.array([row_of[review.paper] for review in both])
    writer_of = positions(dict.fromkeys(review.reviewer for review in both))
    writers = np.array([writer_of[review.reviewer] for review in both])
    values = [np.array([r.score for r in both]), np.array([r.confidence for r in both], float)]
    of_papers, of_writers = ordering.colours(
        np.array([kind(paper) for paper in papers]), rows, writers, [*values, 1.0 * is_meta]
    )
    states = np.array([settled(paper) for paper in papers])
    alike = 4 * np.unique(of_papers, return_inverse=True)[1] + states
    order = np.argsort(alike, kind="stable")
    by_colour = np.lexsort((*values, of_writers[writers], np.argsort(order)[rows], is_meta))
    in_order = [both[at] for at in by_colour.tolist()]
    return (
        [papers[at] for at in order.tolist()],
        np.unique(alike[order], return_inverse=True)[1],
        (in_order[: len(scored.reviews)], in_order[len(scored.reviews) :]),
    )


def _review_set(
    written: list[ScoredReview], row_of: dict[str, int], sign: int, possible: Range | None = None
) -> ReviewSet:
    reviewers = list(dict.fromkeys(review.reviewer for review in written))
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
