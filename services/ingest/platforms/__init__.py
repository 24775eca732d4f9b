"""Conference platforms' own file formats. A platform is one module and one line here."""

from collections.abc import Callable

from peerage.services.ingest.platforms import cmt, easychair, hotcrp, openreview
from peerage.services.ingest.platforms.outcome import Outcome
from peerage.shared.api.resources import Platform

WRITERS: dict[Platform, Callable[[Outcome], dict[str, bytes]]] = {
    "cmt": cmt.write,
    "easychair": easychair.write,
    "hotcrp": hotcrp.write,
    "openreview": openreview.write,
}
