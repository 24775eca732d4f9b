"""Sorts an upload's files into standard files, platforms' exports and unrecognised files."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from peerage.services.ingest.platforms import recognition
from peerage.services.ingest.platforms.formats import ExportedFile, Format
from peerage.services.ingest.readers import guessing, settings_file
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.readers.rows import HOW_TO_MAP
from peerage.services.ingest.readers.zips import UploadedFile
from peerage.services.ingest.uploads import by_columns
from peerage.services.ingest.uploads.layout import (
    FileKind,
    Purpose,
    may_list_publications,
    purpose_of,
    starts_like_a_table,
)
from peerage.services.ingest.uploads.told import ToldFiles
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.errors import (
    BadInputError,
    Fault,
    Place,
    UntoldTable,
    ValidationReport,
    listed,
    shown,
)
from peerage.shared.notices import FileNotice
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import CONFLICTS, RecordKind

_ALSO_PLATFORMS_NAMES = (FileKind.TABLE, FileKind.MATRIX, FileKind.SUBMISSIONS)
_EXCLUSIONS = "conflicts", "declines", "apart"  # Every table of these kinds is read.
_IN_PARTS = "papers", "reviewers", "bids", "expertise", "reviews", "meta_reviews"
_MOST_HINTS = 50
_COPY = re.compile(r"\(\d+\)|copy|(?<![a-z])(v\d|bak|orig|prev|draft|test)", re.IGNORECASE)


@dataclass
class Upload:
    """An upload's files, by what they are. `standard` are those that docs/folder.md describes."""

    standard: list[tuple[Purpose, UploadedFile]] = field(default_factory=list)
    exports: list[tuple[Format, ExportedFile]] = field(default_factory=list)
    unread: list[ExportedFile] = field(default_factory=list)
    superseded: dict[str, str] = field(default_factory=dict)  # by unread file: the one that is read

    @property
    def unrecognised(self) -> list[str]:
        return [export.name for export in self.unread]

    @property
    def by_format(self) -> dict[str, list[str]]:
        """Returns the names of the files in each format."""
        names = defaultdict(list)
        for purpose, file in self.standard:
            names[purpose.label].append(file.name)
        for file_format, export in self.exports:
            names[file_format.name].append(export.name)
        return dict(names)

    def tables_of(self, *kinds: RecordKind) -> list[str]:
        """Returns the names of the standard tables that hold these kinds of record."""
        wanted = {(FileKind.TABLE, kind.name) for kind in kinds}
        return [file.name for purpose, file in self.standard if purpose[:2] in wanted]


def classify(uploaded: list[UploadedFile], batch: RecordBatch) -> Upload:
    """Works out what each file contains. The settings are read first, as they may tell that."""
    files, others, report = Upload(), [], batch.report
    for file in uploaded:
        if file.path.suffix.lower() == ".toml" and purpose_of(file.path):
            with reporting_unreadable(file.name, report):
                settings_file.read(file.content(), batch)
    told = ToldFiles(batch)
    for file in uploaded:
        with reporting_unreadable(file.name, report):
            if explained := told.find(file):
                files.standard.append(explained)
            else:
                others += _add(files, file, report)
    _add_by_columns(files, others, report)
    return files


def adopt_archives(files: Upload, members: IdResolver, report: ValidationReport) -> None:
    """Takes each unread list that is named after a member for that member's publications."""
    for export in list(files.unread):
        path = export.file.path
        if may_list_publications(path) and (members.knows(path.stem) or members.bearers(path.stem)):
            files.unread.remove(export)
            files.standard.append((Purpose(FileKind.ARCHIVE, path.stem), export.file))
            member = members.admit(path.stem) or path.stem
            report.note(FileNotice.ARCHIVES_TOLD_BY_NAME(file=export.name, person=member))


