"""Streaming a request's body into blob storage."""

from collections.abc import Callable
from contextlib import ExitStack

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from peerage.shared.storage.blobs import Blobs

_BYTES_PER_WRITE = 2**22


async def receive(request: Request, blobs: Blobs, on_chunk: Callable[[bytes], object] = len) -> str:
    """Stores a request's body as a blob, and returns its digest.

    `on_chunk` is called with every chunk.
    """
    with ExitStack() as stack:
        blob = stack.enter_context(blobs.create())
        pending = bytearray()
        async for chunk in request.stream():
            on_chunk(chunk)
            pending += chunk
            if len(pending) >= _BYTES_PER_WRITE:
                await run_in_threadpool(blob.write, pending)
                pending.clear()
        blob.write(pending)
        await run_in_threadpool(stack.close)  # Storing it can take as long as receiving it.
    return blob.digest
