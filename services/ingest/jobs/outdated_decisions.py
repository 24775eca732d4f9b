"""Finds the decisions of a run that today's records would change.

A changed review can move the threshold, and so the decisions on other papers. The papers are
therefore ranked again by today's score index, which is quick. Nothing is calibrated, so a paper
that only calibration could place counts as outdated.
"""

from collections.abc import Sequence

import numpy as np

from peerage.shared.api.decisions import UNDECIDED, PaperDecision
from peerage.shared.api.settings import resolved
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.ids import positions
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.numerics import score_index
from peerage.shared.numerics.acceptance import EVEN
from peerage.shared.numerics.arrays import Floats
from peerage.shared.records.participants import participants_of
from peerage.shared.records.reviews import ScoredReview
from peerage.shared.results import decision_inputs, freshness, pools, run_settings, tiers
from peerage.shared.results.runs import StoredDecisions
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

Verdict = tuple[str, str | None]  # a decision and a tier


def among(
    tx: Tx, scope: Scope, blobs: Blobs, run: StoredDecisions, rows: Sequence[PaperDecision]
) -> set[str]:
    """Returns the papers whose own reviews have changed, or whose decision or tier would."""
    flaws = freshness.flaws(tx, scope, blobs, run.id)
    is_by_todays_rules = run.summary.undecided is not None
    if is_by_todays_rules and not flaws:
        return set()
    later = {"decisions": run_settings.changed_since(tx, scope, run)}
    try:
        settings = resolved({"decisions": run.summary.settings.chosen()}, later).decisions
        today, settled = _verdicts(tx, scope, settings)
    except BadInputError:
        return {row.paper for row in rows}
    changed = {flaw.paper for flaw in flaws} - settled
    return {
        row.paper
        for row in rows
        if row.paper in changed or today.get(row.paper) != (row.decision, row.tier)
    }


def _verdicts(
    tx: Tx, scope: Scope, settings: DecisionSettings
) -> tuple[dict[str, Verdict], set[str]]:
    """Returns each paper's verdict today, and the papers that are overridden or rejected early."""
    papers = list(participants_of(tx, scope).papers.values())
    row_of = positions(paper.id for paper in papers)
    scored = decision_inputs.counted_reviews(tx, scope, settings)
    scored.require_no_outliers()
    sign = -1 if settings.lower_is_better else 1
    reviews, metas = (sign * _means(own, row_of) for own in (scored.reviews, scored.metas))
    meta_range = score_index.range_for(metas, scored.range_of_meta_reviews(sign))

    overrides, reviewed = decision_inputs.load_overrides(tx, scope), ~np.isnan(reviews)
    rule, _ = pools.rule_of(papers, reviewed, scored.rejected_papers(), overrides, settings)
    ranking = rule.rank(score_index.score_index(reviews, metas, meta_range))
    placed = tiers.of_papers(list(row_of), ranking, overrides, settings.tiers)
    awaited = decision_inputs.awaited_reviews(tx, scope)
    settled = {paper.id for paper in papers if paper.is_closed or paper.id in overrides}

    def verdict(paper: str, at: int) -> Verdict:
        is_open = not reviewed[at] or paper in awaited or ranking.status[at] == EVEN
        if (is_open and paper not in settled) or paper in placed.tied_for:
            return UNDECIDED, None
        return "accept" if ranking.accepted[at] else "reject", placed.given.get(paper)

    return {paper: verdict(paper, at) for paper, at in row_of.items()}, settled


def _means(reviews: Sequence[ScoredReview], row_of: dict[str, int]) -> Floats:
    return score_index.weighted_means(
        np.array([row_of[review.paper] for review in reviews], int),
        np.array([review.score for review in reviews], float),
        np.array([review.confidence for review in reviews], float),
        len(row_of),
    )
