"""Deleting blobs that nothing refers to any more: daily, and soon after an erasure."""

import asyncio
import logging
from typing import NoReturn

from peerage.shared.records import erasure
from peerage.shared.runtime.loops import forever
from peerage.shared.runtime.service import Backend

log = logging.getLogger(__name__)

_POLL_SECONDS = 30


async def run(backend: Backend) -> NoReturn:
    """Collects the blobs of each organisation whose collection is due, until cancelled."""

    def collect_due() -> None:
        with backend.database.read() as tx:
            due = erasure.due(tx)
        for organisation in due:
            collect(backend, organisation)

    async def step() -> None:
        await asyncio.sleep(_POLL_SECONDS)
        await asyncio.to_thread(collect_due)

    await forever(step)


def collect(backend: Backend, organisation: str) -> None:
    """Deletes an organisation's unused blobs, and logs how many there were."""
    with backend.database.write() as tx:
        blobs, grace = backend.blobs(organisation), backend.config.blob_grace_seconds
        if count := erasure.collect(tx, organisation, blobs, grace):
            log.info("Collected %d blobs of %s", count, organisation)
