"""The import job, which reads an upload into one batch, validates the batch and saves it."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath

from peerage.services.ingest.jobs import extraction
from peerage.services.ingest.jobs.import_notices import cautions, namesakes_of_authors
from peerage.services.ingest.readers.headings import key_of
from peerage.services.ingest.readers.zips import UploadedFile, open_zip
from peerage.services.ingest.uploads import classification, comma_lists, folder
from peerage.services.ingest.uploads.classification import Upload
from peerage.services.ingest.uploads.folder import Attachments
from peerage.services.ingest.uploads.layout import FileKind, Purpose, purpose_of
from peerage.shared.api import resources
from peerage.shared.api.resources import Imported
from peerage.shared.domain import duplicates
from peerage.shared.domain.people import Member
from peerage.shared.errors import (
    MOST_FAULTS_LISTED,
    BadInputError,
    Fault,
    Place,
    ValidationReport,
    shown,
)
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity import keys
from peerage.shared.notices import FileNotice
from peerage.shared.records import conflicts, corpus, screens, validation, versions, writer
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.differences import Difference
from peerage.shared.records.kinds import ARCHIVES, PAPERS, REVIEWERS
from peerage.shared.records.participants import participants_of
from peerage.shared.records.readings import reading_pdfs
from peerage.shared.results import runs
from peerage.shared.results.runs import Basis
from peerage.shared.runtime.jobs.requests import (
    ArchiveImport,
    FileImport,
    FolderImport,
    ImportRequest,
    OwnArchiveImport,
    PaperPdfImport,
)
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.database import Tx

_LARGEST_ARCHIVE_UPLOAD = 2**31
_MOST_DIFFERENCES = 200  # listed in the summary, per kind of record and kind of change


def run_import(work: Work, request: ImportRequest) -> Done | Wait:
    """Reads and validates the upload, waits for its new PDFs to be read, and then saves it."""
    report = ValidationReport()
    with work.database.read() as tx:
        batch = RecordBatch(
            tx,
            work.scope,
            report,
            only=_owner(request),
            is_import=True,
            is_own_archive=isinstance(request, OwnArchiveImport),
            replace=request.replace,
            sync=request.sync,
            most_pairs=work.config.max_pairs,
        )

    def stored_members() -> Iterable[Member]:
        with work.database.read() as tx:
            return participants_of(tx, work.scope).committee.values()

    with _open_upload(work, request, batch) as files:
        attachments = folder.read(
            files, batch, stored_members, lambda share: work.progress(0.2 * share, "Reading files")
        )
        with work.database.read() as tx:
            if tables := files.tables_of(PAPERS, REVIEWERS):
                comma_lists.split_at_commas(batch, participants_of(tx, work.scope), tables)
            _check_mappings(request, report)
            person = "" if batch.is_own_archive else keys.person_behind(tx, work.id)
            screens.withhold(tx, batch, screens.screen_of(tx, work.scope, person))
            validation.validate(tx, batch)
        if request.limited and (batch.entries[ARCHIVES] or batch.prospects.archives):
            raise BadInputError(
                "Archives belong to the whole organisation, so a key that is limited to one "
                "conference cannot change them; nothing was changed."
            )
        pdf_errors = extraction.errors_by_pdf(work, attachments.pdfs)
        if unread := [digest for digest in attachments.pdfs if digest not in pdf_errors]:
            for digest in unread:
                work.blobs.put(attachments.pdfs[digest][0].read())
            return reading_pdfs(unread, until=0.85, submissions=set(batch.pdfs.values()))
    _report_unreadable_pdfs(files, attachments, pdf_errors, batch)
    work.progress(0.9, "Saving")
    batch.signals = {
        name: matrix.digest() if request.dry_run else matrix.save(work.blobs)
        for name, matrix in attachments.matrices.items()
    }

    def save(tx: Tx) -> None:
        versions.lock_records(tx, work.scope)
        basis = Basis(versions=versions.current(tx, work.scope))
        found: list[Difference] = []
        batch.differences, batch.lists_additions = found, request.dry_run or request.sync
        savepoint = tx.begin_nested() if request.dry_run else nullcontext()
        with savepoint as trial:
            of_people = bool(batch.entries[REVIEWERS] or batch.entries[ARCHIVES])
            with screens.staying_screened(tx, work.scope, person, everywhere=of_people) as screen:
                screens.withhold(tx, batch, screen)
                prepare = request.prepare and not request.dry_run
                changes = writer.save(tx, batch, prepare=prepare, check=request.check)
            if batch.entries[PAPERS] or batch.entries[REVIEWERS]:
                _warn_of_namesakes(tx, work, report)
            papers = participants_of(tx, work.scope).papers if batch.pdfs else {}
            report.note(*corpus.hidden_text_notices(papers[p] for p in papers if p in batch.pdfs))
            if trial:  # A dry run writes too, so that it reports exactly the same changes.
                trial.rollback()
        by_format = files.by_format
        summary = Imported(
            changes=changes,
            dry_run=request.dry_run,
            recognised={name: own[:MOST_FAULTS_LISTED] for name, own in by_format.items()},
            file_counts={name: len(own) for name, own in by_format.items()},
            unrecognised=files.unrecognised[:MOST_FAULTS_LISTED],
            untold=attachments.untold,
            columns=dict(islice(report.columns.items(), MOST_FAULTS_LISTED)),
            differences=_first_of_each_kind(found),
        )
        blobs = {}
        if batch.lists_additions:
            blobs["import-changes.csv"] = work.blobs.put_chunks(
                csv_chunks(Difference._fields, found)
            )
        runs.IMPORT.save(tx, work, summary, [*report.notices, *cautions(found)], blobs, basis)

    return Done(save)


def _first_of_each_kind(found: list[Difference]) -> list[resources.Difference]:
    seen: Counter[tuple[str, str]] = Counter()
    first = []
    for each in found:
        seen[each.kind, each.change] += 1
        if seen[each.kind, each.change] <= _MOST_DIFFERENCES:
            first.append(resources.Difference.model_validate(each._asdict()))
    return first


def _owner(request: ImportRequest) -> list[dict[str, str]] | None:
    """Returns the paper or reviewer that an upload belongs to, so that only that id is loaded."""
    match request:
        case PaperPdfImport(paper=paper):
            return [{"paper": paper}]
        case ArchiveImport(reviewer=reviewer) | OwnArchiveImport(reviewer=reviewer):
            return [{"reviewer": reviewer}]
    return None


@contextmanager
def _open_upload(work: Work, request: ImportRequest, batch: RecordBatch) -> Iterator[Upload]:
    """Opens the upload, and yields its files sorted by what they contain."""
    with work.blobs.local(request.upload) as path:

        def single_file(name: str = "the file") -> UploadedFile:
            encoding, columns = request.encoding, request.mapping
            return UploadedFile(PurePosixPath(name), lambda: path.open("rb"), encoding, columns)

        match request:
            case PaperPdfImport(paper=paper):
                yield Upload([(Purpose(FileKind.PAPER_PDF, paper), single_file())])
            case ArchiveImport(reviewer=reviewer):
                yield _archive_files(reviewer, [single_file()])
            case OwnArchiveImport(reviewer=reviewer):
                with open_zip(
                    path, _LARGEST_ARCHIVE_UPLOAD, lambda _: None, request.encoding
                ) as uploaded:
                    yield _archive_files(reviewer, uploaded)
            case FileImport(name=name):
                yield classification.classify([single_file(name)], batch)
            case FolderImport():
                with open_zip(
                    path,
                    work.config.max_unpacked_bytes,
                    purpose_of,
                    request.encoding,
                    work.config.link_token,
                ) as uploaded:
                    mapped = [replace(file, columns=request.mapping) for file in uploaded]
                    yield classification.classify(mapped, batch)


def _archive_files(reviewer: str, uploaded: list[UploadedFile]) -> Upload:
    """Classifies each file as one of the reviewer's PDFs or as a list of their publications."""

    def kind_of(file: UploadedFile) -> FileKind:
        is_pdf = file.path.suffix.lower() == ".pdf" or b"%PDF" in file.read(1024)
        return FileKind.ARCHIVE_PDF if is_pdf else FileKind.ARCHIVE

    return Upload([(Purpose(kind_of(file), reviewer), file) for file in uploaded])


