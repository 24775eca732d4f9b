"""Alembic migrations: the only way that tables are made or changed."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from peerage.shared.errors import DeploymentError
from peerage.shared.storage.database import Database, Tx, lock

_FOLDER = Path(__file__).parent


def migrate(database: Database) -> None:
    """Brings the schema up to date. It is safe to run twice, or in several processes at once."""
    with database.write() as tx:
        lock(tx, "migrations")
        if _is_behind(tx):
            command.upgrade(alembic_config(tx), "head")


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
    scripts = ScriptDirectory(_FOLDER)
    current = MigrationContext.configure(tx).get_current_revision()
    if current not in {None, *(script.revision for script in scripts.walk_revisions())}:
        raise DeploymentError(
            f"The database has schema {current}, which a newer peerage wrote: upgrade this one."
        )
    return current != scripts.get_current_head()
