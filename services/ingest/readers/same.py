"""Reads same.csv: a chair's answers to the questions behind suspected conflicts."""

from pydantic import ValidationError

from peerage.services.ingest.readers import tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.headings import Columns
from peerage.shared.api.questions import OpenQuestion, Same
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.records.batch import RecordBatch

# A filled-in questions.csv has further columns, which are only for the chair to read.
COLUMNS = Columns(
    required=list(Same.model_fields),
    redundant="|".join(OpenQuestion.model_fields),
)


def read(content: FileContent, batch: RecordBatch) -> None:
    for table in tables.read(content, COLUMNS, batch.report):
        batch.answers = batch.answers or {}
        for place, row in table.records():
            filled = {name: unescape_formula(row[name]) for name in Same.model_fields if row[name]}
            try:
                batch.add_answer(place, Same.model_validate({"same": None} | filled))
            except ValidationError as invalid:
                batch.report.invalid(place, invalid)
