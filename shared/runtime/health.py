"""Health checks of the database and the blob storage. A frozen server never answers at all."""

import asyncio
import secrets
import time
from collections.abc import Callable

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from peerage.shared.errors import UnavailableError
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Database

_PATIENCE_SECONDS = 5


class Probe:
    """A health check of one server. Checks never overlap, so a frozen server blocks one thread."""

    def __init__(self, check: Callable[[], object]) -> None:
        self._check = check
        self._latest: asyncio.Task[bool] | None = None
        self._started = 0.0

    @classmethod
    def of_database(cls, database: Database) -> "Probe":
        return cls(lambda: database.read_once(lambda tx: tx.execute(sa.select(1))))

    @classmethod
    def of_blobs(cls, blobs: Blobs) -> "Probe":
        return cls(lambda: blobs.delete(blobs.put(secrets.token_bytes(4096))))

    @property
    def is_silent(self) -> bool:
        """Whether the current check has been waiting too long for its answer."""
        return bool(self._latest and not self._latest.done() and self._age > _PATIENCE_SECONDS)

    async def passes(self) -> bool:
        if self._latest is None or self._latest.done():
            self._started = time.monotonic()
            self._latest = asyncio.create_task(asyncio.to_thread(self._run))
        latest = self._latest
        await asyncio.wait([latest], timeout=max(_PATIENCE_SECONDS - self._age, 0.1))
        return latest.done() and latest.result()

    @property
    def _age(self) -> float:
        return time.monotonic() - self._started

    def _run(self) -> bool:
        try:
            self._check()
        except (SQLAlchemyError, OSError, UnavailableError):
            return False
        return True
