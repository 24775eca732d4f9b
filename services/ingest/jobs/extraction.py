"""The extraction job, which reads PDFs in shards, and each distinct file only once."""

from collections.abc import Iterable
from functools import cache

import sqlalchemy as sa

from peerage.services.ingest.pdfs.sandbox import Sandbox
from peerage.shared.domain.fields import storable
from peerage.shared.errors import counted
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import ExtractionRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import insert_new, rows_in

_PDFS_PER_SHARD = 25

_sandbox = cache(Sandbox)


def errors_by_pdf(work: Work, digests: Iterable[str]) -> dict[str, str | None]:
    """Returns those of the PDFs that the organisation has had read, each with its error or None."""
    query = sa.select(schema.extractions.c.pdf, schema.extractions.c.error)
    query = query.filter_by(organisation_id=work.scope.organisation)
    with work.database.read() as tx:
        return {row.pdf: row.error for row in rows_in(tx, query, "pdf", digests)}


def wait_for(digests: Iterable[str], until: float) -> Wait:
    """Has the calling job wait, up to the progress `until`, while child jobs read the PDFs."""
    ordered = sorted(digests)
    shards = [
        specs.EXTRACTION.job(ExtractionRequest(pdfs=ordered[start : start + _PDFS_PER_SHARD]))
        for start in range(0, len(ordered), _PDFS_PER_SHARD)
    ]
    return Wait(shards, f"Reading {counted(len(ordered), 'PDF')}", until)


def run_extraction(work: Work, request: ExtractionRequest) -> Done:
    sandbox = _sandbox(work.config.pdf_seconds, work.config.pdf_memory_bytes)
    digests = request.pdfs
    rows = []
    for done, digest in enumerate(digests):
        work.progress(done / len(digests), "Reading PDFs")
        with work.blobs.local(digest) as path:
            extracted = sandbox.extract(path)._asdict()
        texts = {name: storable(extracted[name]) for name in ("title", "abstract", "body")}
        rows.append({"organisation_id": work.scope.organisation, "pdf": digest} | extracted | texts)
    # The first reading stands: papers that were saved with it are already in caches and features.
    return Done(lambda tx: insert_new(tx, schema.extractions, rows))
