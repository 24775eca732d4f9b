"""Applying overrides to a stored ranking, without fitting or sampling again.

An override changes no score index and no estimate of quality. It moves the threshold by one place,
which moves each other paper's chance p of acceptance by about p (1 - p) / V, where V is the sum of
p (1 - p) over its pool. The stored chances are kept while that shift is below their sampling error.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from peerage.services.decisions.jobs import recording
from peerage.services.decisions.jobs.tables import Rows
from peerage.services.decisions.jobs.verdicts import VERDICT_NOTICES, Verdicts
from peerage.services.decisions.methods.procedure import Merits, Rankings
from peerage.shared.api.decisions import DecisionsSummary, StoredOverride
from peerage.shared.api.settings import Settings
from peerage.shared.domain.people import Paper
from peerage.shared.notices import DecisionNotice, Notice, RunNotice
from peerage.shared.numerics.acceptance import Rule
from peerage.shared.numerics.arrays import Floats
from peerage.shared.records.participants import participants_of
from peerage.shared.results import pools, runs
from peerage.shared.results.decision_inputs import of_overrides, usual_panel_size
from peerage.shared.results.freshness import decisions as freshness
from peerage.shared.results.inputs import Inputs
from peerage.shared.results.runs import Basis, StoredDecisions
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many

_MOST_ROWS_STORED = 100
# The notices that depend on overrides or earlier jobs. All others hold until the reviews change.
_RECOMPUTED_NOTICES = {
    kind.code
    for kind in (*VERDICT_NOTICES, DecisionNotice.OVERRIDE_REPLACED, RunNotice.EARLIER_JOB_FAILED)
}


@dataclass(frozen=True)
class StoredRanking:
    """The last fully computed run, with its stored row for each of today's papers."""

    run: StoredDecisions
    papers: list[Paper]
    rows: Rows
    usual_panel_size: int

    def column(self, name: str) -> Floats:
        return np.array([row[name] for row in self.rows], float)

    def merits(self, summary: DecisionsSummary) -> Merits:
        sign = -1 if summary.settings.lower_is_better else 1
        known = np.where(self.column("reviews") > 0, 1, np.nan)
        return Merits(
            known * self.column("score_index"),
            known * self.column("calibrated_index"),
            known * sign * self.column("quality"),
            sign * self.column("review_score"),
            sign * self.column("meta_score"),
            summary.meta_review_range,
        )


def load(tx: Tx, work: Work, latest: StoredDecisions) -> StoredRanking | None:
    """Returns the ranking behind a run, unless papers, reviews or their conflicts have changed."""
    if latest.summary.undecided is None:
        return None  # An earlier release made this run, under other rules.
    if any(freshness.of_ranking(tx, work.scope, work.blobs, latest)):
        return None
    whole = runs.DECISIONS.find(tx, work.scope.conference, latest.base_id or latest.id)
    result = tx.execute(sa.select(schema.paper_decisions).filter_by(run_id=whole.id))
    names = list(result.keys())
    rows = {row.paper: dict(zip(names, row, strict=True)) for row in result.all()}
    papers = participants_of(tx, work.scope).papers
    in_order = [rows[paper] for paper in papers]
    return StoredRanking(whole, list(papers.values()), in_order, usual_panel_size(tx, work.scope))


def rerank(
    work: Work,
    stored: StoredRanking,
    overrides: Mapping[str, StoredOverride],
    settings: Settings,
    basis: Basis,
    notices: list[Notice],
) -> Callable[[Tx], None] | None:
    """Returns the function that saves the reranked run, or None if a full run is needed."""
    summary = stored.run.summary
    if any(earlier.paper not in overrides for earlier in summary.overrides):
        return None  # An override was withdrawn, and its paper's chance was never sampled.
    if settings.decisions.extra_reviews:
        return None  # The plan for the next phase would change too.
    reviewed = stored.column("reviews") > 0
    inputs = Inputs(work.blobs, stored.run)
    rejected, awaited = inputs.section("rejected"), inputs.section("awaited")
    rule, tracks = pools.rule_of(stored.papers, reviewed, rejected, overrides, settings.decisions)
    sampling_error = 0.5 / math.sqrt(settings.decisions.draws)
    if _shift(rule, stored.column("accept_probability")) > sampling_error:
        return None
    out = pools.out_by_reviews(stored.papers, rejected, overrides)
    rankings = Rankings.of(stored.merits(summary), rule, out)
    shares = settings.decisions.tiers
    verdicts = Verdicts(
        stored.papers, reviewed, rule, rankings, overrides, shares, awaited, rejected
    )
    reasons = json.loads(work.blobs.get(stored.run.blobs[runs.REVIEW_REASONS]))
    rows = _rows(stored, verdicts, reasons)
    changed = [
        row | {"run_id": work.id}
        for row, was in zip(rows, stored.rows, strict=True)
        if row is not was
    ]
    blobs = inputs.revised({"overrides": of_overrides(overrides.values())})
    if blobs is None or len(changed) > _MOST_ROWS_STORED:
        return None
    lasting = [each for each in stored.run.notices if each.code not in _RECOMPUTED_NOTICES]
    notices = [*notices, *lasting, *verdicts.notices()]
    rows.sort(key=lambda row: row["rank"])
    summary = summary.model_copy(
        update=recording.acceptance_fields(verdicts, rows, tracks, stored.usual_panel_size)
        | {
            "overrides": [overrides[paper] for paper in sorted(overrides)],
            "inputs": blobs[runs.INPUTS],
            "solve_seconds": 0.0,
        }
    )

    def save(tx: Tx) -> None:
        runs.DECISIONS.save(tx, work, summary, notices, blobs, basis, stored.run.id)
        insert_many(tx, schema.paper_decisions, changed)

    return save


def _shift(rule: Rule, chances: Floats) -> float:
    """Estimates how far the overrides would move any other paper's chance of acceptance."""
    places_taken = np.bincount(rule.pools, np.where(rule.forced, (rule.forced > 0) - chances, 0))
    in_doubt = np.bincount(rule.pools, np.where(rule.forced, 0, chances * (1 - chances)))
    return float((np.abs(places_taken) / np.maximum(4 * in_doubt, 1e-9)).max())


def _rows(stored: StoredRanking, verdicts: Verdicts, reasons: Mapping[str, list[str]]) -> Rows:
    """Returns each paper's new row. An unchanged row is the stored object itself, not a copy."""
    rows = []
    for at, row in enumerate(stored.rows):
        new = verdicts.columns(at, reasons.get(row["paper"], ()))
        if new["override"]:
            new |= {"accept_probability": float(new["decision"] == "accept")}
            new |= {"change_probability": 0.0}
        elif {new["decision"], row["decision"]} == {"accept", "reject"}:
            new["change_probability"] = 1 - row["change_probability"]
        is_same = all(row[name] == value for name, value in new.items())
        rows.append(row if is_same else row | new)
    return rows
