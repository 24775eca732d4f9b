import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.problems import ProblemType
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import writer
from peerage.shared.records.screens import Screen
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.lifecycle import LostClaimError
from peerage.shared.runtime.jobs.specs import JobRequest
from peerage.shared.storage import schema

AT_ONCE = Config(database_url="", blob_url="", backoff_seconds=0)


@pytest.fixture
def do(database):
    def do(change, *arguments):
        with database.write() as tx:
            return change(tx, *arguments)

    return do


@pytest.fixture
def submit(do, scope):
    return lambda kind=Kind.IMPORT: do(lifecycle.submit, scope, JobRequest(kind, {}))


@pytest.fixture
def claim(do):
    return lambda service="ingest", lease=60: do(lifecycle.claim, service, lease)


@pytest.fixture
def sharded(do, submit, claim):
    """A job that waits on four shards, which take its progress up to 0.8."""
    job = submit()
    do(lifecycle.wait, claim(), [JobRequest(Kind.EXTRACTION, {})] * 4, "Reading", 0.8)
    return job


def test_racing_workers_claim_each_job_once(submit, claim):
    jobs = [submit(Kind.DECISIONS) for _ in range(20)]
    with ThreadPoolExecutor(6) as pool:
        claims = list(pool.map(lambda _: claim("decisions"), range(30)))
    assert sorted(claim.id for claim in claims if claim) == jobs


def test_a_worker_that_wakes_from_a_freeze_can_write_nothing(do, submit, claim, row):
    job, frozen = submit(), claim(lease=-1)
    assert do(lifecycle.expired, "ingest", []) == [frozen]
    do(lifecycle.retry, frozen, "its lease expired", AT_ONCE)
    successor = claim()
    for change, *arguments in [
        (lifecycle.succeed,),
        (lifecycle.fail, ProblemType.BAD_INPUT("no")),
        (lifecycle.renew, 60, 0.5, "Working"),
        (lifecycle.retry, "crash", AT_ONCE),
        (lifecycle.hand_back,),
        (lifecycle.wait, [], "Waiting", 1),
    ]:
        with pytest.raises(LostClaimError):
            do(change, frozen, *arguments)
    do(lifecycle.succeed, successor)
    assert (row(job).state, row(job).attempt) == ("succeeded", 2)


def test_a_renewed_lease_does_not_expire(do, submit, claim):
    submit()
    do(lifecycle.renew, claim(lease=-1), 60, 0.5, "Working")
    assert do(lifecycle.expired, "ingest", []) == []


def test_a_job_gets_three_attempts_in_all(do, submit, claim, row):
    job = submit()
    for _ in range(3):
        do(lifecycle.retry, claim(), "out of memory", AT_ONCE)
    assert claim() is None
    assert row(job).error["detail"] == "Attempt 3 of 3 failed: out of memory"


def test_a_retry_waits_for_its_backoff(do, submit, claim, row):
    job = submit()
    do(lifecycle.retry, claim(), "crash", AT_ONCE.model_copy(update={"backoff_seconds": 60}))
    assert row(job).state == "queued"
    assert claim() is None


def test_the_last_shard_to_finish_makes_its_job_claimable(do, sharded, claim):
    shards = [claim() for _ in range(4)]
    assert claim() is None
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda shard: do(lifecycle.succeed, shard), shards))
    assert claim().id == sharded


@pytest.mark.parametrize(("shards", "done"), [(4, 1.5), (40, 1)])
def test_a_waiting_jobs_progress_sums_that_of_its_shards(do, submit, claim, scope, shards, done):
    waiting = submit()
    do(lifecycle.wait, claim(), [JobRequest(Kind.EXTRACTION, {})] * shards, "Reading", 0.8)
    do(lifecycle.succeed, claim())
    do(lifecycle.renew, claim(), 60, 0.5, "Reading")
    do(lifecycle.submit_in_background, scope, JobRequest(Kind.PREPARATION, {}))
    do(lifecycle.renew, claim("scoring"), 60, 0.9, "No part of it")
    job = do(job_views.get, keys.Caller("", scope.organisation), waiting)
    assert (job.state, job.progress) == ("running", pytest.approx(0.8 * done / shards))


def test_a_shard_that_ends_during_a_poll_counts_as_done(do, sharded, claim, row):
    read_first = row(sharded)
    do(lifecycle.succeed, claim())
    assert do(job_views.view, read_first, Screen()).progress == pytest.approx(0.8 / 4)


def test_a_shards_failure_fails_its_job_and_stops_the_other_shards(do, sharded, claim, row):
    do(lifecycle.fail, claim(), ProblemType.BAD_INPUT("The file is wrong."))
    assert row(sharded).state == "failed"
    assert "The file is wrong." in row(sharded).error["detail"]
    assert claim() is None


