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


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'peerage.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        migrate(database)
        yield database


@pytest.fixture
def store(tmp_path):
    """A conference on SQLite, with no server."""
    with closing(Database(f"sqlite:///{tmp_path / 'store.db'}")) as database:
        migrate(database)
        with database.write() as tx:
            yield stores.Store(tx)
