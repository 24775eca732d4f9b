"""The jobs that ingest does."""

from peerage.services.ingest.exporting import run_export
from peerage.services.ingest.extracting import run_extraction
from peerage.services.ingest.harvesting import run_harvest, run_visit
from peerage.services.ingest.importing import run_import
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Handlers

HANDLERS: Handlers = {
    Kind.IMPORT: run_import,
    Kind.EXTRACTION: run_extraction,
    Kind.HARVEST: run_harvest,
    Kind.VISIT: run_visit,
    Kind.EXPORT: run_export,
}
