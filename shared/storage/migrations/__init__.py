"""Alembic migrations: the only way that a lasting store's tables are made or changed.

Alembic is slow to import, so it is loaded only when there is something to migrate.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from peerage.shared.errors import DeploymentError
from peerage.shared.storage.database import Database, Tx, lock

if TYPE_CHECKING:
    from alembic.config import Config

_FOLDER = Path(__file__).parent
# A migration's file is named after its revision, and revisions are numbered in order.
REVISIONS = sorted(path.name[:4] for path in _FOLDER.glob("versions/[0-9]*.py"))


def upgrade(tx: Tx) -> None:
    """Brings the schema up to date. It is safe to run twice, or in several processes at once."""
    lock(tx, "migrations")
    if _is_behind(tx):
        from alembic import command

        command.upgrade(alembic_config(tx), "head")


def rebuild(tx: Tx, revision: str) -> None:
    """Makes the tables of an earlier or of this version's schema, in a database that has none."""
    from alembic import command

    _require_known(revision)
    command.stamp(alembic_config(tx), "base", purge=True)
    command.upgrade(alembic_config(tx), revision)


def current_revision(tx: Tx) -> str | None:
    if not sa.inspect(tx).has_table("alembic_version"):
        return None
    revision: str | None = tx.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision


def require_current(database: Database) -> None:
    """Raises DeploymentError unless the schema is the one that this version needs."""
    with database.read() as tx:
        if _is_behind(tx):
            raise DeploymentError("The database schema is out of date: run `peerage migrate`.")


def alembic_config(tx: Tx) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def _is_behind(tx: Tx) -> bool:
    """Says whether the schema needs migrating, and raises if a newer version wrote it."""
    current = current_revision(tx)
    _require_known(current)
    return current != REVISIONS[-1]


def _require_known(revision: str | None) -> None:
    if revision not in {None, *REVISIONS}:
        raise DeploymentError(
            f"The database has schema {revision}, which a newer peerage wrote: upgrade this one."
        )
