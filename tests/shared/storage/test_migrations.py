from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from peerage.shared.errors import DeploymentError
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.storage import schema
from peerage.shared.storage.database import Database
from peerage.shared.storage.migrations import REVISIONS, alembic_config, require_current
from tests.support.stacks import peerage


def test_the_migrations_build_the_schema_that_the_code_declares(database):
    with database.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx), schema.metadata) == []


def test_the_files_of_migrations_are_named_after_their_revisions(database):
    with database.read() as tx:
        scripts = ScriptDirectory.from_config(alembic_config(tx)).walk_revisions()
    assert [script.revision for script in scripts] == REVISIONS[::-1]


def test_a_service_refuses_a_database_that_was_never_migrated(database_url):
    with closing(Database(database_url)) as database:
        with pytest.raises(DeploymentError, match="peerage migrate"):
            require_current(database)
        migrate(database)
        require_current(database)


@pytest.mark.parametrize("action", [migrate, require_current])
def test_a_schema_from_a_newer_version_is_refused(database, action):
    with database.write() as tx:
        tx.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(DeploymentError, match="newer peerage"):
        action(database)


def test_several_processes_may_migrate_at_once(postgres):
    url = postgres.new_database()
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: peerage("migrate", database_url=url), range(2)))
    assert [result.returncode for result in results] == [0, 0]
