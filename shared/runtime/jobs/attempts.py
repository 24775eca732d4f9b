"""One attempt at a job: calling its handler, and committing what comes of it."""

import logging
from collections.abc import Callable

from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.errors import BadInputError, DeploymentError, NotCurrentError, NotFoundError
from peerage.shared.runtime import logs
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.lifecycle import Claim, LostClaimError
from peerage.shared.runtime.jobs.work import Done, Handlers, Wait, Work
from peerage.shared.storage.database import Database, Tx, is_disk_full

log = logging.getLogger(__name__)

_OUT_OF_MEMORY = "The worker ran out of memory. Give it more, or make the job smaller."
_DISK_FULL = "The server's disk is full; the job changed nothing. Make room, and start it again."


def attempt(
    handlers: Handlers,
    claim: Claim,
    config: Config,
    database: Database,
    progress: Callable[[float, str], None],
) -> str | None:
    """Runs a job. If it crashed, so that another attempt may help, returns the cause."""
    blobs = config.open_blobs(claim.scope.organisation)
    work = Work(claim.id, claim.scope, claim.job.request, config, database, blobs, progress)
    with logs.bound(job_id=claim.id):
        try:
            if problem := _run(handlers, claim, work):
                with database.write() as tx:
                    lifecycle.fail(tx, claim, problem)
        except LostClaimError:
            log.info("The job was cancelled or given to another worker; its result was dropped")
        except Exception as error:
            log.exception("Job %s crashed", claim.id)
            # An exception's text can name hosts and paths, which are not for the job's owner.
            reason = error.strerror if isinstance(error, OSError) else None
            return reason or f"{type(error).__name__} in the worker; its log has the details"
    return None


def _run(handlers: Handlers, claim: Claim, work: Work) -> Problem | None:
    """Calls the handler and commits its result, or returns a failure that would only recur."""
    try:
        outcome = handlers[claim.job.kind](work)
        with work.database.write() as tx:
            save_outcome(tx, claim, outcome)
    except BadInputError as error:
        return Problem.of(error)
    except NotCurrentError as error:
        return ProblemType.NOT_CURRENT(str(error))
    except (NotFoundError, DeploymentError) as error:
        return ProblemType.JOB_FAILED(str(error))
    except MemoryError:
        log.error("Job %s ran out of memory", claim.id)
        return ProblemType.JOB_FAILED(_OUT_OF_MEMORY)
    except Exception as error:
        if not is_disk_full(error):
            raise
        log.error("Job %s failed, as the disk is full", claim.id)
        return ProblemType.STORAGE_FULL(_DISK_FULL)
    return None


def save_outcome(tx: Tx, claim: Claim, outcome: Done | Wait) -> None:
    """Stores what a handler returned: the job then waits for others, or has succeeded."""
    if isinstance(outcome, Wait):
        lifecycle.wait(tx, claim, outcome.shards, outcome.step, outcome.until, outcome.others)
    else:
        outcome.save(tx)
        lifecycle.succeed(tx, claim)
