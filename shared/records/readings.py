"""Starting the jobs that extract text from PDFs, and storing the extracted text."""

from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from peerage.shared.domain.scope import Scope
from peerage.shared.errors import counted
from peerage.shared.records import versions
from peerage.shared.records.corpus import EXTRACTOR_VERSION
from peerage.shared.records.kinds import ARCHIVES, PAPERS
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import ExtractionRequest
from peerage.shared.runtime.jobs.work import Wait
from peerage.shared.storage.database import Tx, Values, insert_new, rows_in
from peerage.shared.storage.schema import conferences, extractions, papers

_PDFS_PER_SHARD = 25


def reading_pdfs(digests: Iterable[str], until: float, submissions: Collection[str] = ()) -> Wait:
    """Returns a Wait for child jobs that read these PDFs, which takes progress up to `until`.

    The PDFs that are among `submissions` are also inspected for the checks.
    """
    ordered = sorted(digests)
    shards = []
    for start in range(0, len(ordered), _PDFS_PER_SHARD):
        pdfs = ordered[start : start + _PDFS_PER_SHARD]
        request = ExtractionRequest(pdfs=pdfs, inspect=[pdf for pdf in pdfs if pdf in submissions])
        shards.append(specs.EXTRACTION.job(request))
    return Wait(shards, f"Reading {counted(len(ordered), 'PDF')}", until)


def save(tx: Tx, scope: Scope, readings: Sequence[Values]) -> None:
    """Stores extracted texts. They replace an older extractor's, but never this version's."""
    ours = {"organisation_id": scope.organisation}
    earlier = (
        extractions.c.organisation_id == scope.organisation,
        extractions.c.version < EXTRACTOR_VERSION,
        extractions.c.pdf.in_([each["pdf"] for each in readings]),
    )
    if replaced := list(tx.scalars(sa.select(extractions.c.pdf).where(*earlier))):
        versions.lock_records(tx, scope)
        tx.execute(extractions.delete().where(*earlier))
        using = sa.select(*papers.c["conference_id", "pdf"]).join(conferences).filter_by(**ours)
        for conference in {row.conference_id for row in rows_in(tx, using, "pdf", replaced)}:
            versions.advance(tx, Scope(scope.organisation, conference), PAPERS.name)
        versions.advance(tx, scope, ARCHIVES.name)
    insert_new(
        tx, extractions, [{**each, **ours, "version": EXTRACTOR_VERSION} for each in readings]
    )
