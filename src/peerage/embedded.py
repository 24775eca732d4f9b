"""Runs the whole of peerage inside this process, for the duration of a `with` block."""

import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa

from peerage import launcher
from peerage.client import Client
from peerage.shared.identity import keys
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.database import Database
from peerage.shared.storage.schema import conferences, organisations

ORGANISATION = "local"


@contextmanager
def start(
    data: Path | str | None = None, warm: Collection[str] = (), *, conference: str | None = None
) -> Iterator[Client]:
    """Starts a private server on the store in `data` or a temporary one, and yields its client.

    The services named in `warm` prepare for their first job at once. If a `conference` is named,
    the client belongs to that conference's organisation.
    """
    with ExitStack() as stack:
        folder = data or stack.enter_context(tempfile.TemporaryDirectory(prefix="peerage-"))
        config = Config.embedded(Path(folder), is_temporary=not data)
        config = config.model_copy(update={"warm": tuple(warm)})
        backend = Backend.connect(config)
        migrate(backend.database)
        listener = stack.enter_context(launcher.listen(launcher.LOOPBACK, 0))
        server = launcher.server(launcher.compose(launcher.SERVICES, backend))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        key = stack.enter_context(_temporary_key(backend.database, conference))
        # A proxy set in the environment must never see conference data on its way to loopback.
        yield stack.enter_context(Client(launcher.url_of(listener), key, trust_env=False))


@contextmanager
def _temporary_key(database: Database, conference: str | None) -> Iterator[str]:
    """Yields an API key that is revoked when the block ends."""
    with database.write() as tx:
        owner = (
            sa.select(organisations.c.name).join(conferences).where(conferences.c.id == conference)
        )
        secret = keys.create(tx, tx.scalar(owner) or ORGANISATION)
    try:
        yield secret
    finally:
        with database.write() as tx:
            keys.revoke(tx, secret)
