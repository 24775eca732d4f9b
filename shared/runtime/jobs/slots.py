"""Where a worker runs one job at a time: in a child process, or in a thread of its own process."""

import asyncio
import importlib
import signal
import sys
import threading
from asyncio.subprocess import PIPE, Process
from concurrent.futures import Future
from contextlib import suppress
from typing import Protocol

from peerage.shared import operating_system
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import child
from peerage.shared.runtime.jobs.attempts import attempt
from peerage.shared.runtime.jobs.child import ChildMessage
from peerage.shared.runtime.jobs.lifecycle import Claim, LostClaimError
from peerage.shared.storage.database import Database


class Slot(Protocol):
    message: ChildMessage  # the running job's latest progress

    async def start(self) -> object:
        """Gets ready for a first job, ahead of time."""

    async def run(self, claim: Claim) -> str | None:
        """Runs the job, and returns the cause if it crashed. Cancelling stops the job."""

    async def close(self) -> None: ...


class ThreadSlot:
    """Runs each job in a thread, which saves a small command the start of an interpreter.

    A thread cannot be killed. A cancelled job ends when it next reports progress, and can store
    nothing meanwhile. So this is only for a process that ends once its job is cancelled.
    """

    def __init__(self, handlers_module: str, config: Config, database: Database) -> None:
        self._handlers_module = handlers_module
        self._config = config
        self._database = database
        self.message = ChildMessage()

    async def start(self) -> None:
        """Does nothing. Importing the handlers early would only slow the other threads."""

    async def run(self, claim: Claim) -> str | None:
        self.message = ChildMessage()
        crash = Future[str | None]()
        is_abandoned = False

        def report(fraction: float, step: str) -> None:
            if is_abandoned:
                raise LostClaimError(claim.id)
            self.message = ChildMessage(progress=fraction, step=step)

        def work() -> None:
            try:
                handlers = importlib.import_module(self._handlers_module).HANDLERS
                crash.set_result(attempt(handlers, claim, self._config, self._database, report))
            except Exception as error:
                crash.set_exception(error)

        crash.set_running_or_notify_cancel()
        threading.Thread(target=work, daemon=True).start()
        try:
            return await asyncio.wrap_future(crash)
        finally:
            is_abandoned = True

    async def close(self) -> None:
        """Does nothing, as no thread is kept between jobs."""


class ProcessSlot:
    """Runs jobs in a child process, which starts with the first job and again after it dies."""

    def __init__(self, handlers_module: str, config: Config) -> None:
        self._handlers_module = handlers_module
        self._config = config
        self._process: Process | None = None
        self._ending: asyncio.Task[object] | None = None
        self.message = ChildMessage()

    async def run(self, claim: Claim) -> str | None:
        self.message = ChildMessage()
        try:
            return await self._run_in_child(claim)
        except asyncio.CancelledError:
            await self.close()
            raise

    async def close(self) -> None:
        """Kills the child, if there is one, and waits for it to end."""
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            self._ending = asyncio.create_task(process.communicate())
        if self._ending is not None:  # A wait that was cancelled is taken up by the next close.
            await asyncio.shield(self._ending)

    async def start(self) -> Process:
        """Starts the child unless it is running. An early start gets its imports done."""
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", child.__name__, self._handlers_module),
                stdin=PIPE,
                stdout=PIPE,
                start_new_session=True,  # Ctrl-C is for the parent, which requeues the job.
            )
            _send(self._process, self._config.model_dump_json().encode())
        return self._process

    async def _run_in_child(self, claim: Claim) -> str | None:
        """Sends a claim to the child and follows its messages. Returns the cause of a crash."""
        process = await self.start()
        _send(process, child.CLAIM.dump_json(claim))
        assert process.stdout
        async for line in process.stdout:
            message = ChildMessage.model_validate_json(line)
            if message.ended:
                return message.crash
            self.message = message
        return _describe_exit(await process.wait())


def _send(process: Process, line: bytes) -> None:
    assert process.stdin
    process.stdin.write(line + b"\n")


def _describe_exit(status: int) -> str:
    """Says in words why a child ended with this exit status."""
    if status >= 0:
        return f"the worker process exited with status {status}"
    cause = f"the worker process was ended by a signal ({signal.strsignal(-status)})"
    if operating_system.was_killed(status):
        return f"{cause}, often a sign of too little memory"
    return cause
