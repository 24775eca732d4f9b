"""Alembic migrations: the only way that tables are made or changed."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from peerage.shared.errors import DeploymentError
from peerage.shared.storage.database import Database, Tx, lock

_FOLDER = Path(__file__).parent


def upgrade(tx: Tx) -> None:
    """Brings the schema up to date. It is safe to run twice, or in several processes at once."""
    lock(tx, "migrations")
    if _is_behind(tx):
        command.upgrade(alembic_config(tx), "head")


def rebuild(tx: Tx, revision: str) -> None:
    """Makes the tables of an earlier or of this version's schema, in a database that has none."""
    _require_known(revision)
    command.stamp(alembic_config(tx), "base", purge=True)
    command.upgrade(alembic_config(tx), revision)


def current_revision(tx: Tx) -> str | None:
    return MigrationContext.configure(tx).get_current_revision()


def require_current(database: Database) -> None:
    """Raises DeploymentError unless the schema is the one that this version needs."""
    with database.read() as tx:
        if _is_behind(tx):
            raise DeploymentError("The database schema is out of date: run `peerage migrate`.")


def alembic_config(tx: Tx) -> Config:
    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def _is_behind(tx: Tx) -> bool:
    """Says whether the schema needs migrating, and raises if a newer version wrote it."""
    current = current_revision(tx)
    _require_known(current)
    return current != ScriptDirectory(_FOLDER).get_current_head()


def _require_known(revision: str | None) -> None:
    known = {script.revision for script in ScriptDirectory(_FOLDER).walk_revisions()}
    if revision not in {None, *known}:
        raise DeploymentError(
            f"The database has schema {revision}, which a newer peerage wrote: upgrade this one."
        )
