from prometheus_client.parser import text_string_to_metric_families

from peerage.shared.api.jobs import Kind
from peerage.shared.runtime import metrics
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.specs import JobRequest


def test_the_metrics_count_jobs_and_time_those_that_succeeded(database, scope):
    with database.write() as tx:
        for kind in (Kind.IMPORT, Kind.DECISIONS):
            lifecycle.submit(tx, scope, JobRequest(kind, {}))
        lifecycle.succeed(tx, lifecycle.claim(tx, "ingest", 60))
    families = text_string_to_metric_families(metrics.render(database).decode())
    found = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert found["peerage_jobs", "ingest", "succeeded"] == 1
    assert found["peerage_jobs", "decisions", "queued"] == 1
    assert found["peerage_oldest_wait_seconds", "ingest"] == 0
    assert found["peerage_failed_attempts", "ingest"] == 0
    assert 0 <= found["peerage_job_duration_seconds", "import", "0.5"] < 60