def _check_mappings(request: ImportRequest, report: ValidationReport) -> None:
    """Reports a `column` option that looks mistyped as a fault. Warns of other unused options."""
    taken = {(key_of(h), name) for own in report.columns.values() for h, name in own.items()}
    read = {key_of(name) for _, name in taken}
    for heading, name in request.mapping.items():
        if any((old, key_of(new)) == (key_of(heading), key_of(name)) for old, new in taken):
            continue
        unread = [old for old, new in taken if not new]
        if key_of(name) not in read and difflib.get_close_matches(key_of(heading), unread):
            message = f"no table has the heading {shown(heading)} and takes a column {shown(name)}"
            report.fault(Place(), "column", message)
        else:
            report.note(FileNotice.COLUMN_OPTION_UNUSED(heading=heading, column=name))


def _warn_of_namesakes(tx: Tx, work: Work, report: ValidationReport) -> None:
    participants = participants_of(tx, work.scope)
    report.note(*duplicates.suspected_duplicates(participants.committee.values()))
    if namesakes := list(namesakes_of_authors(participants)):
        members = {member for each in namesakes for member in each.people}
        suspected = conflicts.of_members(tx, work.scope, members).suspected
        report.note(
            *(each for each in namesakes if (*(each.papers or ()), *each.people) in suspected)
        )


def _report_unreadable_pdfs(
    files: Upload, attachments: Attachments, pdf_errors: dict[str, str | None], batch: RecordBatch
) -> None:
    """Warns of each unreadable PDF. Refuses the upload if it consists only of such PDFs."""
    faults = [
        Fault(
            file=file.name,
            message=error,
            papers=[p for p, own in batch.pdfs.items() if own == digest],
        )
        for digest, uploaded in attachments.pdfs.items()
        if (error := pdf_errors[digest])
        for file in uploaded
    ]
    if faults and len(faults) == len(files.standard) + len(files.exports):
        raise BadInputError("No PDF could be read; nothing was changed.", faults)
    for fault in faults:
        batch.report.note(
            FileNotice.FILES_NOT_READ(papers=fault.papers, place=fault.file, problem=fault.message)
        )
