"""Finds a reviewer's publications from a link. A source is one module and one line here."""

from collections.abc import Callable

from peerage.services.ingest.web import crawler, dblp, google_scholar, semantic_scholar
from peerage.services.ingest.web.visitor import Visitor

# Each returns False if the link is not one of its own.
SOURCES: list[Callable[[Visitor, str], bool]] = [
    semantic_scholar.follow,
    dblp.follow,
    google_scholar.follow,
    crawler.follow,
]
