"""Helpers for a service's background loops."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Concatenate, NoReturn, ParamSpec, TypeVar

from sqlalchemy.exc import OperationalError

from peerage.shared.errors import UnavailableError
from peerage.shared.storage.database import Database, Tx

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")


async def forever(step: Callable[[], Awaitable[None]]) -> NoReturn:
    """Repeats `step` for ever, logging errors, as the database and the broker may come back."""
    while True:
        try:
            await step()
            continue
        except (UnavailableError, OperationalError) as error:
            log.warning("Trying again: %s", str(error).partition("\n")[0])
        except Exception:
            log.exception("Trying again after an unexpected error")
        await asyncio.sleep(1)


async def transact(
    database: Database, change: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Runs `change` in a write transaction of its own, off the event loop."""

    def run() -> T:
        with database.write() as tx:
            return change(tx, *args, **kwargs)

    return await asyncio.to_thread(run)
