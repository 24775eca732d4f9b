"""Telling a waiting job's user how long embedding will take, and what would be quicker.

A job that waits for shards is not running, so it cannot report progress itself. Its step starts
with an estimate from timing a few documents, and each shard that ends updates the estimate from the
pace of the latest shards.
"""

import json
import os
import time
from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np
import sqlalchemy as sa

from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.features.packs import COUNTED
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.errors import counted
from peerage.shared.records import corpus
from peerage.shared.records.corpus import Sources
from peerage.shared.runtime.jobs import State, lifecycle
from peerage.shared.runtime.jobs.requests import FeaturesRequest
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx, now
from peerage.shared.storage.schema import job_waits, jobs

_FEWEST_WORTH_TIMING = 128
_TIMED_DOCUMENTS = 16
_TIMED_SHARDS = 100

_COUNT = jobs.c.request["count"].as_integer()
_LONG_SECONDS = 600


def first_step(
    tx: Tx, work: Work, planned: Sequence[FeaturesRequest], encoder: Encoder | None
) -> str:
    """Returns the step to show as these shards start, after timing a few of their documents."""
    shards = [shard for shard in planned if shard.extractor not in COUNTED and shard.count]
    if encoder is None or not shards:
        return "Counting words"
    counts = np.array([shard.count for shard in shards])
    total = int(counts.sum())
    if total < _FEWEST_WORTH_TIMING:
        return embedding_step(total, None, shards[0].encoder)
    rng = np.random.default_rng(0)
    sample = rng.choice(len(shards), _TIMED_DOCUMENTS, p=counts / total)
    seconds = np.mean([_seconds_for_one(tx, work, shards[at], encoder, rng) for at in sample])
    at_once = min(work.config.slots * work.config.threads, os.cpu_count() or 1)
    return embedding_step(total, float(seconds) * total / at_once, shards[0].encoder)


def _seconds_for_one(
    tx: Tx, work: Work, shard: FeaturesRequest, encoder: Encoder, rng: np.random.Generator
) -> float:
    sources, at = Sources(**json.loads(work.blobs.get(shard.documents))), rng.integers(shard.count)
    one = Sources(*(dict(list(owners.items())[at : at + 1]) for owners in sources))
    [document] = corpus.documents(tx, work.scope, one)
    started = time.perf_counter()
    encoder.embed([document.text])
    return time.perf_counter() - started


def joining_step(tx: Tx, preparations: Sequence[str]) -> str:
    """Returns the step for a job that waits on these preparations: theirs, with its time left."""
    query = sa.select(jobs.c.step).filter_by(state=State.WAITING).where(jobs.c.id.in_(preparations))
    return tx.scalar(query.where(jobs.c.step != "").limit(1)) or "Embedding documents"


def renew(tx: Tx, work: Work, settings: ScoringSettings) -> None:
    """Updates the time left of the jobs that wait for a shard, in the transaction that ends it."""
    lifecycle.under_way(tx, work.scope.conference)  # Its lock keeps other shards from ending.
    own = jobs.alias()
    parent = sa.select(jobs.c.id, jobs.c.claimed_at, jobs.c.step)
    planner = tx.execute(parent.where(own.c.id == work.id, jobs.c.id == own.c.parent_id)).first()
    if planner is None:
        return
    embeds = jobs.c.request["extractor"].as_string().not_in(COUNTED)
    shards = sa.and_(
        jobs.c.parent_id == planner.id, jobs.c.created_at >= planner.claimed_at, embeds
    )
    has_ended = (jobs.c.state == State.SUCCEEDED) | (jobs.c.id == work.id)
    is_running = jobs.c.state == State.RUNNING
    done = _COUNT * sa.case((has_ended, 1.0), (is_running, jobs.c.progress), else_=0.0)
    sums = sa.func.sum(_COUNT), sa.func.sum(done), sa.func.count().filter(has_ended)
    total, embedded, ended = tx.execute(sa.select(*sums).where(shards)).one()
    if not total:
        return
    if not ended:  # Only words have been counted, so the first estimate stands.
        step = planner.step
    elif embedded >= total:
        step = "Scoring"
    else:
        until = sa.func.coalesce(jobs.c.finished_at, now())
        query = sa.select(jobs.c.claimed_at, until, done).where(shards, has_ended | is_running)
        latest = tx.execute(query.order_by(jobs.c.claimed_at.desc()).limit(_TIMED_SHARDS)).all()
        seconds = busy_seconds((start, end) for start, end, _ in latest)
        pace = seconds / max(sum(count for _, _, count in latest), 1)
        step = embedding_step(total, pace * (total - embedded), settings)
    _update_waiting_jobs(tx, work.id, step)


def busy_seconds(spans: Iterable[tuple[datetime, datetime]]) -> float:
    """Returns the seconds that at least one span covers, so that an outage does not count."""
    seconds, counted_until = 0.0, None
    for start, end in sorted(spans):
        start = max(start, counted_until or start)
        seconds += max((end - start).total_seconds(), 0)
        counted_until = max(start, end)
    return seconds


def _update_waiting_jobs(tx: Tx, shard: str, step: str) -> None:
    """Sets the step of each started job that waits for the shard, directly or indirectly."""
    awaited: Sequence[str] = [shard]
    while awaited:
        waiters = sa.select(job_waits.c.job_id).where(job_waits.c.awaited_id.in_(awaited))
        started = jobs.update().where(jobs.c.id.in_(waiters), jobs.c.started_at.is_not(None))
        awaited = tx.scalars(started.values(step=step).returning(jobs.c.id)).all()


def embedding_step(documents: int, seconds_left: float | None, settings: ScoringSettings) -> str:
    """Returns a step that gives the time left, and then advice if that is long.

    The first sentence is the state of the work. The others are advice, which does not change.
    """
    step = f"Embedding {counted(documents, 'document')}"
    if seconds_left is None:
        return step
    step += f": {_roughly(seconds_left)} left"
    return f"{step}. {_advice(documents, settings)}" if seconds_left >= _LONG_SECONDS else step


def _advice(documents: int, settings: ScoringSettings) -> str:
    """Says how to finish sooner."""
    ways = "`scoring.model` to tfidf, which embeds nothing"
    if not settings.quick and documents > (most := settings.encoder_documents):
        ways = f"`scoring.quick` to true, which embeds {counted(most, 'document')}, or {ways}"
    return f"To finish sooner and rank less well, cancel this job and set {ways}."


def _roughly(seconds: float) -> str:
    """Returns a duration in words. It is coarse, as a log gets a new line whenever it changes."""
    if seconds < 60:
        return "less than a minute"
    unit = 1 if seconds < 900 else 5 if seconds < 3600 else 10
    hours, minutes = divmod(unit * round(seconds / 60 / unit), 60)
    parts = [
        counted(count, noun) for count, noun in ((hours, "hour"), (minutes, "minute")) if count
    ]
    return f"about {' '.join(parts)}"
