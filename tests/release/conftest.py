import json
import zipfile
from contextlib import closing
from dataclasses import dataclass

import psycopg
import pytest

from peerage.shared.storage import schema
from peerage.shared.storage.database import Database, now
from tests.release.freeze import DATA
from tests.support import stacks, web


@pytest.fixture(scope="module", params=sorted(DATA.iterdir()), ids=lambda folder: folder.name)
def release(request):
    """The folder of what one release offered and stored."""
    return request.param


@dataclass
class Store:
    stack: stacks.Stack
    settled: dict  # an organisation whose jobs had all ended
    busy: dict  # one with a queued job of every kind
    deliveries: list  # the requests that the webhooks get


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def store(request, release, tmp_path_factory):
    """Today's services, running on a store that the release made."""
    folder = tmp_path_factory.mktemp("released")
    unpacked = folder / "store" if request.param == "sqlite" else folder
    with zipfile.ZipFile(release / f"{request.param}.zip") as archive:
        archive.extractall(unpacked)
    if request.param == "sqlite":
        url, deployment = f"sqlite:///{unpacked / 'peerage.db'}", stacks.embedded(folder)
    else:
        postgres, rabbitmq = map(request.getfixturevalue, ("postgres", "rabbitmq"))
        url = postgres.new_database()
        with psycopg.connect(url) as connection:
            connection.execute((unpacked / "peerage.sql").read_text())
        deployment = stacks.distributed(folder, postgres, rabbitmq, database_url=url)
    contents = json.loads((unpacked / "contents.json").read_text())
    with web.site({"/hook": "thanks"}) as site:
        _bring_to_here_and_now(url, contents["busy"]["webhook"]["id"], f"{site.url}/hook")
        with deployment as stack:
            yield Store(stack, contents["settled"], contents["busy"], site.requests)


def _bring_to_here_and_now(url, webhook, hook_url):
    """Since the store was made, its invitations have expired and its webhook's server has gone."""
    with closing(Database(url)) as database, database.write() as tx:
        tx.execute(schema.invitations.update().values(expires_at=now(3600)))
        tx.execute(schema.webhooks.update().filter_by(id=webhook).values(url=hook_url))
