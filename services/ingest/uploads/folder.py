"""Reads a conference folder into a batch. It reports every fault, and writes nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from peerage.services.ingest.platforms import recognition
from peerage.services.ingest.platforms.translation import Translation
from peerage.services.ingest.readers import (
    bibliographies,
    entries,
    matrices,
    notes,
    registry,
    same,
    tables,
)
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.readers.record_columns import columns_of
from peerage.services.ingest.readers.zips import UploadedFile
from peerage.services.ingest.uploads import missing_ids
from peerage.services.ingest.uploads.classification import Upload, adopt_archives, report_unread
from peerage.services.ingest.uploads.committee import Committee
from peerage.services.ingest.uploads.layout import FileKind, paper_number_in
from peerage.services.ingest.uploads.prospects import Prospects
from peerage.shared.domain import affinity, answers
from peerage.shared.domain.people import Member
from peerage.shared.errors import Place, UntoldTable, ValidationReport, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import (
    APART,
    ARCHIVES,
    BIDS,
    CONFLICTS,
    OVERRIDES,
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    Entry,
    RecordKind,
)
from peerage.shared.records.pair_tables import PairEntries
from peerage.shared.storage.blobs import digest_of
from peerage.shared.storage.score_matrix import ScoreMatrix

_SUPPLEMENT = re.compile("supp|appendix|cover|response|letter", re.IGNORECASE)
_LONGEST_NAME = 250
_NO_PRIMARY = "platform_has_no_primary_subject"
_RESERVED_SIGNALS = (affinity.SUBJECTS, affinity.BIDS)


@dataclass
class Attachments:
    """What a folder has besides records. PDFs and matrices become blobs once the batch is valid."""

    pdfs: dict[str, list[UploadedFile]] = field(default_factory=dict)  # by digest
    matrices: dict[str, ScoreMatrix] = field(default_factory=dict)
    untold: list[UntoldTable] = field(default_factory=list)


def read(
    files: Upload,
    batch: RecordBatch,
    stored_members: Callable[[], Iterable[Member]],
    progress: Callable[[float], None],
) -> Attachments:
    """Adds the files' records to the batch. `progress` is given the fraction of files read."""
    return _FolderReader(files, batch, Committee(batch, stored_members), progress).read()