def report_unread(files: Upload, report: ValidationReport) -> list[UntoldTable]:
    """Reports the unread files, and returns the tables among them. Raises if none was read."""
    hints: list[Fault] = []
    for export in files.unread:
        if other := files.superseded.get(export.name):
            report.note(FileNotice.FILES_SUPERSEDED(file=export.name, other=other))
        elif len(hints) < _MOST_HINTS and _is_a_table_at_the_top(export):
            hints.append(_hint(export))
    if not (files.standard or files.exports or report.faults):
        present = listed(files.unrecognised) or "no files"
        raise BadInputError(
            "There is nothing to import. A conference folder has files such as papers.csv, pdfs/ "
            f"and archives/, or a platform's exports; this upload has {present}.",
            hints,
        )
    explained = {*files.superseded, *(hint.file for hint in hints)}
    others = (name for name in files.unrecognised if name not in explained)
    report.note(*(FileNotice.FILES_NOT_RECOGNISED(file=name) for name in others))
    report.note(*(FileNotice.FILES_NOT_READ(place=h.file, problem=h.message) for h in hints))
    return [hint.table for hint in hints if hint.table]


def _is_a_table_at_the_top(export: ExportedFile) -> bool:
    return len(export.file.path.parts) == 1 and any(len(row) > 1 for row in export.first_rows[:1])


def _hint(export: ExportedFile) -> Fault:
    columns = by_columns.likely_columns(export)
    table = guessing.untold(export.name, export.first_rows, columns)
    start = "has the columns" if table.has_header else "has no header above"
    name, mapping = "a standard name such as papers.csv", HOW_TO_MAP.format("COLUMN")
    advice = f"if a heading is not the standard one, {mapping}"
    if columns and (flags := guessing.flags_for(table, columns)):
        name, advice = f"the name {columns.kind}.csv", f"then use the `column` option: {flags}"
    message = f"{start} {listed(map(shown, table.rows[0]), 30)}. To have it read, give it {name}; "
    return Fault(file=export.name, message=message + advice, table=table, papers=[])


def _add(files: Upload, file: UploadedFile, report: ValidationReport) -> list[ExportedFile]:
    """Classifies one file, or returns it if neither its content nor its name is recognised.

    Content is tried before the name, as some platforms' exports have standard names.
    """
    purpose = purpose_of(file.path)
    at_top = len(file.path.parts) == 1
    is_standard = purpose is not None or starts_like_a_table(file.path)
    export = ExportedFile(file, report, has_standard_name=is_standard)
    may_be_export = purpose is None or (at_top and purpose.kind in _ALSO_PLATFORMS_NAMES)
    if may_be_export and (formats := recognition.formats_of(export)):
        files.exports += [(file_format, export) for file_format in formats]
    elif purpose:
        files.standard.append((purpose, file))
    else:
        return [export]
    return []


def _add_by_columns(files: Upload, others: list[ExportedFile], report: ValidationReport) -> None:
    """Classifies the remaining files by their columns."""
    by_name = dict(files.standard)
    for export in others:
        at_top = len(export.file.path.parts) == 1
        purpose = by_columns.purpose_of(export, needs_name=bool(files.exports)) if at_top else None
        if purpose is None and by_columns.is_named_for_conflicts(export.file.path):
            _add_conflicts(files, export, report)
        elif purpose and (purpose not in by_name or _adds_up(purpose, export)):
            files.standard.append((purpose, export.file))
            report.note(FileNotice.FILE_TOLD_BY_COLUMNS(file=export.name, purpose=purpose.label))
        else:
            files.unread.append(export)
            files.superseded |= {export.name: by_name[purpose].name} if purpose else {}


def _adds_up(purpose: Purpose, export: ExportedFile) -> bool:
    """Returns whether a second table of a kind adds rows to the first, like reviews-late.csv."""
    is_part = export.stem.startswith(purpose.name) and not _COPY.search(export.file.path.stem)
    is_always_read = purpose.name in _EXCLUSIONS or purpose.kind is FileKind.SAME
    return is_always_read or (purpose.name in _IN_PARTS and is_part)


def _add_conflicts(files: Upload, export: ExportedFile, report: ValidationReport) -> None:
    """Reads a file named for conflicts as conflicts, or reports a fault. It is never skipped."""
    if by_columns.is_doubtful(export.file.path):
        message = (
            "the file's name leaves it unclear whether its conflicts of interest still apply. "
            "Name it conflicts-2.csv if they do, and take it out of the folder if they do not"
        )
        report.fault(Place(export.name), None, message)
    else:  # The reader reports a file that is no table, or that lacks a column.
        files.standard.append((Purpose(FileKind.TABLE, CONFLICTS.name), export.file))
