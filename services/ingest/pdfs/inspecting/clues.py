"""Collects what may tell who wrote a paper: its byline, addresses, links, thanks and metadata."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, islice, takewhile
from typing import Any

import pymupdf

from peerage.services.ingest.pdfs import wording
from peerage.services.ingest.pdfs.citations import searchable
from peerage.services.ingest.pdfs.extraction import one_line
from peerage.services.ingest.pdfs.inspecting.lines import Line, box_around, clean
from peerage.services.ingest.pdfs.inspection import Clue
from peerage.shared.domain.findings import Box

_MOST_OF_A_KIND = 25
_LONGEST_TEXT = 400  # characters
_LONGEST_BYLINE = 30  # lines
_CONTEXT = 160  # characters before a link

_ADDRESS = re.compile(r"(?:\{[^{}@]{1,200}\} ?|[\w.+-]{1,64})@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b")
# An address that a line has broken goes on after a slash, a hyphen, a colon or a dot.
_URL = re.compile(
    r"(?:https?:\n?//\n?|www\.|(?:github|gitlab)\.\n?com/\n?|huggingface\.co/\n?)"
    r"(?:[^\s,;()<>\"]|(?<=[/_-])\n|(?<=\.)\n(?=[a-z]{2,}[/.]))+"
)
# Places whose addresses name a person, a laboratory or an institution.
_TELLING_HOST = re.compile(
    r"(?i)(?:github\.com|gitlab\.[\w.]+|bitbucket\.org|huggingface\.co|gitee\.com|wandb\.ai"
    r"|kaggle\.com|zenodo\.org|osf\.io|sites\.google\.com|drive\.google\.com|codeberg\.org)/\w"
    r"|\.git(?:hub|lab)\.io|\.edu(?:\.[a-z]{2})?(?:/|$)|\.ac\.[a-z]{2}(?:/|$)|/[~˜∼]\w"  # noqa: RUF001
)
_OFFER = re.compile(
    r"(?i)\bour (?:[\w-]+,? ){0,4}(?:code|implementation|data|repo|project|website|software"
    r"|model|benchmark|library|package|tool|demo)"
    r"|\bwe (?:\w+ ){0,3}(?:release|provide|publish|open.source|share|make|made)"
    r"|project (?:page|website|site)|anonym"
    r"|\bcodes?(?:base)?\b.{0,60}\b(?:is|are|be) (?:\w+ ){0,2}(?:available|found|released)"
    r"|(?:^|\d)\W*(?:(?:the|all|source|full|complete|and) )*(?:code|implementation|repository)"
    r"(?:\w*\W*$|.{0,90}\b(?:available|found|released|accessed|provided|hosted))"
)
_BORROWING = re.compile(
    r"(?i)\b(?:we (?:\w+ )?(?:use|adopt|follow|adapt)|based on|buil[td]s? (?:up)?on|official"
    r"|original|their|(?:adapted|taken|obtained|downloaded) from|provided by)"
)
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)\]]{2})[.?!]\s+(?=[A-Z0-9])|\.\n(?=[0-9])|(?<=[A-Z]{6})\n")
_THANKS = re.compile(
    r"\b(?:(?:[Tt]his|[Oo]ur|[Tt]he) (?:work|research|project|study|material|paper) "
    r"(?:was|is|has been|were) (?:\w+ ){0,4}(?:supported|funded|sponsored|financed) "
    r"(?:in part |partially )?(?:by|through|under|from)"
    r"(?! (?:(?:the|a|an|our) )?(?:extensive|empirical|theoretical|experiment|evidence))"
    r"|(?:work|research|project) (?:has )?received funding"
    r"|(?:is|was|are|were) (?:\w+ ){0,2}(?:supported|funded) (?:in part )?by [^.]{0,90}"
    r"(?:Foundation|Council|Ministry|Fellowship|[Gg]rant|NSF|NIH|ERC|DARPA)"
    r"|(?:[Gg]rants?|[Aa]ward|[Cc]ontract) (?:[Aa]greement )?"
    r"(?:No\.?|[Nn]umbers?|#) ?[\w-]*[0-9]{3}"
    r"|acknowledges? (?:\w+ ){0,3}(?:support|funding) (?:from|of|by)"
    r"|(?:We|[Aa]uthors) (?:\w+ ){0,4}(?:thank|grateful to) (?:(?:Prof|Dr)\.? |[A-Z][a-z]+ [A-Z])"
    r"|[Ww]ork (?:was )?(?:done|performed|conducted) (?:while|during an internship) )"
)
# The search for thanks is slow, so only pages with one of these are searched.
_THANKS_WORDS = re.compile(r"support|sponsor|financ|fund|rant|ward N|ontract|thank|grateful|while ")
_THANKS_IN_ITS_SECTION = re.compile(
    r"(?:supported|funded|sponsored|provided) (?:in part )?by (?:the )?[A-Z]|\b[Gg]rants?\b"
    r"|(?:thanks?|grateful to|acknowledges?) (?:to )?(?:the )?[A-Z]"
)
_THANKS_HEADING = re.compile(r"Acknowledge?ments?|ACKNOWLEDGE?MENTS?")
_OWN_WORK = re.compile(
    r"\b(?:[Oo]ur|[Mm]y) (?:own )?(?:previous|prior|earlier|recent|past) "
    r"(?:work|paper|study|studies|publication)s?,? (?:in |by |of )?(?:\[[0-9]|\(?[A-Z]\w+ (?:et|&))"
)
_NAME_RUN = re.compile(
    r"[^\W\d_a-z][\w'’.&-]*(?:,? (?:(?:of|for|and|the|at|de|van|von|der) )*[^\W\d_a-z][\w'’.&-]*)*"
)
_XMP_CREATOR = re.compile(r"<dc:creator>(.{0,2000}?)</dc:creator>", re.DOTALL)


class _Page:
    """A page's lines as one text, in which a match can be traced back to its lines."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines, self.number = lines, lines[0].page
        self.text = "\n".join(line.text for line in lines)
        self.flowing = self.text.replace("\n", " ")
        self._ends = list(accumulate(len(line.text) + 1 for line in lines))

    def box(self, start: int, end: int) -> Box:
        first, last = bisect_right(self._ends, start), bisect_right(self._ends, end - 1)
        return box_around(self.lines[first : last + 1])

    def sentence_before(self, end: int) -> str:
        start = self.text.rfind(" ", 0, max(0, end - _CONTEXT)) + 1  # of a whole word
        text = _SENTENCE_END.split(self.text[start:end])[-1]
        return one_line([text], "")


