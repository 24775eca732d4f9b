"""Having PDFs read: in shards, and once for each distinct file."""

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
from peerage.shared.storage.database import among, insert_new

_PDFS_PER_SHARD = 25

_sandbox = cache(Sandbox)


def known(work: Work, digests: Iterable[str]) -> dict[str, str | None]:
    """Those of the PDFs that the organisation has had read, with what was wrong with each."""
    query = sa.select(schema.extractions.c.pdf, schema.extractions.c.error)
    query = query.filter_by(organisation_id=work.scope.organisation)
    with work.database.read() as tx:
        return {row.pdf: row.error for row in among(tx, query, "pdf", digests)}


def wait_for(digests: Iterable[str], until: float) -> Wait:
    ordered = sorted(digests)
    shards = [
        specs.EXTRACTION.job(ExtractionRequest(pdfs=ordered[start : start + _PDFS_PER_SHARD]))
        for start in range(0, len(ordered), _PDFS_PER_SHARD)
    ]
    return Wait(shards, f"Reading {counted(len(ordered), 'PDF')}", until)


def run_extraction(work: Work, request: ExtractionRequest) -> Done:
    sandbox = _sandbox(work.config.pdf_seconds, work.config.pdf_memory_bytes)
    digests, rows = request.pdfs, []
    for done, digest in enumerate(digests):
        work.progress(done / len(digests), "Reading PDFs")
        with work.blobs.local(digest) as path:
            found = sandbox.extract(path)._asdict()
        texts = {name: storable(found[name]) for name in ("title", "abstract", "body")}
        rows.append({"organisation_id": work.scope.organisation, "pdf": digest} | found | texts)
    # The first reading stands: papers that were saved with it are already in caches and features.
    return Done(lambda tx: insert_new(tx, schema.extractions, rows))
