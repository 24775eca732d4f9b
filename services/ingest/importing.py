"""The import job."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import PurePosixPath

from peerage.services.ingest import extracting, folder, sorting
from peerage.services.ingest.bundle import Member, open_bundle
from peerage.services.ingest.folder import Folder
from peerage.services.ingest.layout import Part, Purpose, purpose_of
from peerage.services.ingest.sorting import Files
from peerage.shared import runs, schema
from peerage.shared.api.resources import Changes, Imported, ImportOptions
from peerage.shared.catalogue import conferences, conflicts, store, versions, views
from peerage.shared.catalogue.draft import Draft
from peerage.shared.catalogue.kinds import PAPERS, REVIEWERS
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.database import Tx, upsert
from peerage.shared.errors import MOST_FAULTS_LISTED, BadInputError, Fault, Findings
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Done, Wait, Work

_MOST_NAMESAKES = 20
_LARGEST_ARCHIVE_UPLOAD = 2**31


def run_import(work: Work) -> Done | Wait:
    """Check everything, have the new PDFs read, and only then write, in one transaction."""
    options, findings = ImportOptions.model_validate(work.request), Findings()
    limits = {"may_change_archives": not work.request.get("limited"), "replace": options.replace}
    owned = "paper" in work.request or "reviewer" in work.request
    with work.database.read() as tx:
        draft = Draft(tx, work.scope, findings, only=[work.request] if owned else None, **limits)
    with _open_upload(work, findings) as files:
        found = folder.read(files, draft, lambda part: work.progress(0.2 * part, "Reading files"))
        findings.raise_faults()
        extracted = extracting.known(work, found.pdfs)
        if unread := [digest for digest in found.pdfs if digest not in extracted]:
            for digest in unread:
                work.blobs.put(found.pdfs[digest][0].read())
            return extracting.wait_for(unread, until=0.85)
    _report_unreadable(files, found, extracted, findings)
    work.progress(0.9, "Saving")
    matrices = {name: matrix.save(work.blobs) for name, matrix in found.matrices.items()}

    def save(tx: Tx) -> None:
        with tx.begin_nested() if options.dry_run else nullcontext() as trial:
            changes = store.save(tx, draft)
            if matrices:
                changes["signals"] = _save_signals(tx, work, matrices)
            conferences.update(tx, work.scope, found.name, found.settings)
            if draft.entries[PAPERS] or draft.entries[REVIEWERS]:
                _warn_of_namesakes(tx, work, findings)
            if trial:
                trial.rollback()
        if options.prepare and not options.dry_run:
            conferences.prepare(tx, work.scope, changes)
        summary = Imported(
            changes=changes,
            warnings=findings.warnings,
            dry_run=options.dry_run,
            recognised=files.by_format,
            unrecognised=files.strangers[:MOST_FAULTS_LISTED],
        )
        runs.save(tx, work, Kind.IMPORT, summary, {})

    return Done(save)


@contextmanager
def _open_upload(work: Work, findings: Findings) -> Iterator[Files]:
    """A zip; or one file, if the request says whose it is or what it is called."""
    request = work.request
    with work.blobs.local(request["upload"]) as path:
        alone = Member(PurePosixPath(request.get("name", "the file")), lambda: path.open("rb"))
        if "paper" in request:
            yield Files([(Purpose(Part.PAPER_PDF, request["paper"]), alone)])
        elif "several" in request:
            with open_bundle(path, _LARGEST_ARCHIVE_UPLOAD, lambda _: None) as members:
                yield _for_archive(request["reviewer"], members)
        elif "reviewer" in request:
            yield _for_archive(request["reviewer"], [alone])
        elif "name" in request:
            yield sorting.sort([alone], findings)
        else:
            with open_bundle(path, work.config.max_unpacked_bytes, purpose_of) as members:
                yield sorting.sort(members, findings)


def _for_archive(reviewer: str, members: list[Member]) -> Files:
    def part(member: Member) -> Part:
        is_pdf = member.path.suffix.lower() == ".pdf" or b"%PDF" in member.read(1024)
        return Part.ARCHIVE_PDF if is_pdf else Part.ARCHIVE

    return Files([(Purpose(part(member), reviewer), member) for member in members])


def _warn_of_namesakes(tx: Tx, work: Work, findings: Findings) -> None:
    roll = roll_of(tx, work.scope)
    named = [member for member in roll.committee.values() if member.name]
    found = list(conflicts.namesakes(roll.papers.values(), named))
    for paper, reviewer in found[:_MOST_NAMESAKES]:
        findings.warn(
            f"Reviewer {reviewer.id} ({reviewer.name}) has the name of an author of paper "
            f"{paper.id}; if they are one person, add the author's address to their aliases"
        )
    if len(found) > _MOST_NAMESAKES:
        findings.warn(f"{len(found) - _MOST_NAMESAKES:,} more reviewers have an author's name")


def _report_unreadable(
    files: Files, found: Folder, extracted: dict[str, str | None], findings: Findings
) -> None:
    """A warning among good files. If there was nothing else, the import was for nothing."""
    faults = [
        Fault(file=member.name, message=error)
        for digest, members in found.pdfs.items()
        if (error := extracted[digest])
        for member in members
    ]
    if faults and len(faults) == len(files.ours) + len(files.exports):
        raise BadInputError("No PDF could be read; nothing was changed.", faults)
    for fault in faults:
        findings.warn(str(fault))


def _save_signals(tx: Tx, work: Work, matrices: dict[str, str]) -> Changes:
    before = views.signals(tx, work.scope)
    conference = {"conference_id": work.scope.conference}
    upsert(tx, schema.signals, [conference | {"name": n, "matrix": m} for n, m in matrices.items()])
    versions.advance(tx, work.scope, versions.SIGNALS)
    added = len(matrices.keys() - before.keys())
    unchanged = len(matrices.items() & before.items())
    return Changes(added=added, changed=len(matrices) - added - unchanged, unchanged=unchanged)
