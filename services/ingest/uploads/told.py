"""Applies the `tables` setting: what the chair has said that some files and their columns are."""

import re
from dataclasses import replace
from itertools import filterfalse

from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.readers import guessing
from peerage.services.ingest.readers.headings import Columns, is_position, key_of
from peerage.services.ingest.readers.record_columns import SCORES, columns_of
from peerage.services.ingest.readers.zips import UploadedFile
from peerage.services.ingest.uploads import by_columns
from peerage.services.ingest.uploads.layout import TABLES, FileKind, Purpose
from peerage.shared.api.settings.inputs import TableLayout
from peerage.shared.errors import Place, listed, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.batch import RecordBatch


class ToldFiles:
    def __init__(self, batch: RecordBatch) -> None:
        self._batch = batch
        given = batch.chosen("tables").items()
        self._layouts = {name: TableLayout(**layout) for name, layout in given if layout}
        self._of_alike = {_lasting_name(name): layout for name, layout in self._layouts.items()}

    def find(self, file: UploadedFile) -> tuple[Purpose, UploadedFile] | None:
        """Returns a file's purpose, and the file with its columns named, if the chair told them."""
        if not self._layouts:
            return None
        report = self._batch.report
        layout = self._layouts.get(file.name) or self._of_alike.get(_lasting_name(file.name))
        export = ExportedFile(file, report, has_standard_name=False)
        if not (layout and _still_fits(export, layout)):
            return None
        purpose = Purpose.of_table(layout.table)
        self._check_columns(export, layout, self._columns_of(purpose))
        report.note(FileNotice.FILE_TOLD_BEFORE(file=file.name, purpose=purpose.label))
        return purpose, replace(file, columns={**layout.columns, **file.columns})

    def _columns_of(self, purpose: Purpose) -> Columns:
        is_matrix = purpose.kind is FileKind.MATRIX
        return SCORES if is_matrix else columns_of(TABLES[purpose.name], self._batch.form)

    def _check_columns(self, export: ExportedFile, layout: TableLayout, columns: Columns) -> None:
        known = [*columns.required, *columns.optional]
        for heading, name in layout.columns.items():
            if name and key_of(name) not in map(key_of, known):
                table = guessing.untold(export.name, export.first_rows, columns)
                message = (
                    f"the `tables` setting calls this column {shown(name)}, which a table of "
                    f"{layout.table} does not have; choose from {listed(known, 30)}"
                )
                self._batch.report.fault(Place(export.name), heading, message, table=table)


def _lasting_name(name: str) -> str:
    """Returns what stays of a file's name when it is downloaded or saved again."""
    return re.sub(r"\.\w+$|\bcopy\b|[\W\d_]", "", name.casefold()) or name


def _still_fits(export: ExportedFile, layout: TableLayout) -> bool:
    """Returns whether a file is laid out as when the chair explained it, and not another table."""
    if not export.first_rows:
        return False
    if layout.columns and all(map(is_position, layout.columns)):
        return len(export.first_rows[0]) == len(layout.columns)
    named = (heading for heading, column in layout.columns.items() if column)
    if not all(map(export.has_column, filterfalse(is_position, named))):
        return False
    has_new_headings = {*map(key_of, export.first_rows[0])} - {"", *map(key_of, layout.columns)}
    by_itself = by_columns.purpose_of(export, needs_name=False) if has_new_headings else None
    return by_itself in (None, Purpose.of_table(layout.table))
