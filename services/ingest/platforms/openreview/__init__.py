"""OpenReview."""

from peerage.services.ingest.platforms.openreview.reading import FORMATS
from peerage.services.ingest.platforms.openreview.writing import write

__all__ = ["FORMATS", "write"]
