"""Fetches submissions' PDFs many at once, as OpenReview allows only a few requests an hour."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence

from peerage.live.openreview.api import Api
from peerage.live.openreview.connection import MissingError
from peerage.live.site import Progress, pages

_BATCH = 50  # the most that OpenReview takes
_NUMBERED = re.compile(r"[0-9]+(?=[_.])")


def fetch(
    api: Api, papers: Sequence[str], numbers: Mapping[str, int], progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Yields each paper with its PDF, except the papers whose file OpenReview has lost."""
    for batch in pages(papers, _BATCH, progress, "Fetching PDFs"):
        yield from _fetch_batch(api, batch, numbers)


def _fetch_batch(
    api: Api, papers: Sequence[str], numbers: Mapping[str, int]
) -> Iterator[tuple[str, bytes]]:
    try:
        reply = api.pdfs(papers)
    except MissingError:  # One lost file may fail the whole batch, so its halves are tried.
        middle = len(papers) // 2
        for half in (papers[:middle], papers[middle:]) if middle else ():
            yield from _fetch_batch(api, half, numbers)
        return
    if len(papers) == 1:
        yield papers[0], reply
        return
    found = _unzipped(reply, {str(numbers[paper]): paper for paper in papers})
    yield from found.items()
    for paper in papers:
        if paper not in found:
            yield from _fetch_batch(api, [paper], numbers)


def _unzipped(reply: bytes, paper_of: Mapping[str, str]) -> dict[str, bytes]:
    """Returns a zip's PDFs by paper, or nothing unless each name starts with a different number.

    A file in the zip is named after its paper's number and title, and not after its id.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(reply)) as archive:
            names = {}
            for name in archive.namelist():
                number = _NUMBERED.match(name)
                if not number or number[0] not in paper_of or number[0] in names:
                    return {}
                names[number[0]] = name
            return {paper_of[number]: archive.read(name) for number, name in names.items()}
    except zipfile.BadZipFile:
        return {}
