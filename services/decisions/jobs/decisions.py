"""The decisions job, and the one that changes an override and decides again."""

import time
from collections.abc import Callable

import sqlalchemy as sa

from peerage.services.decisions.jobs import inputs, pools, recording
from peerage.services.decisions.jobs.inputs import Inputs
from peerage.services.decisions.methods import procedure
from peerage.shared.api.decisions import (
    StoredOverride,
)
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
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"decisions": request.chosen()})
        found = inputs.load(tx, work.scope, settings.decisions)
    return Done(_decide(work, found, settings))


def run_override(work: Work, request: Override | OverrideWithdrawal) -> Done:
    """Sets or withdraws an override, and decides again with the latest run's settings."""
    with work.database.read() as tx:
        latest = runs.latest(tx, work.scope.conference, Kind.DECISIONS)
        chosen = {"decisions": latest.summary["settings"]} if latest else {}
        settings = queries.settings(tx, work.scope, chosen)
        found = inputs.load(tx, work.scope, settings.decisions)
        moment = tx.execute(sa.select(now())).scalar_one()
    if request.paper not in {paper.id for paper in found.papers}:
        raise BadInputError(f"No paper {shown(request.paper)} takes part in the conference.")
    found.overrides.pop(request.paper, None)
    if isinstance(request, Override):
        found.overrides[request.paper] = StoredOverride(**request.model_dump(), created_at=moment)
    save_run = _decide(work, found, settings)

    def save(tx: Tx) -> None:
        if override := found.overrides.get(request.paper):
            writer.save_records(tx, work.scope, OVERRIDES, [override.model_dump()])
        else:
            writer.delete(tx, work.scope, OVERRIDES, {"paper": request.paper})
        save_run(tx)

    return Done(save)


def _decide(work: Work, found: Inputs, everything: Settings) -> Callable[[Tx], None]:
    work.progress(0.2, "Calibrating")
    settings, started = everything.decisions, time.perf_counter()
    rule, tracks = pools.rule_of(found, settings)
    dequantize = bool(found.form.step) if settings.dequantize is None else settings.dequantize
    reviews, metas = found.reviews.arrays, found.metas.arrays
    outcome = procedure.decide(reviews, metas, rule, found.step if dequantize else None, settings)
    seconds = time.perf_counter() - started
    return recording.record(work, found, everything, rule, tracks, outcome, seconds)
