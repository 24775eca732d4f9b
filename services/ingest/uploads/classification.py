"""Sorts an upload's files into standard files, platforms' exports and unrecognised files."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from peerage.services.ingest.platforms import recognition
from peerage.services.ingest.platforms.formats import ExportedFile, Format
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.readers.tables import HOW_TO_MAP
from peerage.services.ingest.readers.zips import UploadedFile
from peerage.services.ingest.uploads import by_columns
from peerage.services.ingest.uploads.layout import (
    FileKind,
    Purpose,
    purpose_of,
    starts_like_a_table,
)
from peerage.shared.errors import BadInputError, Fault, Place, ValidationReport, listed, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.kinds import CONFLICTS, RecordKind

_ALSO_PLATFORMS_NAMES = (FileKind.TABLE, FileKind.MATRIX, FileKind.SUBMISSIONS)
_EXCLUSIONS = "conflicts", "declines", "apart"  # Every table of these kinds is read.
_IN_PARTS = "papers", "reviewers", "bids", "expertise", "reviews", "meta_reviews"
_COPY = re.compile(r"\(\d+\)|copy|(?<![a-z])(v\d|bak|orig|prev|draft|test)", re.IGNORECASE)


@dataclass
class Upload:
    """An upload's files, by what they are. `standard` are those that docs/folder.md describes."""

    standard: list[tuple[Purpose, UploadedFile]] = field(default_factory=list)
    exports: list[tuple[Format, ExportedFile]] = field(default_factory=list)
    unrecognised: list[str] = field(default_factory=list)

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
        wanted = {Purpose(FileKind.TABLE, kind.name) for kind in kinds}
        return [file.name for purpose, file in self.standard if purpose in wanted]


def classify(uploaded: list[UploadedFile], report: ValidationReport) -> Upload:
    """Works out what each file contains. Raises BadInputError if none can be imported."""
    files, others = Upload(), []
    for file in uploaded:
        with reporting_unreadable(file.name, report):
            others += _add(files, file, report)
    hints = _add_by_columns(files, others, report)
    if not (files.standard or files.exports or report.faults):
        present = listed(files.unrecognised) or "no files"
        raise BadInputError(
            "There is nothing to import. A conference folder has files such as papers.csv, pdfs/ "
            f"and archives/, or a platform's exports; this upload has {present}.",
            hints,
        )
    report.note(*(FileNotice.FILES_NOT_RECOGNISED(file=name) for name in files.unrecognised))
    report.note(*(FileNotice.FILES_NOT_READ(place=h.file, problem=h.message) for h in hints))
    return files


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


def _add_by_columns(
    files: Upload, others: list[ExportedFile], report: ValidationReport
) -> list[Fault]:
    """Classifies the remaining files by their columns. Returns hints about those left unread."""
    by_name = dict(files.standard)
    hints = []
    for export in others:
        at_top = len(export.file.path.parts) == 1
        purpose = by_columns.purpose_of(export, needs_name=bool(files.exports)) if at_top else None
        if purpose is None and by_columns.is_named_for_conflicts(export.file.path):
            _add_conflicts(files, export, report)
            continue
        if purpose and (purpose not in by_name or _adds_up(purpose, export)):
            files.standard.append((purpose, export.file))
            report.note(FileNotice.FILE_TOLD_BY_COLUMNS(file=export.name, purpose=purpose.label))
            continue
        files.unrecognised.append(export.name)
        if purpose:
            report.note(FileNotice.FILES_SUPERSEDED(file=export.name, other=by_name[purpose].name))
        elif at_top and export.first_rows and len(export.first_rows[0]) > 1:
            message = (
                f"has the columns {listed(map(shown, export.first_rows[0]), 30)}. To have it read, "
                "give it a standard name such as papers.csv; if a heading is not the standard one, "
                + HOW_TO_MAP.format("COLUMN")
            )
            hints.append(Fault(file=export.name, message=message))
    return hints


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
