"""What a service's handler is given, and what it gives back.

A handler reads and computes freely, but writes to the database only by returning `Done`. So no
write can miss the fence, and a handler can be killed or run twice at any point.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from peerage.shared.blobs import Blobs
from peerage.shared.config import Config
from peerage.shared.database import Database, Tx, Values
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope


@dataclass(frozen=True)
class Work:
    id: str
    scope: Scope
    request: Values
    config: Config
    database: Database
    blobs: Blobs
    progress: Callable[[float, str], None]


@dataclass(frozen=True)
class Done:
    """`save` runs in the transaction that marks the job as succeeded."""

    save: Callable[[Tx], object]


@dataclass(frozen=True)
class Wait:
    """Run these jobs, then the handler again from the top. They take progress up to `until`."""

    orders: Sequence[Order]
    step: str
    until: float
    others: Sequence[str] = ()  # jobs under way that are doing what this one needs


Handlers = Mapping[Kind, Callable[[Work], Done | Wait]]
