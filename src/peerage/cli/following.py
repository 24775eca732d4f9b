"""Waiting for a job at the terminal."""

from collections.abc import Callable
from contextlib import suppress

from peerage.cli.terminal import progress_bar
from peerage.client import PeerageError, Pending
from peerage.client.pending import Result


def follow(title: str, start: Callable[[], Pending[Result]]) -> Result:
    """Starts a job, shows its progress, and returns its result. Ctrl-C cancels the job."""
    with progress_bar(title) as update:
        pending = start()
        try:
            return pending.wait(lambda job: update(job.progress, job.step))
        except KeyboardInterrupt:
            with suppress(PeerageError):
                pending.cancel()
            raise
