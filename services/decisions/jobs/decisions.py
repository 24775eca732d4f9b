"""The decisions job, and the job that sets or withdraws an override and decides again."""

import time
from collections.abc import Callable

import sqlalchemy as sa

from peerage.services.decisions.jobs import recording, reranking
from peerage.services.decisions.jobs.snapshot import DecisionsSnapshot, load_snapshot
from peerage.services.decisions.methods import procedure
from peerage.shared.api.decisions import StoredOverride
from peerage.shared.api.records import Override
from peerage.shared.api.settings import Settings
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.errors import BadInputError, Fault, listed, shown
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.records import queries, versions, writer
from peerage.shared.records.kinds import OVERRIDES
from peerage.shared.records.participants import participants_of
from peerage.shared.results import pools, run_settings, runs, tiers
from peerage.shared.results.decision_inputs import conflicted_reviews, load_overrides
from peerage.shared.results.runs import Basis, StoredDecisions
from peerage.shared.runtime.jobs import missed
from peerage.shared.runtime.jobs.requests import OverrideRequest, OverrideWithdrawal, changes_of
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage.database import Tx, now


def run_decisions(work: Work, request: DecisionSettings) -> Done:
    """Decides on every paper from its reviews, and stores the outcome as a run."""
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"decisions": request.chosen()})
        snapshot = load_snapshot(tx, work.scope, settings.decisions, load_overrides(tx, work.scope))
        basis, notices = _basis(tx, work), missed.notices(tx, work.id)
    return Done(_decide(work, snapshot, settings, basis, notices))


def run_override(work: Work, request: OverrideRequest) -> Done:
    """Sets or withdraws overrides, and decides again with the latest run's settings."""
    changes = changes_of(request)
    with work.database.read() as tx:
        for change in changes:
            if change.paper not in participants_of(tx, work.scope).papers:
                raise BadInputError(f"No paper {shown(change.paper)} takes part in the conference.")
        latest = runs.DECISIONS.latest(tx, work.scope.conference)
        own = latest.summary.settings.model_dump(mode="json") if latest else {}
        chosen = {"decisions": own}
        settings = queries.settings(tx, work.scope, chosen)
        basis, notices = _basis(tx, work, latest), missed.notices(tx, work.id)
        overrides = load_overrides(tx, work.scope)
        moment = tx.execute(sa.select(now())).scalar_one()
        for change in changes:
            earlier = overrides.pop(change.paper, None)
            if isinstance(change, OverrideWithdrawal):
                continue
            _require_known_tier(change, settings.decisions)
            overrides[change.paper] = StoredOverride(**change.model_dump(), created_at=moment)
            if earlier:
                notices.append(
                    DecisionNotice.OVERRIDE_REPLACED(
                        earlier.paper, author=earlier.author, decision=earlier.decision
                    )
                )
        stored = reranking.load(tx, work, latest) if latest else None
        quick = (
            reranking.rerank(work, stored, overrides, settings, basis, notices) if stored else None
        )
        if quick is None:
            snapshot = load_snapshot(tx, work.scope, settings.decisions, overrides)
    save_run = quick or _decide(work, snapshot, settings, basis, notices)

    def save(tx: Tx) -> None:
        if isinstance(request, OverrideWithdrawal):
            writer.delete(tx, work.scope, OVERRIDES, {"paper": request.paper})
        else:
            made = [overrides[change.paper].model_dump() for change in changes]
            writer.save_records(tx, work.scope, OVERRIDES, made)
        save_run(tx)

    return Done(save)


def _require_known_tier(request: Override, settings: DecisionSettings) -> None:
    known = tiers.names(settings.tiers)
    if request.tier and request.tier not in known:
        raise BadInputError(
            f"There is no tier {shown(request.tier)}; the tiers are {listed(known) or 'not set'}.",
            [Fault(field="tier", message="must be one of `decisions.tiers`, or poster")],
        )


def _basis(tx: Tx, work: Work, revised: StoredDecisions | None = None) -> Basis:
    """Returns what staleness is later judged by. An override keeps its `revised` run's settings."""
    configured = run_settings.configured(tx, work.scope, "decisions")
    return Basis(
        versions=versions.current(tx, work.scope),
        configured=revised.basis.configured if revised else configured,
        known=conflicted_reviews(tx, work.scope),
    )


def _decide(
    work: Work,
    snapshot: DecisionsSnapshot,
    all_settings: Settings,
    basis: Basis,
    notices: list[Notice],
) -> Callable[[Tx], None]:
    """Calibrates and ranks the papers, and returns the function that saves the run."""
    work.progress(0.2, "Calibrating")
    started = time.perf_counter()
    settings = all_settings.decisions
    papers, overrides = snapshot.papers, snapshot.overrides
    reviewed = snapshot.reviews.arrays.counts > 0
    rule, tracks = pools.rule_of(papers, reviewed, snapshot.rejected, overrides, settings)
    dequantize = bool(snapshot.form.step) if settings.dequantize is None else settings.dequantize
    reviews, metas = snapshot.reviews.arrays, snapshot.metas.arrays
    step = snapshot.step if dequantize else None
    rejected = pools.out_by_reviews(papers, snapshot.rejected, overrides)
    outcome = procedure.decide(reviews, metas, rule, step, settings, rejected, snapshot.alike)
    seconds = time.perf_counter() - started
    return recording.record(
        work, snapshot, all_settings, rule, tracks, outcome, seconds, basis, notices
    )
