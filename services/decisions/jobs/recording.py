"""Saving the decisions as a run: its summary and its tables."""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from peerage.services.decisions.jobs import explanations, next_phase, tables
from peerage.services.decisions.jobs.snapshot import DecisionsSnapshot
from peerage.services.decisions.jobs.tables import Rows
from peerage.services.decisions.jobs.verdicts import Verdicts
from peerage.services.decisions.methods import copying
from peerage.services.decisions.methods.procedure import DecisionResult
from peerage.shared.api.decisions import (
    NEXT_PHASE,
    UNDECIDED,
    DecisionsSummary,
    Demand,
    PlannedPaper,
    Pool,
    SimilarReviews,
    Variances,
)
from peerage.shared.api.records import Pair
from peerage.shared.api.settings import Settings
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import Paper
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.numerics.acceptance import EVEN, Rule
from peerage.shared.results import pools, runs, tiers
from peerage.shared.results.decision_inputs import of_overrides, of_papers
from peerage.shared.results.inputs import manifest
from peerage.shared.results.runs import Basis
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many

_SHARE_FOR_MORE_REVIEWS = 0.05
_LEAST_CHANCE_OF_CHANGE = 0.05


def record(
    work: Work,
    snapshot: DecisionsSnapshot,
    all_settings: Settings,
    rule: Rule,
    tracks: list[str | None],
    outcome: DecisionResult,
    seconds: float,
    basis: Basis,
    notices: list[Notice],
) -> Callable[[Tx], None]:
    """Returns the function that saves the outcome as a run."""
    settings = all_settings.decisions
    reviews = snapshot.reviews.arrays
    verdicts = Verdicts(
        snapshot.papers,
        reviews.counts > 0,
        rule,
        outcome.rankings,
        snapshot.overrides,
        settings.tiers,
        snapshot.awaited,
        snapshot.rejected,
    )
    reasons = explanations.discussion_reasons(snapshot, outcome, settings)
    decided = tables.papers(snapshot, outcome, verdicts, reasons)
    scored = tables.reviews(snapshot, snapshot.reviews, outcome.fit, "reviewer")
    biases = tables.biases(
        snapshot, snapshot.reviews, outcome.fit, "reviewer", outcome.uncertainty.bias_spread
    )
    similar = _similar(snapshot, scored, settings)
    if meta_fit := outcome.meta_fit:
        scored += tables.reviews(snapshot, snapshot.metas, meta_fit, "area_chair")
        biases += tables.biases(
            snapshot, snapshot.metas, meta_fit, "area_chair", outcome.meta_bias_spread
        )
    second_chances = outcome.uncertainty.second_chance[outcome.rankings.deciding.accepted]
    notices = [
        *notices,
        *explanations.notices(snapshot, outcome),
        *pools.explained(rule, tracks, settings),
    ]
    if similar:
        notices.append(DecisionNotice.SIMILAR_REVIEWS(count=len(similar)))
    by_paper = {paper.id: own for paper, own in zip(snapshot.papers, reasons, strict=True) if own}
    planned, files = None, {runs.REVIEW_REASONS: work.blobs.put(json.dumps(by_paper).encode())}
    if settings.extra_reviews and (under_way := next_phase.under_way(snapshot)):
        notices += under_way
    elif settings.extra_reviews:
        on_agenda = {row["paper"] for row in decided if row["discuss"]}
        planned, rows = next_phase.plan(snapshot, rule, outcome, all_settings, on_agenda)
        notices += next_phase.notices(snapshot, planned, rows, all_settings)
        cells = (list(row.model_dump().values()) for row in rows)
        files[NEXT_PHASE] = work.blobs.put_chunks(
            csv_chunks(list(PlannedPaper.model_fields), cells)
        )
    summary = DecisionsSummary(
        **acceptance_fields(verdicts, decided, tracks, snapshot.usual_panel_size),
        reviews=len(reviews.scores),
        variances=Variances(
            **dict(zip(Variances.model_fields, outcome.fit.variances, strict=True))
        ),
        meta_review_variance=meta_fit.variances[1] if meta_fit else None,
        second_committee=1 - second_chances.mean() if len(second_chances) else None,
        similar_reviews=similar,
        overrides=[snapshot.overrides[paper] for paper in sorted(snapshot.overrides)],
        solve_seconds=seconds,
        settings=settings,
        inputs=work.blobs.put(_manifest(snapshot, scored)),
        score_indexes=runs.histogram(outcome.merits.score_index),
        calibrated_scores=runs.histogram(snapshot.sign * outcome.fit.calibrated, 30),
        next_phase=planned,
        meta_review_range=outcome.merits.meta_range,
    )

    def save(tx: Tx) -> None:
        blobs = {runs.INPUTS: summary.inputs} | files
        runs.DECISIONS.save(tx, work, summary, [*notices, *verdicts.notices()], blobs, basis)
        stored = (schema.paper_decisions, schema.calibrated_reviews, schema.reviewer_biases)
        for table, rows in zip(stored, (decided, scored, biases), strict=True):
            for row in rows:
                row["run_id"] = work.id
            insert_many(tx, table, rows)

    return save


