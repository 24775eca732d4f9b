"""Microsoft CMT."""

from peerage.services.ingest.platforms.cmt.reading import FORMATS
from peerage.services.ingest.platforms.cmt.writing import write

__all__ = ["FORMATS", "write"]
