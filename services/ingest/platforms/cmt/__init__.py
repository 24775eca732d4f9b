"""Reads Microsoft CMT's exports, and writes the files that it imports."""

from peerage.services.ingest.platforms.cmt.reading import FORMATS
from peerage.services.ingest.platforms.cmt.writing import write

__all__ = ["FORMATS", "write"]


RECOGNITION_ORDER = 30
GOES_BY_ADDRESS = True
TAKES_SENIORS = True
