"""Collecting unused blobs: daily, and soon after something is erased."""

import asyncio
import logging
from typing import NoReturn

from peerage.shared.records import erasure
from peerage.shared.runtime.loops import forever
from peerage.shared.runtime.service import Backend

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 30


async def run(backend: Backend) -> NoReturn:
    def look() -> None:
        with backend.database.read() as tx:
            due = erasure.due(tx)
        for organisation in due:
            collect(backend, organisation)

    async def step() -> None:
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        await asyncio.to_thread(look)

    await forever(step)


def collect(backend: Backend, organisation: str) -> None:
    with backend.database.write() as tx:
        if count := erasure.collect(tx, organisation, backend.blobs(organisation)):
            log.info("Collected %d blobs of %s", count, organisation)
