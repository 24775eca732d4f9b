"""Reads EasyChair's exports, and writes the files that it imports."""

from peerage.services.ingest.platforms.easychair.reading import FORMATS
from peerage.services.ingest.platforms.easychair.writing import write

__all__ = ["FORMATS", "write"]


RECOGNITION_ORDER = 20
