"""Crawls a publications page, and the pages under it, for links to PDFs on any site."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

import httpx

from peerage.services.ingest.web.visitor import LimitError, NotFetchedError, Page, Visitor, html
from peerage.shared.errors import counted

DEPTH = 2
MOST_PAGES = 30
MOST_PDFS = 100

_NOT_A_PAPER = re.compile(r"\b(cv|resume|vitae|slides?|poster|syllabus)\b", re.IGNORECASE)
_OTHER_FILE = re.compile(r"\.(?!s?html?$|php$|aspx?$|jsp$)[a-z][a-z0-9]{1,4}$", re.IGNORECASE)
_ARXIV = re.compile(r"^(https?://(?:www\.)?arxiv\.org)/abs/")


def follow(visitor: Visitor, link: str) -> bool:
    """Crawls from the link. This source accepts any link, so it is tried last."""
    _Crawl(visitor, visitor.get(link)).run()
    return True


class _Crawl:
    def __init__(self, visitor: Visitor, start: Page) -> None:
        self._visitor = visitor
        self._start = start
        self._seen = {start.url}
        self._pages: deque[tuple[httpx.URL, int]] = deque()

    def run(self) -> None:
        self._read(self._start, 0)
        for _ in range(MOST_PAGES - 1):
            if self._pages:
                self._visit(*self._pages.popleft())
        if self._pages:
            raise LimitError(f"Stopped at the limit of {MOST_PAGES} pages")

    def _visit(self, url: httpx.URL, depth: int | None) -> None:
        """Fetches and reads a URL. With a depth of None, only a PDF is wanted."""
        try:
            self._read(self._visitor.get(url), depth)
        except NotFetchedError as error:
            self._visitor.notes.append(str(error))

    def _read(self, page: Page, depth: int | None) -> None:
        publications = self._visitor.publications
        if b"%PDF" in page.content[:1024]:
            publications.append({"pdf": self._visitor.keep_pdf(page.content), "url": str(page.url)})
            self._visitor.progress(f"Found {counted(len(publications), 'PDF')}")
            if len(publications) >= MOST_PDFS:
                raise LimitError(f"Stopped at the limit of {MOST_PDFS} PDFs")
            return
        if depth is None:
            self._visitor.notes.append(f"{page.url} gave no PDF; it may ask for a login or a human")
            return
        for url, is_pdf in _links(page):
            if url not in self._seen:
                self._seen.add(url)
                if is_pdf:
                    self._visit(url, None)
                elif depth < DEPTH and _is_under(url, self._start.url):
                    self._pages.append((url, depth + 1))


def _links(page: Page) -> Iterator[tuple[httpx.URL, bool]]:
    """Yields each link that may lead to a paper, with whether it looks like a PDF."""
    for anchor in html(page).select("a[href]"):
        with suppress(httpx.InvalidURL, ValueError):
            target = _ARXIV.sub(r"\1/pdf/", str(anchor["href"]).strip())
            url = page.url.join(target).copy_with(fragment=None)
            text = anchor.get_text()
            label = text if len(text) < 20 else ""  # A longer text is the paper's title.
            file_name = url.path.rpartition("/")[2]
            words = re.sub(r"[\W_]", " ", f"{file_name} {label}")
            if url.scheme in ("http", "https") and not _NOT_A_PAPER.search(words):
                yield url, "pdf" in words.lower().split() or "/pdf/" in url.path


def _is_under(url: httpx.URL, start: httpx.URL) -> bool:
    """Returns whether a page is under the start page. The rest of a site is other people's."""
    folder, _, last = start.path.rpartition("/")
    root = f"{folder}/" if "." in last or not last else start.path
    return (
        url.netloc == start.netloc
        and url.path.startswith(root)
        and not _OTHER_FILE.search(url.path)
    )
