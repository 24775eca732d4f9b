"""Reads a conference folder into a batch. It reports every fault, and writes nothing."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from peerage.services.ingest.platforms import recognition
from peerage.services.ingest.platforms.translation import Translation
from peerage.services.ingest.readers import bibliographies, entries, matrices, notes
from peerage.services.ingest.readers.bundle import Member
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.uploads.classification import Files
from peerage.services.ingest.uploads.layout import Part, paper_number_in
from peerage.shared.api import settings
from peerage.shared.domain import affinity
from peerage.shared.domain.fields import Id
from peerage.shared.errors import Place, ValidationReport, explain, shown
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
from peerage.shared.storage.blobs import digest_of
from peerage.shared.storage.score_matrix import ScoreMatrix

_SUPPLEMENT = re.compile("supp|appendix|cover|response|letter", re.IGNORECASE)
_LONGEST_NAME = 250
_NO_PRIMARY = "platform_has_no_primary_subject"
_RESERVED_SIGNALS = (affinity.SUBJECTS, affinity.BIDS)


@dataclass
class Attachments:
    """What a folder holds besides records, which is stored as blobs once the batch is valid."""

    pdfs: dict[str, list[Member]] = field(default_factory=lambda: defaultdict(list))  # by digest
    matrices: dict[str, ScoreMatrix] = field(default_factory=dict)


def read(files: Files, batch: RecordBatch, progress: Callable[[float], None]) -> Attachments:
    """Adds the files' records to the batch. `progress` is told the share of files that is done."""
    return _FolderReader(files, batch, progress).read()


