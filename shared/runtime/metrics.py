"""Prometheus metrics. They are read from the job rows, so every process reports the same."""

from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric

from peerage.shared.runtime.config import WORKERS
from peerage.shared.runtime.jobs.states import State
from peerage.shared.storage.database import Database, Tx, now
from peerage.shared.storage.schema import jobs

MEDIA_TYPE = CONTENT_TYPE_LATEST

_RECENT_SECONDS = 3600


def render(database: Database) -> bytes:
    """Returns all metrics in Prometheus's text format."""
    with database.read() as tx:
        return generate_latest(_Collector(tx))


class _Collector:
    """Reads the metrics from the job rows.

    All are gauges: deleting a conference deletes its jobs, so no count only grows.
    """

    def __init__(self, tx: Tx) -> None:
        self._tx = tx

    def collect(self) -> Iterator[Metric]:
        yield from self._queues()
        yield from self._recent()

    def _queues(self) -> Iterator[Metric]:
        """Yields how many jobs are in each state, and how long the oldest has been queued."""
        group = (jobs.c.service, jobs.c.state)
        moment = self._tx.execute(sa.select(now())).scalar_one()
        query = sa.select(*group, sa.func.count(), sa.func.min(jobs.c.due_at)).group_by(*group)
        by_state = {
            (service, state): (count, since)
            for service, state, count, since in self._tx.execute(query)
        }
        counts = GaugeMetricFamily(
            "peerage_jobs", "Jobs in each state", labels=["service", "state"]
        )
        waits = GaugeMetricFamily(
            "peerage_oldest_wait_seconds", "Of the queued jobs", labels=["service"]
        )
        for service in WORKERS:
            for state in State:
                count, since = by_state.get((service, state), (0, moment))
                counts.add_metric([service, state], count)
                if state == State.QUEUED:
                    waits.add_metric([service], max((moment - since).total_seconds(), 0))
        yield from (counts, waits)

    def _recent(self) -> Iterator[Metric]:
        """Yields the durations and the failed attempts of the last hour's jobs."""
        durations = GaugeMetricFamily(
            "peerage_job_duration_seconds",
            "From start to success, in the last hour",
            labels=["kind", "quantile"],
        )
        failures = GaugeMetricFamily(
            "peerage_failed_attempts", "Of jobs last claimed in the last hour", labels=["service"]
        )
        query = sa.select(
            jobs.c.service,
            jobs.c.kind,
            jobs.c.state,
            jobs.c.failures,
            jobs.c.started_at,
            jobs.c.finished_at,
        )
        rows = self._tx.execute(query.where(jobs.c.claimed_at > now(-_RECENT_SECONDS))).all()
        for service in WORKERS:
            failures.add_metric(
                [service], sum(row.failures for row in rows if row.service == service)
            )
        succeeded = [row for row in rows if row.state == State.SUCCEEDED]
        for kind in sorted({row.kind for row in succeeded}):
            seconds = sorted(
                (r.finished_at - r.started_at).total_seconds() for r in succeeded if r.kind == kind
            )
            for quantile in (0.5, 0.95, 1):
                durations.add_metric(
                    [kind, str(quantile)], seconds[round(quantile * (len(seconds) - 1))]
                )
        yield from (durations, failures)
