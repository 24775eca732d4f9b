"""Reads institutions.json: a registry of institutions with their names and domains."""

import json

from peerage.services.ingest.readers.encoding import FileContent
from peerage.shared.domain.institutions import registry_files
from peerage.shared.errors import BadInputError, Place, ValidationReport
from peerage.shared.records.registries import Registry
from peerage.shared.storage.blobs import digest_of


def read(content: FileContent, report: ValidationReport) -> Registry | None:
    """Returns the registry, or None after reporting why the file is not one."""
    try:
        entries = registry_files.entries(json.loads(content.text(report)))
    except (ValueError, RecursionError) as error:
        report.fault(Place(content.name), None, f"is not valid JSON: {error}")
    except BadInputError as error:
        report.fault(Place(content.name), None, str(error))
    else:
        return Registry.of(digest_of(content.data), entries)
    return None
