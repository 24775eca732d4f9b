"""The decisions job, and the one that changes an override and decides again."""

import time
from collections.abc import Callable

import sqlalchemy as sa

from peerage.services.decisions import inputs, pools, procedure, recording
from peerage.services.decisions.inputs import Inputs
from peerage.shared import runs, schema
from peerage.shared.api.decisions import (
    StoredOverride,
)
from peerage.shared.api.settings import Settings
from peerage.shared.catalogue import views
from peerage.shared.database import Tx, now, upsert
from peerage.shared.errors import BadInputError, shown
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Done, Work


def run_decisions(work: Work) -> Done:
    with work.database.read() as tx:
        settings = views.settings(tx, work.scope, {"decisions": work.request})
        found = inputs.load(tx, work.scope, settings.decisions)
    return Done(_decide(work, found, settings))


def run_override(work: Work) -> Done:
    """With the latest run's settings. A request with no decision takes the override back."""
    paper, identity = work.request["paper"], {"conference_id": work.scope.conference}
    with work.database.read() as tx:
        latest = runs.latest(tx, work.scope.conference, Kind.DECISIONS)
        chosen = {"decisions": latest.summary["settings"]} if latest else {}
        settings = views.settings(tx, work.scope, chosen)
        found = inputs.load(tx, work.scope, settings.decisions)
        row = {**work.request, "created_at": tx.scalar(sa.select(now()))}
    if paper not in {known.id for known in found.papers}:
        raise BadInputError(f"No paper {shown(paper)} takes part in the conference.")
    found.overrides.pop(paper, None)
    if "decision" in row:
        found.overrides[paper] = StoredOverride.model_validate(row)
    save_run = _decide(work, found, settings)

    def save(tx: Tx) -> None:
        tx.execute(schema.overrides.delete().filter_by(**identity, paper=paper))
        upsert(tx, schema.overrides, [row | identity] if "decision" in row else [])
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
