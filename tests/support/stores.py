"""A conference in a database, which imports files and takes edits with no server."""

from io import BytesIO
from pathlib import PurePosixPath

from peerage.services.ingest.readers.zips import UploadedFile
from peerage.services.ingest.uploads import classification, folder
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ValidationReport
from peerage.shared.identity import keys
from peerage.shared.records import queries, writer
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import given_values
from peerage.shared.records.participants import participants_of
from tests.support.folders import content
from tests.support.notices import messages


class Store:
    def __init__(self, tx):
        organisation = keys.organisation_named(tx, "test")
        self.tx = tx
        self.scope = Scope(organisation, writer.create_conference(tx, organisation, "Moss", {}))

    def upload(self, files, encoding=None, **options):
        """Imports tables, given by name, and returns the warnings."""
        members = [
            UploadedFile(PurePosixPath(name), lambda data=data: BytesIO(content(data)), encoding)
            for name, data in files.items()
        ]
        self.report = ValidationReport()
        batch = RecordBatch(self.tx, self.scope, self.report, is_import=True, **options)
        stored = participants_of(self.tx, self.scope).committee.values
        folder.read(classification.classify(members, batch), batch, stored, lambda _: None)
        writer.save(self.tx, batch)
        return messages(batch.report)

    def edit(self, kind, **values):
        record = given_values(kind.model.model_validate(values))
        return writer.save_records(self.tx, self.scope, kind, [record]).warnings

    def delete(self, kind, erase=False, **key):
        assert writer.delete(self.tx, self.scope, kind, key, erase=erase)

    def read(self, kind, field=None):
        """Returns one field of each record, by its key; or with no field, the keys."""
        rows = self.tx.execute(queries.pairs(self.scope, kind.table)).mappings()
        found = {" ".join(row[name] for name in kind.key): row for row in rows}
        return {key: row[field] for key, row in found.items()} if field else sorted(found)
