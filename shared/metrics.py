"""Prometheus metrics. They are read from the job rows, so every process reports the same."""

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from peerage.shared.database import Database
from peerage.shared.jobs.kinds import WORKERS, State
from peerage.shared.schema import jobs

MEDIA_TYPE = CONTENT_TYPE_LATEST


def render(database: Database) -> bytes:
    group = jobs.c.service, jobs.c.state
    with database.read() as tx:
        rows = tx.execute(sa.select(*group, sa.func.count()).group_by(*group))
        counts = {(service, state): count for service, state, count in rows}
    registry = CollectorRegistry()
    gauge = Gauge("peerage_jobs", "Jobs in each state", ["service", "state"], registry=registry)
    for service in WORKERS:
        for state in State:
            gauge.labels(service, state).set(counts.get((service, state), 0))
    return generate_latest(registry)
