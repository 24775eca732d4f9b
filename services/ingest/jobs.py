"""The jobs that ingest does."""

from peerage.services.ingest.exporting import run_export
from peerage.services.ingest.importing import run_extraction, run_import
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Handlers

HANDLERS: Handlers = {
    Kind.IMPORT: run_import,
    Kind.EXTRACTION: run_extraction,
    Kind.EXPORT: run_export,
}
