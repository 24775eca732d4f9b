"""Draws the page of a PDF on which a finding is."""

import threading
from functools import cache

from peerage.services.ingest.pdfs.sandbox import Sandbox
from peerage.shared.api.findings import PagePicture, PagePictureQuery
from peerage.shared.errors import NotFoundError
from peerage.shared.runtime.rpc import QueryContext

_MOST_SECONDS = 10  # Requests take turns, so one slow page must not hold up the others for long.

_sandbox = cache(Sandbox)
_starting = threading.Lock()


def draw(context: QueryContext, query: PagePictureQuery) -> PagePicture:
    config = context.config
    with _starting:
        sandbox = _sandbox(min(config.pdf_seconds, _MOST_SECONDS), config.pdf_memory_bytes)
    with context.blobs.local(query.pdf) as path:
        png = sandbox.draw(path, query.page, query.boxes, query.phrases)
    if png is None:
        raise NotFoundError(f"Page {query.page} of this PDF cannot be drawn. Open the PDF itself.")
    return PagePicture(png=png)
