"""The interface of a job handler: what it is given, and what it returns.

A handler reads and computes freely, but writes to the database only by returning `Done`. So every
write checks that this attempt still holds the job, and a handler can be killed or run twice at any
point.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from peerage.shared.api.jobs import Kind
from peerage.shared.domain.affinity import too_many_pairs
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs.specs import JobRequest, JobSpec, Request
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Database, Tx, Values


@dataclass(frozen=True)
class Work:
    """The job that a handler is to do, with the connections that it may use."""

    id: str
    scope: Scope
    request: Values
    config: Config
    database: Database
    blobs: Blobs
    progress: Callable[[float, str], None]


@dataclass(frozen=True)
class Done:
    """The outcome of a handler that has finished.

    `save` runs in the transaction that marks the job as succeeded.
    """

    save: Callable[[Tx], object]


@dataclass(frozen=True)
class Wait:
    """The outcome of a handler that needs other jobs first.

    The `shards` are run, and then the handler runs again from the start. Meanwhile the job's
    progress rises to `until`.
    """

    shards: Sequence[JobRequest]
    step: str
    until: float
    others: Sequence[str] = ()  # running jobs that already do some of what this job needs


Handler = Callable[[Work], Done | Wait]
Handlers = Mapping[Kind, Handler]


def handler(
    spec: JobSpec[Request], run: Callable[[Work, Request], Done | Wait]
) -> tuple[Kind, Handler]:
    """Returns the entry of a service's HANDLERS that calls `run` with the job's typed request."""

    def handle(work: Work) -> Done | Wait:
        if spec.holds_all_pairs:
            _require_modest_size(work)
        return run(work, spec.parse(work.request))

    return spec.kind, handle


def _require_modest_size(work: Work) -> None:
    with work.database.read() as tx:
        count = sa.select(sa.func.count()).where
        papers, reviewers = (
            tx.execute(count(table.c.conference_id == work.scope.conference)).scalar_one()
            for table in (schema.papers, schema.reviewers)
        )
    if excess := too_many_pairs(papers, reviewers, work.config.max_pairs):
        raise BadInputError(f"The conference has {excess}.")
