"""The child process in which handlers run, so that computing never delays a heartbeat.

It stays alive from job to job, so its imports are paid for once. It reads lines of JSON from
standard input: the configuration, then one claim at a time. It writes `ChildMessage`s to standard
output.
"""

import gc
import importlib
import logging
import os
import queue
import sys
import threading

from pydantic import BaseModel, TypeAdapter

from peerage.shared import operating_system
from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.errors import BadInputError, DeploymentError, NotFoundError
from peerage.shared.runtime import logs
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.lifecycle import Claim, LostClaimError
from peerage.shared.runtime.jobs.work import Handlers, Wait, Work
from peerage.shared.storage.blobs import open_blobs
from peerage.shared.storage.database import Database

log = logging.getLogger("peerage.child")

CLAIM = TypeAdapter(Claim)


class ChildMessage(BaseModel):
    """What the child tells its worker: the job's progress, or that the job has ended."""

    progress: float = 0
    step: str = ""
    ended: bool = False
    crash: str | None = None


def main(handlers_module: str) -> None:
    """Runs the jobs that the parent sends, one after another, until the parent exits."""
    # At the default, garbage collection takes a third of the time of importing a large conference.
    gc.set_threshold(500_000, 20)
    operating_system.lower_priority()
    lines = _lines_until_parent_exits()
    to_parent = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)  # What a library prints must not be taken for a message.

    def send(message: ChildMessage) -> None:
        to_parent.write(message.model_dump_json() + "\n")

    config = Config.model_validate_json(lines.get())
    logs.configure()
    database = Database(config.database_url)
    handlers: Handlers = importlib.import_module(handlers_module).HANDLERS
    gc.freeze()  # Imported modules stay alive, so the garbage collector need not scan them.
    while True:
        claim = CLAIM.validate_json(lines.get())
        work = Work(
            id=claim.id,
            scope=claim.scope,
            request=claim.job.request,
            config=config,
            database=database,
            blobs=open_blobs(config.blob_url, claim.scope.organisation),
            progress=lambda fraction, step: send(ChildMessage(progress=fraction, step=step)),
        )
        with logs.bound(job_id=claim.id):
            send(ChildMessage(ended=True, crash=_attempt(handlers, claim, work)))
        operating_system.give_memory_back()


def _run(handlers: Handlers, claim: Claim, work: Work) -> None:
    """Calls the job's handler, and commits its result or the expected error that it raised."""
    try:
        outcome = handlers[claim.job.kind](work)
        with work.database.write() as tx:
            if isinstance(outcome, Wait):
                lifecycle.wait(
                    tx, claim, outcome.shards, outcome.step, outcome.until, outcome.others
                )
            else:
                outcome.save(tx)
                lifecycle.succeed(tx, claim)
    except BadInputError as error:
        _fail(work, claim, Problem.of(error))
    except (NotFoundError, DeploymentError) as error:
        _fail(work, claim, ProblemType.JOB_FAILED(str(error)))


def _fail(work: Work, claim: Claim, problem: Problem) -> None:
    with work.database.write() as tx:
        lifecycle.fail(tx, claim, problem)


def _attempt(handlers: Handlers, claim: Claim, work: Work) -> str | None:
    """Runs the job, and returns the cause if it crashed."""
    try:
        _run(handlers, claim, work)
    except LostClaimError as lost:
        log.info("Job %s was cancelled or given to another worker; its result was dropped", lost)
    except MemoryError:
        return "the worker ran out of memory"
    except Exception as error:
        log.exception("Job %s crashed", claim.id)
        # An exception's text can name hosts and paths, which are not for the job's owner.
        reason = error.strerror if isinstance(error, OSError) else None
        return reason or f"{type(error).__name__} in the worker; its log has the details"
    return None


def _lines_until_parent_exits() -> queue.SimpleQueue[bytes]:
    """Returns a queue of the lines on standard input. This process ends when its parent does."""
    operating_system.end_with_parent()  # Native code that holds the GIL can stall the thread below.
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        with os.fdopen(os.dup(0), "rb") as parent:
            for line in parent:
                lines.put(line)
        os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    return lines


if __name__ == "__main__":
    main(sys.argv[1])