def acceptance_fields(
    verdicts: Verdicts, decided: Rows, tracks: list[str | None], usual_panel_size: int
) -> dict[str, Any]:
    """Returns the fields of the summary that follow from which papers are accepted."""
    papers, rule, ranking = verdicts.papers, verdicts.rule, verdicts.rankings.deciding
    outcomes = Counter(row["decision"] for row in decided)
    reviewed = {row["paper"] for row in decided if row["reviews"]}
    counted_in = [paper.id in reviewed or paper.is_closed for paper in papers]
    sizes = np.bincount(rule.pools[counted_in], minlength=len(tracks))
    in_tier = Counter(row["tier"] for row in decided if row["tier"])
    nominated = [row for row in decided if row["nominations"] and row["decision"] == "accept"]
    return {
        "accepted": outcomes["accept"],
        "undecided": outcomes[UNDECIDED],
        "awaiting_reviews": [
            row["paper"]
            for row in decided
            if row["next_step"] and row["reviews"] and row["paper"] in verdicts.awaited
        ],
        "ties_broken": int((ranking.tied & (ranking.status != EVEN)).sum()),
        "papers": len(decided),
        "tiers": dict.fromkeys(tiers.names(verdicts.shares), 0) | in_tier,
        "discuss": sum(row["discuss"] for row in decided),
        "threshold": _finite(ranking.thresholds.min()),
        "pools": [
            Pool(
                track=track,
                papers=sizes[at],
                places=rule.caps[at],
                threshold=_finite(ranking.thresholds[at]),
            )
            for at, track in enumerate(tracks)
        ],
        "more_reviews": _more_reviews(papers, decided, usual_panel_size),
        "awards": [row["paper"] for row in sorted(nominated, key=lambda row: -row["nominations"])],
    }


def _similar(
    snapshot: DecisionsSnapshot, reviews: Rows, settings: DecisionSettings
) -> list[SimilarReviews]:
    """Returns the groups of reviews whose texts are nearly the same."""

    def in_order(group: list[int]) -> list[Pair]:
        pairs = (Pair(paper=reviews[at]["paper"], reviewer=reviews[at]["reviewer"]) for at in group)
        return sorted(pairs, key=lambda pair: (natural_key(pair.paper), pair.reviewer))

    pairs = [(review["paper"], review["reviewer"]) for review in reviews]
    papers = {paper.id: f"{paper.title}\n{paper.abstract}" for paper in snapshot.papers}
    found = copying.groups(pairs, snapshot.texts, papers, settings.similarity, snapshot.cleared)
    groups = [SimilarReviews(reviews=in_order(group), similarity=share) for group, share in found]
    return sorted(groups, key=lambda group: natural_key(group.reviews[0].paper))


def _more_reviews(papers: Sequence[Paper], decided: Rows, usual: int) -> list[Demand]:
    """Returns the papers whose decision is likeliest to change with one more review.

    Each comes with the `reviewers_needed` that would get it that review.
    """
    needed = {p.id: usual if p.reviewers_needed is None else p.reviewers_needed for p in papers}
    likeliest = sorted(decided, key=lambda row: -row["change_probability"])
    return [
        Demand(id=row["paper"], reviewers_needed=max(row["reviews"], needed[row["paper"]]) + 1)
        for row in likeliest[: math.ceil(_SHARE_FOR_MORE_REVIEWS * len(decided))]
        if row["change_probability"] >= _LEAST_CHANCE_OF_CHANGE
    ]


def _manifest(snapshot: DecisionsSnapshot, scored: Rows) -> bytes:
    fields = ("role", "paper", "reviewer", "score", "confidence")
    seen: dict[str, Any] = {
        "papers": of_papers(snapshot.papers),
        "reviews": sorted([row[field] for field in fields] for row in scored),
        "rejected": snapshot.rejected,
        "awaited": snapshot.awaited,
        "overrides": of_overrides(snapshot.overrides.values()),
    }
    return manifest(seen)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
