"""Prometheus metrics. They are read from the job rows, so every process reports the same."""

from dataclasses import dataclass

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric

from peerage.shared.api.jobs import WORKERS
from peerage.shared.runtime.jobs import State
from peerage.shared.storage.database import Database, Tx, now
from peerage.shared.storage.schema import jobs

MEDIA_TYPE = CONTENT_TYPE_LATEST

_RECENT_SECONDS = 3600


def render(database: Database) -> bytes:
    """Returns all metrics in Prometheus's text format.

    All are gauges: deleting a conference deletes its jobs, so any count can fall.
    """
    with database.read() as tx:
        return generate_latest(_Collector([*_queues(tx), *_recent(tx)]))


@dataclass
class _Collector:
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


def _queues(tx: Tx) -> list[Metric]:
    """Returns how many jobs are in each state, and how long the oldest has been queued."""
    group = (jobs.c.service, jobs.c.state)
    moment = tx.execute(sa.select(now())).scalar_one()
    query = sa.select(*group, sa.func.count(), sa.func.min(jobs.c.due_at)).group_by(*group)
    rows = {(service, state): (n, since) for service, state, n, since in tx.execute(query)}
    counts = GaugeMetricFamily("peerage_jobs", "Jobs in each state", labels=["service", "state"])
    waits = GaugeMetricFamily(
        "peerage_oldest_wait_seconds", "Age of the oldest queued job", labels=["service"]
    )
    for service in WORKERS:
        for state in State:
            count, since = rows.get((service, state), (0, moment))
            counts.add_metric([service, state], count)
            if state == State.QUEUED:
                waits.add_metric([service], max((moment - since).total_seconds(), 0))
    return [counts, waits]


def _recent(tx: Tx) -> list[Metric]:
    """Returns the durations and the failed attempts of the last hour's jobs."""
    durations = GaugeMetricFamily(
        "peerage_job_duration_seconds",
        "Time from start to success, in the last hour",
        labels=["kind", "quantile"],
    )
    failures = GaugeMetricFamily(
        "peerage_failed_attempts", "Failed attempts of the last hour's jobs", labels=["service"]
    )
    columns = jobs.c["service", "kind", "state", "failures", "started_at", "finished_at"]
    rows = tx.execute(sa.select(*columns).where(jobs.c.claimed_at > now(-_RECENT_SECONDS))).all()
    for service in WORKERS:
        failures.add_metric([service], sum(row.failures for row in rows if row.service == service))
    succeeded = [row for row in rows if row.state == State.SUCCEEDED]
    for kind in sorted({row.kind for row in succeeded}):
        seconds = sorted(
            (r.finished_at - r.started_at).total_seconds() for r in succeeded if r.kind == kind
        )
        for quantile in (0.5, 0.95, 1):
            at = round(quantile * (len(seconds) - 1))
            durations.add_metric([kind, str(quantile)], seconds[at])
    return [durations, failures]
