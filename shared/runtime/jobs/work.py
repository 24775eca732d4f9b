"""What a service's handler is given, and what it gives back.

A handler reads and computes freely, but writes to the database only by returning `Done`. So no
write can miss the fence, and a handler can be killed or run twice at any point.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from peerage.shared.api.jobs import Kind
from peerage.shared.domain.scope import Scope
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs.specs import JobRequest, JobSpec, Request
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

    They are run, and then the handler again from the top. They take its progress up to `until`.
    """

    orders: Sequence[JobRequest]
    step: str
    until: float
    others: Sequence[str] = ()  # jobs under way that are doing what this one needs


Handler = Callable[[Work], Done | Wait]
Handlers = Mapping[Kind, Handler]


def handler(
    spec: JobSpec[Request], run: Callable[[Work, Request], Done | Wait]
) -> tuple[Kind, Handler]:
    """Returns the entry of a service's HANDLERS that calls `run` with the job's typed request."""
    return spec.kind, lambda work: run(work, spec.parse(work.request))
