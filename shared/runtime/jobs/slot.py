"""A worker's handle on one child process."""

import asyncio
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from peerage.shared import operating_system
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import child
from peerage.shared.runtime.jobs.lifecycle import Claim


class Slot:
    """A child process that runs one job at a time.

    It starts with the first job, and again after it dies.
    """

    def __init__(self, handlers_module: str, config: Config) -> None:
        self._handlers_module = handlers_module
        self._config = config
        self._process: Process | None = None
        self.message = child.ChildMessage()

    async def run(self, claim: Claim) -> str | None:
        """Runs the job to its end, and returns the cause if it crashed. Cancelling kills it."""
        self.message = child.ChildMessage()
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
            await process.communicate()

    async def start(self) -> Process:
        """Starts the child unless it is running, so that it imports what it needs."""
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", child.__name__, self._handlers_module),
                stdin=PIPE,
                stdout=PIPE,
                start_new_session=True,  # Ctrl-C is for the parent, which hands the job back.
            )
            _send(self._process, self._config.model_dump_json().encode())
        return self._process

    async def _run_in_child(self, claim: Claim) -> str | None:
        """Sends a claim to the child and follows its messages. Returns the cause of a crash."""
        process = await self.start()
        _send(process, child.CLAIM.dump_json(claim))
        assert process.stdout
        async for line in process.stdout:
            message = child.ChildMessage.model_validate_json(line)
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