def find(document: Any, lines: Sequence[Line], title: str) -> Iterator[Clue]:
    pages = [_Page(list(own)) for _, own in groupby(lines, lambda line: line.page)]
    links = (clue for page in pages for clue in _links(document, page, title))
    kinds = [
        _metadata(document),
        _byline(pages[0].lines, title) if pages else (),
        (clue for page in pages for clue in _addresses(page)),
        sorted(links, key=lambda clue: clue.kind != "own_link"),
        (clue for page in pages for clue in _sentences(page)),
    ]
    for clues in kinds:
        for clue in islice(clues, _MOST_OF_A_KIND):
            yield clue._replace(text=clean(clue.text)[:_LONGEST_TEXT])


def names_by_page(lines: Sequence[Line]) -> list[str]:
    """Returns each page's runs of capitalised words, among which are people and institutions."""
    pages = [""] * (lines[-1].page if lines else 1)
    for number, own in groupby(lines, lambda line: line.page):
        runs = dict.fromkeys(_NAME_RUN.findall(one_line([line.text for line in own], "")))
        kept = (run for run in runs if " " in run or not run[1:].islower())
        pages[number - 1] = " | ".join(map(searchable, kept))
    return pages


def _metadata(document: Any) -> Iterator[Clue]:
    creator = _XMP_CREATOR.search(document.get_xml_metadata() or "")
    in_xmp = re.sub(r"<[^>]*>", " ", creator[1]) if creator else ""
    if author := (document.metadata.get("author") or "").strip() or in_xmp.strip():
        yield Clue("metadata", author)


