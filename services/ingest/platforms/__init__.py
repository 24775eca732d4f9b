"""Conference platforms' own file formats. A platform is one folder and one line here."""

from typing import Any

from peerage.services.ingest.platforms import cmt, easychair, hotcrp, openreview

# Each has FORMATS and write. Formats are tried in this order, so the least distinctive come last.
PLATFORMS: dict[str, Any] = {
    "hotcrp": hotcrp,
    "easychair": easychair,
    "cmt": cmt,
    "openreview": openreview,
}