class _FolderReader:
    def __init__(
        self,
        files: Upload,
        batch: RecordBatch,
        committee: Committee,
        progress: Callable[[float], None],
    ) -> None:
        self._upload = files
        self._committee = committee
        self._prospects = Prospects(batch, committee.members)
        self._files = files.standard
        self._exports = files.exports
        self._batch = batch
        self._report = batch.report
        self._attachments = Attachments()
        self._progress = progress
        self._done = 0

    def read(self) -> Attachments:
        """Reads papers and reviewers first, as the other files depend on them."""
        self._read_papers()
        self._read_committee()
        translation = recognition.translate(self._exports, self._batch)
        self._note_order_of_subjects(translation)
        translation.add_papers_and_reviewers()
        self._committee.add_role_lists()
        self._batch.reviewers.bearers = self._committee.bearers_of
        for _, file in self._each(FileKind.PROSPECTS):
            self._prospects.read(tables.read(file.content(), columns_of(REVIEWERS), self._report))
        adopt_archives(self._upload, self._batch.reviewers, self._report)
        self._attachments.untold = report_unread(self._upload, self._report)
        self._read_paper_pdfs()
        self._read_platform_pdfs()
        self._read_archives(translation)
        for kind in (*PAIR_KINDS, APART, OVERRIDES):
            self._read_table(kind)
        translation.add_other_records()
        for _, file in self._each(FileKind.SAME):
            same.read(file.content(), self._batch)
        for _, file in self._each(FileKind.REGISTRY):
            with reporting_unreadable(file.name, self._report):
                self._read_registry(file)
        self._batch.reviewers.guest = self._prospects.named  # Uploaded scores may cover them.
        self._read_matrices()
        self._batch.reviewers.guest = lambda _: None
        self._add_platform_scores(translation)
        return self._attachments

    def _note_order_of_subjects(self, translation: Translation) -> None:
        """Records whether the papers come from a platform that has no primary subject."""
        papers = (*self._batch.entries[PAPERS].values(), *translation.papers.values())
        is_told = translation.has_no_primary or any(e.values.get("subjects") for e in papers)
        was = self._batch.chosen("matching").get(_NO_PRIMARY, False)
        if is_told and translation.has_no_primary != was:
            self._batch.settings.setdefault("matching", {})[_NO_PRIMARY] = not was

    def _add_platform_scores(self, translation: Translation) -> None:
        with self._batch.skipping_stale_rows():
            for name, builder in translation.scores.items():
                if name in self._attachments.matrices:
                    self._report.note(FileNotice.PLATFORM_SCORES_NOT_USED(source=name))
                elif (matrix := builder.matrix()) is not None:
                    self._attachments.matrices[name] = matrix

    def _read_paper_pdfs(self) -> None:
        papers = self._batch.papers
        for name, file in self._each(FileKind.PAPER_PDF):
            paper = name
            if papers.closed and not papers.knows(name):
                paper = paper_number_in(name) or name
            self._batch.attach_pdf(paper, self._register_pdf(file), Place(file.name))

    def _read_platform_pdfs(self) -> None:
        """Attaches a PDF to each paper that has none yet, preferring one that is no supplement."""
        by_paper = defaultdict(list)
        for paper, file in self._each(FileKind.PLATFORM_PDF):
            by_paper[paper].append(file)
        with self._batch.skipping_stale_rows():
            for paper, uploaded in by_paper.items():
                main, *others = sorted(uploaded, key=_is_supplement)
                for other in others:
                    self._report.note(FileNotice.FILES_SUPERSEDED(file=other.name, other=main.name))
                if paper not in self._batch.pdfs:
                    self._batch.attach_pdf(paper, self._register_pdf(main), Place("PDFs"))

    def _each(self, kind: FileKind, only: str | None = None) -> Iterator[tuple[str, UploadedFile]]:
        """Yields each file of a kind with its purpose's name, and reports progress."""
        for purpose, file in self._files:
            if purpose.kind is kind and only in (None, purpose.name):
                yield purpose.name, file
                self._done += 1
                if self._done % max(1, len(self._files) // 50) == 0:
                    self._progress(self._done / len(self._files))

    def _read_registry(self, file: UploadedFile) -> None:
        content = file.content()
        if digest_of(content.data) != self._batch.registry_digest:
            self._batch.registry = registry.read(content, self._report)

    def _read_papers(self) -> None:
        self._read_table(PAPERS)
        for _, file in self._each(FileKind.SUBMISSIONS):
            with reporting_unreadable(file.name, self._report):
                text = file.content().text(self._report)
                self._batch.begin_table(PAPERS)
                self._batch.add(PAPERS, notes.submissions(text, file.name, self._report))
        for paper, file in self._each(FileKind.SUBMISSION):
            with reporting_unreadable(file.name, self._report):
                text = file.content().text(self._report)
                self._batch.begin_table(PAPERS)
                self._batch.add(PAPERS, notes.submission(text, file.name, paper, self._report))

    def _read_committee(self) -> None:
        for purpose, file in self._files:
            if purpose[:2] == (FileKind.TABLE, REVIEWERS.name):
                found = tables.read(file.content(), columns_of(REVIEWERS), self._report)
                self._committee.read(found, purpose.role)
        self._committee.add_listed()

    def _read_table(self, kind: RecordKind) -> None:
        files = [file for _, file in self._each(FileKind.TABLE, only=kind.name)]
        for file in sorted(files, key=lambda file: answers.stage_of_file(file.name)):
            columns = columns_of(kind, self._batch.form)
            found = tables.read(file.content(), columns, self._report)
            if found:  # A file without a header must not count as an empty table.
                self._batch.begin_table(kind)
            if kind not in PAIR_KINDS:
                rows = [row for t in found for row in entries.rows_of(t, kind, self._report)]
                if kind is PAPERS:
                    missing_ids.of_papers(rows, self._report)
                self._batch.add(kind, entries.valid(rows, kind, self._report))
                continue
            read = PairEntries.joined([entries.pairs_from(t, kind, self._report) for t in found])
            read = self._prospects.take_conflicts(read) if kind is CONFLICTS else read
            is_conflict = read.others.where(lambda values: kind is BIDS and "reason" in values)
            if is_conflict.any():
                self._batch.add_pairs(CONFLICTS, read.take(is_conflict))
                read = read.take(~is_conflict)
            self._batch.add_pairs(kind, read)

    def _read_archives(self, translation: Translation) -> None:
        for name, file in self._each(FileKind.ARCHIVE):
            if prospect := self._prospects.named(name):
                found = (entry.values for entry in self._publications(file, prospect))
                self._batch.prospects.archives[prospect] += (
                    each
                    for each in found
                    if (each.get("title") or each.get("abstract")) and not each.get("excluded")
                )
            elif reviewer := self._batch.reviewers.resolve(name, Place(file.name), None):
                publications = self._publications(file, reviewer)
                translation.exclude_as_marked(publications)
                self._batch.add(ARCHIVES, publications)
        for name, file in self._each(FileKind.ARCHIVE_PDF):
            values = {"reviewer": name, "pdf": self._register_pdf(file)}
            if prospect := self._prospects.named(name):
                self._batch.prospects.archives[prospect].append(values)
            else:
                self._batch.add(ARCHIVES, [Entry(Place(file.name), values)])

    def _publications(self, file: UploadedFile, reviewer: str) -> list[Entry]:
        """Returns an archive's readable publications. Its faults stop only a one-file upload."""
        own, found = ValidationReport(), []
        with reporting_unreadable(file.name, own):
            found = bibliographies.read(file.content(), reviewer, own)
        is_alone = len(self._files) == 1 and not self._exports
        self._report.note(*own.notices)
        if is_alone:
            for fault in own.faults:
                self._report.fault(Place(fault.file, fault.row), fault.field, fault.message)
        elif own.faults:
            more = f" (and {own.fault_count - 1:,} more)" if own.fault_count > 1 else ""
            problem = f"{own.faults[0]}{more}"
            self._report.note(FileNotice.ARCHIVES_PARTLY_READ(problem=problem, read=len(found)))
        return found

    def _register_pdf(self, file: UploadedFile) -> str:
        """Keeps the PDF among the attachments, and returns its digest."""
        digest = digest_of(file.read())
        self._attachments.pdfs.setdefault(digest, []).append(file)
        return digest

    def _read_matrices(self) -> None:
        first_files: dict[str, UploadedFile] = {}
        npz_first = sorted(self._each(FileKind.MATRIX), key=lambda pair: not _is_npz(pair[1]))
        for name, file in npz_first:
            if name in _RESERVED_SIGNALS:
                message = f"{name!r} is reserved for a built-in score; rename the file"
                self._report.fault(Place(file.name), None, message)
            elif len(name) > _LONGEST_NAME:
                message = f"a signal's name has at most {_LONGEST_NAME} characters; rename the file"
                self._report.fault(Place(shown(file.name)), None, message)
            elif (first := first_files.setdefault(name, file)) is not file:
                self._report.note(FileNotice.FILES_SUPERSEDED(file=file.name, other=first.name))
            elif (matrix := self._read_matrix(file)) is not None:
                self._attachments.matrices[name] = matrix

    def _read_matrix(self, file: UploadedFile) -> ScoreMatrix | None:
        if not _is_npz(file):
            return matrices.from_table(file.content(), self._batch)
        with file.seekable() as stream:
            return matrices.from_npz(stream, file.name, self._batch, file.on_disk)


def _is_npz(file: UploadedFile) -> bool:
    return file.path.suffix.lower() == ".npz"


def _is_supplement(file: UploadedFile) -> bool:
    return bool(_SUPPLEMENT.search(file.path.name))
