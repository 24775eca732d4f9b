import shutil
from contextlib import closing

import pytest

from peerage.shared.storage.database import Database
from peerage.shared.storage.migrations import migrate
from tests.support import folders, servers, stacks, stores

_SERVERS = {"postgres", "rabbitmq", "distributed"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Gives one worker all the tests that need Postgres or RabbitMQ, so that those start once.

    Any other file goes to one worker whole, as its tests may share fixtures.
    """
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        names = {*item.fixturenames, *(value for value in parameters if isinstance(value, str))}
        needs_servers = names & {*_SERVERS, "with --server"}
        group = "servers" if needs_servers else item.module.__name__
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def rabbitmq():
    with servers.rabbitmq() as server:
        yield server


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    with stacks.embedded(tmp_path_factory.mktemp("embedded")) as stack:
        yield stack


@pytest.fixture(scope="session")
def distributed(tmp_path_factory, postgres, rabbitmq):
    with stacks.distributed(tmp_path_factory.mktemp("distributed"), postgres, rabbitmq) as stack:
        yield stack


@pytest.fixture(params=["embedded", "distributed"])
def stack(request):
    """Whatever uses this runs once on each deployment."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def client(stack):
    """Of an organisation that has nothing yet."""
    with stack.client() as client:
        yield client


@pytest.fixture
def http(client):
    return client.session.http


@pytest.fixture
def conference(client):
    return client.create_conference("Synthetic test conference").id


@pytest.fixture
def upload(client, conference):
    """Imports files, given by name, into `conference`."""

    def upload(files, into=conference, **options):
        return folders.imported(client, into, files, **options)

    return upload


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    """The file of a migrated database. Copying it is much quicker than migrating again."""
    path = tmp_path_factory.mktemp("template") / "peerage.db"
    with closing(Database(f"sqlite:///{path}")) as database:
        migrate(database)
    return path


@pytest.fixture(scope="session")
def postgres_template(postgres):
    """The name of a migrated database."""
    url = postgres.new_database()
    with closing(Database(url)) as database:
        migrate(database)
    return url.rpartition("/")[2]


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """Of an empty database, which is migrated if the test also uses `database`."""
    is_migrated = "database" in request.fixturenames
    template = request.getfixturevalue(f"{request.param}_template") if is_migrated else None
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database(template)
    if template:
        shutil.copy(template, tmp_path / "peerage.db")
    return f"sqlite:///{tmp_path / 'peerage.db'}"


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        yield database


@pytest.fixture
def store(tmp_path, sqlite_template):
    """A conference on SQLite, with no server."""
    path = shutil.copy(sqlite_template, tmp_path / "store.db")
    with closing(Database(f"sqlite:///{path}")) as database, database.write() as tx:
        yield stores.Store(tx)
