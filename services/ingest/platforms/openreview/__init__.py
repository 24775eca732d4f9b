"""Reads OpenReview's exports, and writes the files that it imports."""

from peerage.services.ingest.platforms.openreview.reading import FORMATS
from peerage.services.ingest.platforms.openreview.writing import write

__all__ = ["FORMATS", "write"]


RECOGNITION_ORDER = 40  # Its files without a header are the least distinctive.
TAKES_SENIORS = True
