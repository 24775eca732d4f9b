"""The handlers of the ingest service's jobs."""

from peerage.services.ingest.jobs.checks import run_check
from peerage.services.ingest.jobs.exports import run_export
from peerage.services.ingest.jobs.extraction import run_extraction
from peerage.services.ingest.jobs.harvests import run_harvest, run_visit
from peerage.services.ingest.jobs.imports import run_import
from peerage.services.ingest.jobs.pdf_checks import run_pdf_checks
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.work import Handlers, handler

HANDLERS: Handlers = dict(
    [
        handler(specs.IMPORT, run_import),
        handler(specs.EXTRACTION, run_extraction),
        handler(specs.HARVEST, run_harvest),
        handler(specs.VISIT, run_visit),
        handler(specs.EXPORT, run_export),
        handler(specs.CHECK, run_check),
        handler(specs.PDF_CHECKS, run_pdf_checks),
    ]
)