def _byline(lines: Sequence[Line], title: str) -> Iterator[Clue]:
    """Yields the lines under the title, down to the abstract or the first paragraph."""
    letters = searchable(title).replace(" ", "")
    opening = lines[:_LONGEST_BYLINE]
    keys = [searchable(line.text).replace(" ", "") for line in opening]
    in_title = [line for line, key in zip(opening, keys, strict=True) if key and key in letters]
    if not in_title:
        return
    largest = max(line.largest for line in in_title)
    last = max(i for i, n in enumerate(opening) if n in in_title and n.largest > 0.95 * largest)
    # A title in small capitals may have been read only in part.
    last += len(list(takewhile(lambda n: _is_more_title(n, largest), opening[last + 1 :])))
    byline = []
    for line in lines[last + 1 : last + 1 + _LONGEST_BYLINE]:
        is_heading = wording.ABSTRACT_HEADING.match(line.text) or "ntroduction" in line.text.lower()
        if is_heading or sum(word.islower() and word.isalpha() for word in line.text.split()) > 6:
            break
        byline.append(line)
    if byline:
        text = one_line([f"{line.text};" for line in byline], "").rstrip(";")
        yield Clue("byline", text, byline[0].page, box_around(byline))


def _is_more_title(line: Line, title_size: float) -> bool:
    is_in_small_capitals = line.text.isupper() and line.largest > 0.78 * title_size
    return title_size > 13 and (line.largest > 0.95 * title_size or is_in_small_capitals)


def _addresses(page: _Page) -> Iterator[Clue]:
    for found in _ADDRESS.finditer(page.text) if "@" in page.text else ():
        yield Clue("address", found[0], page.number, page.box(*found.span()))


def _links(document: Any, page: _Page, title: str) -> Iterator[Clue]:
    """Yields the telling links that are printed, and those that are behind other words."""
    places = {
        found[0].replace("\n", "").rstrip("."): found.span() for found in _URL.finditer(page.text)
    }
    printed = " ".join(places)
    for url, rect in _link_targets(document, page.number):
        under = (i for i, line in enumerate(page.lines) if rect.intersects(line.box))
        if url.partition("//")[2].rstrip("/") in printed or (index := next(under, None)) is None:
            continue
        line = page.lines[index]
        share = min(max((rect.x1 - line.left) / max(line.right - line.left, 1), 0), 1)
        end = sum(len(n.text) + 1 for n in page.lines[:index]) + round(share * len(line.text))
        places.setdefault(url, (max(end - 1, 0), max(end, 1)))
    title_words = f" {searchable(title.partition(':')[0])} "
    for url, (start, end) in places.items():
        if _TELLING_HOST.search(url):
            sentence = page.sentence_before(start)
            name = searchable(url.rstrip("/").rpartition("/")[2])
            is_namesake = len(name) > 3 and title_words == f" {name} "
            is_offered = _OFFER.search(sentence) or page.number == 1
            is_own = is_namesake or (is_offered and not _BORROWING.search(sentence))
            yield Clue("own_link" if is_own else "link", url, page.number, page.box(start, end))


def _link_targets(document: Any, number: int) -> Iterator[tuple[str, Any]]:
    """Yields a page's telling links. MuPDF's own list would resolve every citation's link too."""
    page = document[number - 1]
    for xref, kind, _ in page.annot_xrefs():
        if kind == pymupdf.PDF_ANNOT_LINK and xref:
            url = document.xref_get_key(xref, "A/URI")[1]
            if _TELLING_HOST.search(url):
                corners = re.findall(r"-?[0-9]*\.?[0-9]+", document.xref_get_key(xref, "Rect")[1])
                if len(corners) == 4:
                    rect = pymupdf.Rect(*map(float, corners)).normalize()
                    inset = rect.height / 3  # A link's box overlaps the lines above and below.
                    yield url, rect * page.transformation_matrix + (0, inset, 0, -inset)


def _sentences(page: _Page) -> Iterator[Clue]:
    """Yields a page's first thanks to a funder or a person, and its first citation of own work."""
    text = page.flowing
    thanks = _THANKS.search(text) if _THANKS_WORDS.search(text) else None
    if not thanks and (heading := _THANKS_HEADING.search(text)):
        thanks = _THANKS_IN_ITS_SECTION.search(text, heading.end(), heading.end() + _LONGEST_TEXT)
    for kind, found in (("thanks", thanks), ("own_work", _OWN_WORK.search(text))):
        if found:
            after = _SENTENCE_END.split(page.text[found.end() : found.end() + _CONTEXT])[0]
            start, end = found.start(), found.end() + len(after)
            sentence = f"{page.sentence_before(start)} {one_line([page.text[start:end]], '')}"
            yield Clue._make((kind, sentence, page.number, page.box(start, end)))
