"""The decisions job, and the one that changes an override and decides again."""

import time
from collections.abc import Callable

import sqlalchemy as sa

from peerage.services.decisions.jobs import pools, recording
from peerage.services.decisions.jobs.snapshot import Snapshot, load_snapshot
from peerage.services.decisions.methods import procedure
from peerage.shared.api.decisions import StoredOverride
from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import Override
from peerage.shared.api.settings import DecisionSettings, Settings
from peerage.shared.errors import BadInputError, shown
from peerage.shared.records import queries, writer
from peerage.shared.records.kinds import OVERRIDES
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.requests import OverrideWithdrawal
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage.database import Tx, now


def run_decisions(work: Work, request: DecisionSettings) -> Done:
    """Decides on every paper from its reviews, and stores the outcome as a run."""
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"decisions": request.chosen()})
        snapshot = load_snapshot(tx, work.scope, settings.decisions)
    return Done(_decide(work, snapshot, settings))


def run_override(work: Work, request: Override | OverrideWithdrawal) -> Done:
    """Sets or withdraws an override, and decides again with the latest run's settings."""
    with work.database.read() as tx:
        latest = runs.latest(tx, work.scope.conference, Kind.DECISIONS)
        chosen = {"decisions": latest.summary["settings"]} if latest else {}
        settings = queries.settings(tx, work.scope, chosen)
        snapshot = load_snapshot(tx, work.scope, settings.decisions)
        moment = tx.execute(sa.select(now())).scalar_one()
    if request.paper not in {paper.id for paper in snapshot.papers}:
        raise BadInputError(f"No paper {shown(request.paper)} takes part in the conference.")
    snapshot.overrides.pop(request.paper, None)
    if isinstance(request, Override):
        snapshot.overrides[request.paper] = StoredOverride(
            **request.model_dump(), created_at=moment
        )
    save_run = _decide(work, snapshot, settings)

    def save(tx: Tx) -> None:
        if override := snapshot.overrides.get(request.paper):
            writer.save_records(tx, work.scope, OVERRIDES, [override.model_dump()])
        else:
            writer.delete(tx, work.scope, OVERRIDES, {"paper": request.paper})
        save_run(tx)

    return Done(save)


def _decide(work: Work, snapshot: Snapshot, all_settings: Settings) -> Callable[[Tx], None]:
    """Runs the procedure, and returns the function that saves its run."""
    work.progress(0.2, "Calibrating")
    started = time.perf_counter()
    settings = all_settings.decisions
    rule, tracks = pools.rule_of(snapshot, settings)
    dequantize = bool(snapshot.form.step) if settings.dequantize is None else settings.dequantize
    reviews, metas = snapshot.reviews.arrays, snapshot.metas.arrays
    outcome = procedure.decide(
        reviews, metas, rule, snapshot.step if dequantize else None, settings
    )
    seconds = time.perf_counter() - started
    return recording.record(work, snapshot, all_settings, rule, tracks, outcome, seconds)