class _FolderReader:
    def __init__(self, files: Files, batch: RecordBatch, progress: Callable[[float], None]) -> None:
        self._files = files.standard
        self._exports = files.exports
        self._batch = batch
        self._report = batch.report
        self._attachments = Attachments()
        self._progress = progress
        self._done = 0

    def read(self) -> Attachments:
        """Reads settings, papers and reviewers first, as the other files depend on them."""
        for _, member in self._each(Part.SETTINGS):
            with reporting_unreadable(member.name, self._report):
                self._read_settings(member)
        self._read_papers()
        self._read_table(REVIEWERS)
        translation = recognition.translate(self._exports, self._batch)
        self._note_order_of_subjects(translation)
        translation.add_papers_and_reviewers()
        self._read_paper_pdfs()
        self._read_platform_pdfs()
        self._read_archives()
        for kind in (*PAIR_KINDS, APART, OVERRIDES):
            self._read_table(kind)
        translation.add_other_records()
        self._read_matrices()
        self._add_platform_scores(translation)
        return self._attachments

    def _note_order_of_subjects(self, translation: Translation) -> None:
        """Records whether the papers' subjects come from a platform that has no primary one."""
        papers = (*self._batch.entries[PAPERS].values(), *translation.papers.values())
        is_told = translation.has_no_primary or any(e.values.get("subjects") for e in papers)
        was = self._batch.chosen("matching").get(_NO_PRIMARY, False)
        if is_told and translation.has_no_primary != was:
            self._batch.settings.setdefault("matching", {})[_NO_PRIMARY] = not was

    def _add_platform_scores(self, translation: Translation) -> None:
        with self._batch.skipping_stale_rows():
            for name, collector in translation.scores.items():
                if name in self._attachments.matrices:
                    self._report.note(FileNotice.PLATFORM_SCORES_NOT_USED(source=name))
                elif (matrix := collector.matrix()) is not None:
                    self._attachments.matrices[name] = matrix

    def _read_paper_pdfs(self) -> None:
        papers = self._batch.papers
        for name, member in self._each(Part.PAPER_PDF):
            paper = name
            if papers.closed and not papers.knows(name):
                paper = paper_number_in(name) or name
            self._batch.attach_pdf(paper, self._register_pdf(member), Place(member.name))

    def _read_platform_pdfs(self) -> None:
        """Takes one PDF for each paper that has none yet, preferring one that is no supplement."""
        by_paper = defaultdict(list)
        for paper, member in self._each(Part.PLATFORM_PDF):
            by_paper[paper].append(member)
        with self._batch.skipping_stale_rows():
            for paper, members in by_paper.items():
                main, *others = sorted(members, key=_is_supplement)
                for other in others:
                    self._report.note(FileNotice.FILES_SUPERSEDED(file=other.name, other=main.name))
                if paper not in self._batch.pdfs:
                    self._batch.attach_pdf(paper, self._register_pdf(main), Place("PDFs"))

    def _each(self, part: Part, only: str | None = None) -> Iterator[tuple[str, Member]]:
        """Yields the name and the file of each such part, and reports the progress."""
        for purpose, member in self._files:
            if purpose.part is part and only in (None, purpose.name):
                yield purpose.name, member
                self._done += 1
                if self._done % max(1, len(self._files) // 50) == 0:
                    self._progress(self._done / len(self._files))

    def _read_settings(self, member: Member) -> None:
        place = Place(member.name)
        text = member.content().text(self._report)
        try:
            values = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
            if "name" in values:
                self._batch.name = TypeAdapter(Id).validate_python(values.pop("name"))
        except tomllib.TOMLDecodeError as error:
            self._report.fault(place, None, f"is not valid TOML: {error}")
        except ValidationError as invalid:
            self._report.fault(place, "name", explain(invalid.errors()[0]))
        except (RecursionError, ValueError):
            self._report.fault(place, None, "is nested too deeply, or has too long a number")
        else:
            checked = settings.checked(values, self._report, place)
            self._batch.settings = checked.chosen()
            self._batch.has_settings = True
            form = {"decisions": {"form": self._batch.chosen("decisions").get("form")}}
            self._batch.form = settings.checked(form, self._report, place).decisions.form

    def _read_papers(self) -> None:
        self._read_table(PAPERS)
        for _, member in self._each(Part.SUBMISSIONS):
            with reporting_unreadable(member.name, self._report):
                text = member.content().text(self._report)
                self._batch.begin_table(PAPERS)
                self._batch.add(PAPERS, notes.submissions(text, member.name, self._report))
        for paper, member in self._each(Part.SUBMISSION):
            with reporting_unreadable(member.name, self._report):
                text = member.content().text(self._report)
                self._batch.begin_table(PAPERS)
                self._batch.add(PAPERS, notes.submission(text, member.name, paper, self._report))

    def _read_table(self, kind: RecordKind) -> None:
        for _, member in self._each(Part.TABLE, only=kind.name):
            found = entries.tables_in(member.content(), kind, self._report, self._batch.form)
            if found:  # A file without even a header says nothing of what there is.
                self._batch.begin_table(kind)
            read = entries.from_tables(found, kind, self._report)
            if kind is BIDS:
                self._batch.add(CONFLICTS, [entry for entry in read if "reason" in entry.values])
                read = [entry for entry in read if "bid" in entry.values]
            self._batch.add(kind, read)

    def _read_archives(self) -> None:
        for name, member in self._each(Part.ARCHIVE):
            if reviewer := self._batch.reviewers.resolve(name, Place(member.name), None):
                self._batch.add(ARCHIVES, self._publications(member, reviewer))
        for name, member in self._each(Part.ARCHIVE_PDF):
            values = {"reviewer": name, "pdf": self._register_pdf(member)}
            self._batch.add(ARCHIVES, [Entry(Place(member.name), values)])

    def _publications(self, member: Member, reviewer: str) -> list[Entry]:
        """Returns what can be read of an archive. Its faults stop nothing that came with it."""
        own, found = ValidationReport(), []
        with reporting_unreadable(member.name, own):
            found = bibliographies.read(member.content(), reviewer, own)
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

    def _register_pdf(self, member: Member) -> str:
        """Keeps the PDF among the attachments, and returns its digest."""
        digest = digest_of(member.read())
        self._attachments.pdfs[digest].append(member)
        return digest

    def _read_matrices(self) -> None:
        first_files: dict[str, Member] = {}
        npz_first = sorted(self._each(Part.MATRIX), key=lambda pair: not _is_npz(pair[1]))
        for name, member in npz_first:
            if name in _RESERVED_SIGNALS:
                message = f"{name!r} is the name of a built-in source; rename the file"
                self._report.fault(Place(member.name), None, message)
            elif len(name) > _LONGEST_NAME:
                message = f"a signal's name has at most {_LONGEST_NAME} characters; rename the file"
                self._report.fault(Place(shown(member.name)), None, message)
            elif (first := first_files.setdefault(name, member)) is not member:
                self._report.note(FileNotice.FILES_SUPERSEDED(file=member.name, other=first.name))
            elif (matrix := self._read_matrix(member)) is not None:
                self._attachments.matrices[name] = matrix

    def _read_matrix(self, member: Member) -> ScoreMatrix | None:
        if not _is_npz(member):
            return matrices.from_table(member.content(), self._batch)
        with member.seekable() as file:
            return matrices.from_npz(file, member.name, self._batch)


def _is_npz(member: Member) -> bool:
    return member.path.suffix.lower() == ".npz"


def _is_supplement(member: Member) -> bool:
    return bool(_SUPPLEMENT.search(member.path.name))
