import pytest

from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.storage import schema
from peerage.shared.storage.database import now


@pytest.fixture
def scope(database):
    with database.write() as tx:
        organisation = keys.find(tx, keys.create(tx, "test")).organisation
        values = {"organisation_id": organisation, "name": "c", "settings": {}}
        tx.execute(schema.conferences.insert().values(id="c", created_at=now(), **values))
    return Scope(organisation, "c")


@pytest.fixture
def row(database):
    def row(job):
        with database.read() as tx:
            return tx.execute(schema.jobs.select().filter_by(id=job)).one()

    return row
