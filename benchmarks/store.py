"""An embedded store whose jobs run in this process, where they can be measured."""

from peerage import embedded
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import open_blobs
from peerage.shared.storage.database import Database


def fill(data, folder):
    with embedded.start(data) as client:
        conference = client.create_conference("Synthetic benchmark").id
        client.import_folder(conference, folder, prepare=False).wait()


def work(data, request):
    """A job on the store's first conference."""
    config = Config.embedded(data)
    database = Database(config.database_url)
    with database.read() as tx:
        row = tx.execute(schema.conferences.select().order_by(schema.conferences.c.id)).first()
    scope = Scope(row.organisation_id, row.id)
    blobs = open_blobs(config.blob_url, scope.organisation)
    return Work(new_id("job"), scope, request, config, database, blobs, lambda *_: None)


def run(handlers, kind, data, request):
    """Run a job and those that it waits for. Only their results are saved, as it has no row."""
    while isinstance(outcome := handlers[kind](work(data, request)), Wait):
        for order in outcome.shards:
            done = run(handlers, order.kind, data, order.request)
            with work(data, {}).database.write() as tx:
                done.save(tx)
    return outcome
