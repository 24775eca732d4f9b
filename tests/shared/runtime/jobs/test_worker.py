"""A real worker process, on each deployment's database and bus."""

import os
import signal
import sys
from contextlib import ExitStack
from itertools import count

import psutil
import pytest

from peerage.shared.api.jobs import Kind
from peerage.shared.runtime.jobs import UNFINISHED, lifecycle
from peerage.shared.runtime.jobs.specs import JobRequest
from peerage.shared.storage import schema
from peerage.shared.storage.database import now
from tests.support.processes import Daemon, free_port, until
from tests.support.programs import CHECKOUT
from tests.support.stacks import environment

WORKER = """
import sys, uvicorn
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend, service_app
app = service_app("ingest", Backend.connect(Config()), "tests.shared.runtime.jobs.handlers")
uvicorn.run(app, port=int(sys.argv[1]))
"""


@pytest.fixture(scope="module")
def vhost(rabbitmq):
    return rabbitmq.new_vhost()


@pytest.fixture
def start_worker(request, database, database_url, tmp_path):
    amqp_url = request.getfixturevalue("vhost") if "postgres" in database_url[:8] else ""
    path = os.pathsep.join([str(CHECKOUT), *filter(None, [os.environ.get("PYTHONPATH")])])

    def start(lease_seconds=3, **settings):
        env = environment(
            database_url=database_url,
            amqp_url=amqp_url,
            blob_url=tmp_path,
            lease_seconds=lease_seconds,
            backoff_seconds=0.05,
            announce_seconds=1,
            **settings,
        ) | {"PYTHONPATH": path}
        port = free_port()
        command = [sys.executable, "-c", WORKER, port]
        return stack.enter_context(Daemon(command, port, tmp_path / "worker.log", env=env))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def submit(database, scope, row, tmp_path):
    numbers = count()

    class Job:
        def __init__(self, *script):
            self._trace = tmp_path / f"trace{next(numbers)}"
            order = JobRequest(Kind.IMPORT, {"trace": str(self._trace), "script": script})
            with database.write() as tx:
                self.id = lifecycle.submit(tx, scope, order)

        def pids(self):
            return [int(pid) for pid in self._trace.read_text().split()]

        def hanging(self):
            until(lambda: row(self.id).step == "Hanging")
            return self

        def ended(self):
            until(lambda: row(self.id).state not in UNFINISHED)
            return row(self.id)

    return Job


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_jobs_share_a_warm_child_and_bad_input_fails_at_once(start_worker, submit):
    early = submit()  # before any worker runs
    start_worker()
    refused, sharded = submit("refuse"), submit("shard")
    assert early.ended().state == "succeeded"
    assert refused.ended().error["detail"] == "The file is wrong."
    assert sharded.ended().state == "succeeded"  # with one slot, so it held none while it waited
    assert early.pids() == refused.pids() == sharded.pids()[:1]


def test_a_crash_is_retried_and_then_reported_without_its_text(start_worker, submit):
    start_worker()
    lucky, doomed = submit("die", "raise"), submit("raise", "raise", "raise")
    assert (lucky.ended().state, lucky.ended().attempt) == ("succeeded", 3)
    assert "KeyError" in doomed.ended().error["detail"]
    assert "confidential" not in str(doomed.ended().error)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_lack_of_memory_or_of_disk_is_told_and_not_retried(start_worker, submit, tmp_path):
    start_worker()
    hungry, large = submit("allocate").ended(), submit("fill the disk").ended()
    assert (hungry.state, hungry.attempt, large.state, large.attempt) == ("failed", 1) * 2
    assert "ran out of memory" in hungry.error["detail"]
    assert (large.error["status"], "disk is full" in large.error["detail"]) == (507, True)
    assert "the disk is full" in (tmp_path / "worker.log").read_text()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_jobs_in_threads_keep_the_protocol(start_worker, submit, database):
    worker = start_worker(in_threads='["ingest"]')
    lucky, sharded, cancelled = submit("raise"), submit("shard"), submit("hang")
    assert (lucky.ended().state, lucky.ended().attempt) == ("succeeded", 2)
    cancelled.hanging()
    with database.write() as tx:
        lifecycle.cancel(tx, "c", cancelled.id)
    assert submit("refuse").ended().error["detail"] == "The file is wrong."
    assert (sharded.ended().state, cancelled.ended().state) == ("succeeded", "cancelled")
    assert {*lucky.pids(), *sharded.pids()} == {worker.process.pid}


def test_cancelling_kills_the_child_and_frees_the_slot(start_worker, submit, database, row):
    start_worker()
    job = submit("hang").hanging()
    assert row(job.id).progress == 0.5
    with database.write() as tx:
        lifecycle.cancel(tx, "c", job.id)
    until(lambda: is_gone(job.pids()[0]))
    assert submit().ended().state == "succeeded"
    assert job.ended().state == "cancelled"


def test_a_killed_workers_child_dies_and_its_job_resumes_elsewhere(start_worker, submit, database):
    worker = start_worker(lease_seconds=0.5)  # It expires while the second worker starts.
    job = submit("hang").hanging()
    worker.kill()
    until(lambda: is_gone(job.pids()[0]))
    start_worker()
    assert (job.ended().state, job.ended().failures) == ("succeeded", 1)
    with database.read() as tx:
        assert [run.summary for run in tx.execute(schema.runs.select())] == [{"attempts": 2}]


def test_a_worker_that_is_told_to_stop_hands_its_job_back(start_worker, submit, row):
    worker = start_worker()
    job = submit("hang").hanging()
    worker.send(signal.SIGTERM)
    worker.process.wait(30)
    assert (row(job.id).state, row(job.id).failures) == ("queued", 0)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_job_whose_event_ended_with_the_last_process_starts_at_once(
    start_worker, submit, database
):
    job = submit()
    with database.write() as tx:
        tx.execute(schema.jobs.update().values(announcements=1, announce_at=now(3600)))
    start_worker()
    assert job.ended().state == "succeeded"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_job_past_its_deadline_fails_and_the_next_one_runs(start_worker, submit):
    start_worker(job_seconds=8)  # The second job's time includes the start of a new child.
    endless, quick = submit("hang"), submit()
    assert quick.ended().state == "succeeded"
    assert endless.ended().state == "failed"
    assert "PEERAGE_JOB_SECONDS" in endless.ended().error["detail"]
