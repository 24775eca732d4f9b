"""HotCRP."""

from peerage.services.ingest.platforms.hotcrp.reading import FORMATS
from peerage.services.ingest.platforms.hotcrp.writing import write

__all__ = ["FORMATS", "write"]