def test_cancelling_a_job_cancels_its_shards(do, sharded, claim, row):
    running = claim()
    do(lifecycle.cancel, "c", sharded)
    assert row(running.id).state == "cancelled"
    assert claim() is None


def test_a_stage_waits_for_the_import_before_it(do, submit, claim):
    submit(Kind.IMPORT)
    stage = submit(Kind.DECISIONS)
    assert claim("decisions") is None
    do(lifecycle.succeed, claim())
    assert claim("decisions").id == stage


def test_a_failed_import_fails_the_stage_behind_it_but_not_its_correction(do, submit, claim, row):
    _, stage, correction = submit(), submit(Kind.DECISIONS), submit()
    do(lifecycle.fail, claim(), ProblemType.BAD_INPUT("no"))
    assert (row(stage).state, row(correction).state) == ("failed", "queued")


def test_a_job_that_has_ended_cannot_be_cancelled_and_has_one_event(do, submit, claim, row):
    job = submit()
    do(lifecycle.succeed, claim())
    do(lifecycle.cancel, "c", job)
    assert row(job).state == "succeeded"
    events = do(lambda tx: tx.scalars(sa.select(schema.outbox.c.type)).all())
    assert events == ["documents.ingested"]


def test_background_work_yields_until_a_job_waits_for_it(do, scope, submit, claim):
    for _ in range(2):
        do(lifecycle.submit_in_background, scope, JobRequest(Kind.PREPARATION, {}))
    [preparation] = do(lifecycle.unfinished, scope.conference, Kind.PREPARATION)
    scores, other = submit(Kind.SCORES), submit(Kind.EVALUATION)
    first = claim("scoring")
    do(lifecycle.wait, first, [], "Embedding", 0.8, [preparation])
    second = claim("scoring")
    do(lifecycle.fail, second, ProblemType.JOB_FAILED("no"))
    order = [first.id, second.id, claim("scoring").id, claim("scoring").id]
    assert order == [scores, preparation, scores, other]


def test_background_work_yields_again_once_nobody_waits_for_it(do, scope, submit, claim):
    do(lifecycle.submit_in_background, scope, JobRequest(Kind.PREPARATION, {}))
    [preparation] = do(lifecycle.unfinished, scope.conference, Kind.PREPARATION)
    scores, other = submit(Kind.SCORES), submit(Kind.EVALUATION)
    do(lifecycle.wait, claim("scoring"), [], "Embedding", 0.8, [preparation])
    do(lifecycle.cancel, scope.conference, scores)
    assert [claim("scoring").id, claim("scoring").id] == [other, preparation]


@pytest.mark.parametrize("has_failed", [False, True])
def test_background_work_follows_the_running_job_of_its_kind(do, scope, claim, has_failed):
    prepare = lifecycle.submit_in_background, scope, JobRequest(Kind.PREPARATION, {})
    do(*prepare)
    running = claim("scoring")
    for _ in range(2):
        do(*prepare)
    assert claim("scoring") is None
    if has_failed:
        do(lifecycle.fail, running, ProblemType.JOB_FAILED("no"))
    else:
        do(lifecycle.succeed, running)
    assert claim("scoring").job.kind == Kind.PREPARATION
    assert claim("scoring") is None


def test_background_work_yields_again_though_more_of_it_waits(do, scope, submit, claim, row):
    prepare = lifecycle.submit_in_background, scope, JobRequest(Kind.PREPARATION, {})
    do(*prepare)
    claim("scoring")
    do(*prepare)
    preparations = do(lifecycle.unfinished, scope.conference, Kind.PREPARATION)
    scores = submit(Kind.SCORES)
    do(lifecycle.wait, claim("scoring"), [], "Embedding", 0.8, preparations)
    assert [row(job).background for job in preparations] == [False, False]
    do(lifecycle.cancel, scope.conference, scores)
    assert [row(job).background for job in preparations] == [True, True]


def test_one_organisations_many_jobs_do_not_hold_up_anothers(do, submit, claim):
    many = [submit(Kind.DECISIONS) for _ in range(4)]
    assert claim("decisions").id == many[0]
    other = do(keys.organisation_named, "other")
    scope = Scope(other, do(writer.create_conference, other, "small", {}))
    small = do(lifecycle.submit, scope, JobRequest(Kind.DECISIONS, {}))
    assert [claim("decisions").id for _ in range(2)] == [small, many[1]]


@pytest.mark.parametrize("seed", range(3))
def test_a_line_of_imports_keeps_its_order_whichever_leave_it(do, submit, claim, seed):
    rng, line = random.Random(seed), []
    for _ in range(30):
        line.append(submit())
        if rng.random() < 0.4:
            do(lifecycle.cancel, "c", line.pop(rng.randrange(len(line))))
    assert len(do(lambda tx: tx.execute(schema.job_waits.select()).all())) == len(line) - 1
    for job in line:
        running = claim()
        assert (running.id, claim()) == (job, None)
        do(lifecycle.succeed, running)
