"""Opening the client that a command works through, and following its jobs at the terminal."""

import logging
import os
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from peerage.cli.terminal import progress_bar
from peerage.client import BadInputError, Client, PeerageError, Pending
from peerage.client.pending import Result
from peerage.shared.errors import listed, shown


def connect(
    server: str | None,
    data: Path | None,
    conference: str | None,
    warm: Collection[str],
    in_threads: Collection[str] = (),
) -> AbstractContextManager[Client]:
    """Opens a client of the --server, or else of an embedded server."""
    if server is None:
        from peerage import embedded

        return embedded.start(data, warm, conference=conference, in_threads=in_threads)
    if not (key := os.environ.get("PEERAGE_API_KEY", "").strip()):
        raise BadInputError("--server needs an API key in PEERAGE_API_KEY.")
    return Client(server, key)


def require_conference(client: Client, chosen: str) -> str:
    known = {each.id: each.name for each in client.conferences()}
    if chosen not in known:
        others = listed(f"{each} ({name})" for each, name in known.items()) or "none"
        raise BadInputError(
            f"--conference: there is no conference {shown(chosen)}. Stored conferences: {others}."
        )
    return chosen


def follow(title: str, start: Callable[[], Pending[Result]]) -> Result:
    """Starts a job, shows its progress, and returns its result. Ctrl-C cancels the job."""
    with progress_bar(title) as update:
        pending = start()
        try:
            return pending.wait(lambda job: update(job.progress, job.step))
        except KeyboardInterrupt:
            logging.disable()  # A job in a thread would report the end of its store as a crash.
            with suppress(PeerageError):
                pending.cancel()
            raise
