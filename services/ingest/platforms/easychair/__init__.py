"""EasyChair."""

from peerage.services.ingest.platforms.easychair.reading import FORMATS
from peerage.services.ingest.platforms.easychair.writing import write

__all__ = ["FORMATS", "write"]
