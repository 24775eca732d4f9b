"""The extraction job, which reads one shard of PDFs. Each distinct file is read only once."""

from collections.abc import Iterable
from functools import cache

import sqlalchemy as sa

from peerage.services.ingest.pdfs.sandbox import Sandbox
from peerage.shared.domain.fields import storable
from peerage.shared.records import inspections, readings
from peerage.shared.records.corpus import EXTRACTOR_VERSION
from peerage.shared.runtime.jobs.requests import ExtractionRequest
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, rows_in

_sandbox = cache(Sandbox)


def errors_by_pdf(work: Work, digests: Iterable[str]) -> dict[str, str | None]:
    """Maps each PDF that this extractor version has already read to its error, or to None."""
    query = sa.select(schema.extractions.c.pdf, schema.extractions.c.error)
    query = query.filter_by(organisation_id=work.scope.organisation, version=EXTRACTOR_VERSION)
    with work.database.read() as tx:
        return {row.pdf: row.error for row in rows_in(tx, query, "pdf", digests)}


def run_extraction(work: Work, request: ExtractionRequest) -> Done:
    sandbox = _sandbox(work.config.pdf_seconds, work.config.pdf_memory_bytes)
    digests = request.pdfs
    rows, inspected = [], {}
    for done, digest in enumerate(digests):
        work.progress(done / len(digests), "Reading PDFs")
        with work.blobs.local(digest) as path:
            if digest in request.inspect:
                reading, inspected[digest] = sandbox.extract_and_inspect(path)
            else:
                reading = sandbox.extract(path)
        extracted = reading._asdict()
        names = "title", "abstract", "body", "hidden_text"
        rows.append({"pdf": digest} | extracted | {n: storable(extracted[n]) for n in names})

    def save(tx: Tx) -> None:
        readings.save(tx, work.scope, rows)
        inspections.save(tx, work.scope, inspected)

    return Done(save)
