"""Runs the whole of peerage inside this process, for the duration of a `with` block."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa

from peerage import launcher, stores
from peerage.client import Client
from peerage.services.gateway.rest import app as rest
from peerage.shared.api.jobs import WORKERS
from peerage.shared.identity import keys
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.database import Database
from peerage.shared.storage.schema import conferences, metadata, organisations

ORGANISATION = "local"


@contextmanager
def start(
    data: Path | str | None = None,
    warm: Collection[str] = (),
    *,
    conference: str | None = None,
    in_threads: Collection[str] = (),
) -> Iterator[Client]:
    """Starts a private server on the store in `data` or a temporary one, and yields its client.

    If a `conference` is named, the client belongs to that conference's organisation. The services
    in `warm` start their worker process at once. Those `in_threads` have none, so their jobs start
    sooner but cannot be killed. That is for a one-shot command, so a temporary store then also
    reads a folder's files where they are, with no upload.
    """
    with ExitStack() as stack:
        folder = Path(data) if data else stack.enter_context(stores.temporary())
        how = {
            "warm": tuple(warm),
            "in_threads": tuple(in_threads),
            "link_token": secrets.token_hex() if in_threads and not data else "",
        }
        backend = Backend.connect(
            Config.embedded(folder, is_temporary=not data).model_copy(update=how)
        )
        if data:
            migrate(backend.database)
            stack.enter_context(stores.in_use(backend))
        else:
            with backend.database.write() as tx:
                metadata.create_all(tx, checkfirst=False)
        apps = [rest.create_app(backend), *launcher.create_apps(WORKERS, backend)]
        listener = stack.enter_context(launcher.listen(launcher.LOOPBACK, 0))
        stack.enter_context(launcher.serving(launcher.compose(apps, backend), listener))
        key = stack.enter_context(_temporary_key(backend.database, conference))
        # A proxy set in the environment must never see conference data on its way to loopback.
        # The server has no TLS, so the client need not load any certificates.
        client = Client(launcher.url_of(listener), key, trust_env=False, verify=False)
        client.session.link_token = backend.config.link_token
        yield stack.enter_context(client)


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
