"""Finds a reviewer's publications from a link. Each source is a module, listed in SOURCES."""

from collections.abc import Callable

from peerage.services.ingest.web import crawler, dblp, google_scholar, semantic_scholar
from peerage.services.ingest.web.visitor import Visitor

# Each function returns False for a link that is not to its site.
SOURCES: list[Callable[[Visitor, str], bool]] = [
    semantic_scholar.follow,
    dblp.follow,
    google_scholar.follow,
    crawler.follow,
]
