"""Reads HotCRP's exports, and writes the files that it imports."""

from peerage.services.ingest.platforms.hotcrp.reading import FORMATS
from peerage.services.ingest.platforms.hotcrp.writing import write

__all__ = ["FORMATS", "write"]


RECOGNITION_ORDER = 10
TAKES_REMOVALS = True
GOES_BY_ADDRESS = True
TAKES_SENIORS = True
