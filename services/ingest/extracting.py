"""Having PDFs read: in shards, and once for each distinct file."""

from collections.abc import Iterable
from functools import cache

import sqlalchemy as sa

from peerage.services.ingest.pdfs.sandbox import Sandbox
from peerage.shared import schema
from peerage.shared.api.fields import storable
from peerage.shared.database import among, insert_new
from peerage.shared.errors import counted
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.jobs.work import Done, Wait, Work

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
        Order(Kind.EXTRACTION, {"pdfs": ordered[start : start + _PDFS_PER_SHARD]})
        for start in range(0, len(ordered), _PDFS_PER_SHARD)
    ]
    return Wait(shards, f"Reading {counted(len(ordered), 'PDF')}", until)


def run_extraction(work: Work) -> Done:
    sandbox = _sandbox(work.config.pdf_seconds, work.config.pdf_memory_bytes)
    digests, rows = work.request["pdfs"], []
    for done, digest in enumerate(digests):
        work.progress(done / len(digests), "Reading PDFs")
        with work.blobs.local(digest) as path:
            found = sandbox.extract(path)._asdict()
        texts = {name: storable(found[name]) for name in ("title", "abstract", "body")}
        rows.append({"organisation_id": work.scope.organisation, "pdf": digest} | found | texts)
    # The first reading stands: papers that were saved with it are already in caches and features.
    return Done(lambda tx: insert_new(tx, schema.extractions, rows))
