"""The import job, and the shards that read its PDFs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import PurePosixPath

import sqlalchemy as sa

from peerage.services.ingest import folder
from peerage.services.ingest.bundle import Member, open_bundle
from peerage.services.ingest.folder import Files, Folder
from peerage.services.ingest.layout import Part, Role, role_of
from peerage.shared import runs, schema
from peerage.shared.api.resources import Changes, Saved
from peerage.shared.catalogue import conferences, store, views
from peerage.shared.catalogue.draft import Draft
from peerage.shared.database import Tx, upsert
from peerage.shared.errors import BadInputError, Fault, Findings, counted
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.jobs.work import Done, Wait, Work

PDFS_PER_SHARD = 25


def run_import(work: Work) -> Done | Wait:
    """Check everything, have the new PDFs read, and only then write, in one transaction."""
    findings = Findings()
    with work.database.read() as tx:
        draft = Draft(tx, work.scope, findings)
        extracted = _extracted(tx, work)
    with _open_upload(work, findings) as files:
        found = folder.read(files, draft, lambda part: work.progress(0.2 * part, "Reading files"))
        findings.raise_faults()
        if unread := [digest for digest in found.pdfs if digest not in extracted]:
            for digest in unread:
                work.blobs.put(found.pdfs[digest][0].read())
            return Wait(_shards(unread), f"Reading {counted(len(unread), 'PDF')}", until=0.85)
    _report_unreadable(files, found, extracted, findings)
    work.progress(0.9, "Saving")
    matrices = {name: matrix.save(work.blobs) for name, matrix in found.matrices.items()}

    def save(tx: Tx) -> None:
        changes = store.save(tx, draft)
        if matrices:
            changes["signals"] = _save_signals(tx, work, matrices)
        conferences.update(tx, work.scope, found.name, found.settings)
        if work.request.get("prepare", True):
            conferences.prepare(tx, work.scope, changes)
        runs.save(tx, work, Kind.IMPORT, Saved(changes=changes, warnings=findings.warnings), {})

    return Done(save)


def run_extraction(work: Work) -> Done:
    from peerage.services.ingest import pdf

    digests, rows = work.request["pdfs"], []
    for done, digest in enumerate(digests):
        work.progress(done / len(digests), "Reading PDFs")
        extraction = pdf.extract(work.blobs.get(digest))
        rows.append(
            {"organisation_id": work.scope.organisation, "pdf": digest} | asdict(extraction)
        )
    return Done(lambda tx: upsert(tx, schema.extractions, rows))


@contextmanager
def _open_upload(work: Work, findings: Findings) -> Iterator[Files]:
    """A zip; or one PDF, if the request says whose it is."""
    with work.blobs.local(work.request["upload"]) as path:
        alone = Member(PurePosixPath("the PDF"), lambda: path.open("rb"))
        if "paper" in work.request:
            yield [(Role(Part.PAPER_PDF, work.request["paper"]), alone)]
        elif "reviewer" in work.request:
            yield [(Role(Part.ARCHIVE_PDF, work.request["reviewer"]), alone)]
        else:
            with open_bundle(path, work.config.max_unpacked_bytes, role_of) as members:
                yield folder.recognised(members, findings)


def _extracted(tx: Tx, work: Work) -> dict[str, str | None]:
    """Each PDF that the organisation has had read, with what was wrong with it."""
    query = sa.select(schema.extractions.c.pdf, schema.extractions.c.error)
    rows = tx.execute(query.filter_by(organisation_id=work.scope.organisation))
    return {row.pdf: row.error for row in rows}


def _shards(digests: Collection[str]) -> list[Order]:
    ordered = sorted(digests)
    return [
        Order(Kind.EXTRACTION, {"pdfs": ordered[start : start + PDFS_PER_SHARD]})
        for start in range(0, len(ordered), PDFS_PER_SHARD)
    ]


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
    if len(faults) == len(files):
        raise BadInputError("No PDF could be read; nothing was changed.", faults)
    for fault in faults:
        findings.warn(str(fault))


def _save_signals(tx: Tx, work: Work, matrices: dict[str, str]) -> Changes:
    before = views.signals(tx, work.scope)
    conference = {"conference_id": work.scope.conference}
    upsert(tx, schema.signals, [conference | {"name": n, "matrix": m} for n, m in matrices.items()])
    added = len(matrices.keys() - before.keys())
    unchanged = len(matrices.items() & before.items())
    return Changes(added=added, changed=len(matrices) - added - unchanged, unchanged=unchanged)
