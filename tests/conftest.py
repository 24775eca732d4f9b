import shutil
from contextlib import closing

import pytest

from peerage import embedded as private_server
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.storage.database import Database
from tests.support import folders, servers, stacks, stores

_SERVERS = {"postgres", "rabbitmq", "distributed"}
# They start first, so that the two workers end together, on short files.
_LONG_GROUPS = "servers", "browser", "compiled", "tests.change.histories.test_any_history"


def pytest_addoption(parser):
    parser.addoption(
        "--everywhere",
        action="store_true",
        help="Run every test that uses a server on both deployments, not only the marked ones.",
    )


def pytest_generate_tests(metafunc):
    if "deployment" in metafunc.fixturenames:
        is_marked = metafunc.definition.get_closest_marker("everywhere")
        on_both = is_marked or metafunc.config.getoption("everywhere")
        names = ["embedded", "distributed"] if on_both else ["embedded"]
        metafunc.parametrize("deployment", names, indirect=True, scope="module")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Puts each test in a group, which one worker runs whole, and moves long groups forward."""
    groups = {item: _group_of(item) for item in items}
    for item, group in groups.items():
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(group))
    yield  # Here pytest orders the tests by their fixtures' parameters.
    places = {group: place for place, group in enumerate(_LONG_GROUPS)}
    items.sort(key=lambda item: places.get(groups[item], len(places)))


def _group_of(item):
    """Groups the tests that share something slow to start: servers, a browser, or a module."""
    if marker := item.get_closest_marker("xdist_group"):
        return marker.args[0]
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    names = {*item.fixturenames, *(value for value in parameters if isinstance(value, str))}
    if names & _SERVERS:
        return "servers"
    return "browser" if "browser" in names else item.module.__name__


@pytest.fixture(scope="session", autouse=True)
def _nothing_in_the_users_folders(tmp_path_factory):
    """Keeps the embeddings of temporary stores, and the logs of letters, out of those."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("PEERAGE_FEATURE_CACHE", "none")
        yield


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


@pytest.fixture(scope="module")
def deployment(request):
    """The name of the deployment: "embedded", and for a test marked `everywhere` "distributed"."""
    return request.param


@pytest.fixture
def stack(request, deployment):
    return request.getfixturevalue(deployment)


@pytest.fixture
def warm_server(embedded, monkeypatch):
    """Gives a command in this process the running server, in place of a new temporary one."""
    start = private_server.start

    def start_or_reuse(data=None, warm=(), *, conference=None, in_threads=()):
        return start(data, warm, conference=conference) if data else embedded.client()

    monkeypatch.setattr(private_server, "start", start_or_reuse)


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
