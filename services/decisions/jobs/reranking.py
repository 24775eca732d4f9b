"""Applying overrides to a run's ranking as it is stored, without estimating anything again.

An override changes no index and no estimate of quality. It moves the threshold by one place, and
with it the other papers' chances: each by about p (1 - p) / V, where V is the sum of p (1 - p) over
its pool. They are left as they are while that is below the error of sampling them.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from peerage.services.decisions.jobs import pools, recording, remarks, tiers
from peerage.services.decisions.jobs.tables import Rows
from peerage.services.decisions.methods.rule import Ranking, Rule
from peerage.shared.api.decisions import DecisionsSummary, StoredOverride
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import Settings
from peerage.shared.domain.people import Paper
from peerage.shared.numerics.arrays import Floats
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs
from peerage.shared.results.decision_inputs import of_overrides
from peerage.shared.results.freshness import decisions as freshness
from peerage.shared.results.inputs import Inputs
from peerage.shared.results.runs import Basis
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, insert_many

_MOST_ROWS_STORED = 100


@dataclass(frozen=True)
class StoredRanking:
    """The last run that was worked out whole, with a row for each of today's papers."""

    run: Row
    papers: list[Paper]
    rows: Rows

    def column(self, name: str) -> Floats:
        return np.array([row[name] for row in self.rows], float)


def load(tx: Tx, work: Work, latest: Row) -> StoredRanking | None:
    """Returns the ranking behind a run, unless papers, reviews or their conflicts have changed."""
    if any(freshness.of_ranking(tx, work.scope, work.blobs, latest)):
        return None
    whole = runs.find(tx, work.scope.conference, Kind.DECISIONS, latest.base_id or latest.id)
    result = tx.execute(sa.select(schema.paper_decisions).filter_by(run_id=whole.id))
    names = list(result.keys())
    rows = {row.paper: dict(zip(names, row, strict=True)) for row in result.all()}
    papers = participants_of(tx, work.scope).papers
    return StoredRanking(whole, list(papers.values()), [rows[paper] for paper in papers])


def rerank(
    work: Work,
    stored: StoredRanking,
    overrides: Mapping[str, StoredOverride],
    settings: Settings,
    basis: Basis,
    warnings: list[str],
) -> Callable[[Tx], None] | None:
    """Returns the function that saves the run, or None if it has to be worked out whole."""
    summary = DecisionsSummary.model_validate(stored.run.summary)
    if any(earlier.paper not in overrides for earlier in summary.overrides):
        return None  # Its chance was never sampled.
    if settings.decisions.extra_reviews:
        return None  # The plan changes too.
    reviewed = stored.column("reviews") > 0
    rule, tracks = pools.rule_of(stored.papers, reviewed, overrides, settings.decisions)
    if _shift(rule, stored.column("accept_probability")) > 0.5 / math.sqrt(
        settings.decisions.draws
    ):
        return None
    ties = [-stored.column("rank")]
    ranking = rule.rank(stored.column("score_index"), ties)
    calibrated = rule.rank(stored.column("calibrated_index"), ties)
    without_chair = rule.without_chair(reviewed).rank(stored.column("score_index"), ties)
    rows = _rows(stored, overrides, ranking, calibrated, without_chair)
    tier_of = tiers.of_papers(rows, overrides, settings.decisions.tiers)
    rows = [
        row if row["tier"] == (tier := tier_of.get(row["paper"])) else row | {"tier": tier}
        for row in rows
    ]
    changed = [
        row | {"run_id": work.id}
        for row, was in zip(rows, stored.rows, strict=True)
        if row is not was
    ]
    blobs = Inputs(work.blobs, stored.run).revised({"overrides": of_overrides(overrides.values())})
    if blobs is None or len(changed) > _MOST_ROWS_STORED:
        return None
    warnings = [
        *warnings,
        *stored.run.summary.get("limits", summary.warnings),
        *remarks.places_taken(stored.papers, rule, ranking, without_chair, overrides),
        *tiers.warnings(rows, overrides, settings.decisions.tiers),
    ]
    rows.sort(key=lambda row: row["rank"])
    summary = summary.model_copy(
        update=recording.figures(stored.papers, rows, rule, tracks, ranking, settings)
        | {
            "overrides": [overrides[paper] for paper in sorted(overrides)],
            "inputs": blobs[runs.INPUTS],
            "solve_seconds": 0.0,
            "warnings": warnings,
        }
    )

    def save(tx: Tx) -> None:
        runs.save(tx, work, Kind.DECISIONS, summary, blobs, basis, stored.run.id)
        insert_many(tx, schema.paper_decisions, changed)

    return save


def _shift(rule: Rule, chances: Floats) -> float:
    """Returns about how far the overrides would move the chance of any other paper."""
    places_taken = np.bincount(rule.pools, np.where(rule.forced, (rule.forced > 0) - chances, 0))
    in_doubt = np.bincount(rule.pools, np.where(rule.forced, 0, chances * (1 - chances)))
    return float((np.abs(places_taken) / np.maximum(4 * in_doubt, 1e-9)).max())


def _rows(
    stored: StoredRanking,
    overrides: Mapping[str, StoredOverride],
    ranking: Ranking,
    calibrated: Ranking,
    without_chair: Ranking,
) -> Rows:
    """Returns each paper's row: the very one that is stored, unless it changes."""
    first, last = (
        remarks.of_threshold(ranking, calibrated),
        remarks.of_overrides(ranking, without_chair),
    )
    applying = [{reason: own.tolist() for reason, own in group.items()} for group in (first, last)]
    rows = []
    for at, (row, is_accepted) in enumerate(
        zip(stored.rows, ranking.accepted.tolist(), strict=True)
    ):
        before, after = ([reason for reason, own in group.items() if own[at]] for group in applying)
        lasting = [
            reason for reason in row["reasons"] if reason not in first and reason not in last
        ]
        new: dict[str, Any] = {
            "decision": "accept" if is_accepted else "reject",
            "reasons": before + lasting + after,
        }
        if override := overrides.get(row["paper"]):
            new |= {"reasons": [], "override": override.note}
            new |= {"accept_probability": float(is_accepted), "change_probability": 0.0}
        elif new["decision"] != row["decision"]:
            new["change_probability"] = 1 - row["change_probability"]
        is_same = all(row[name] == value for name, value in new.items())
        rows.append(row if is_same else row | new | {"discuss": bool(new["reasons"])})
    return rows
