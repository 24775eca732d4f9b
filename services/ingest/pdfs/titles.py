"""Finds the title and the abstract among a paper's first lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from peerage.services.ingest.pdfs.pages import Piece

_MASTHEAD = re.compile(
    r"^(arxiv:|preprint|contents lists|available online|journal homepage|www\.|https?:|abstract$"
    r"|(the )?(international )?(journal|proceedings|transactions) o[fn]|ieee (trans|access)"
    r"|(research|original|regular|review) (article|paper)$|under review|published (as|in)"
    r"|sciencedirect|procedia|\S*[0-9]{4}\S*$)",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"\W*(?:(?:A ?B ?S ?T ?R ?A ?C ?T|A ?b ?s ?t ?r ?a ?c ?t|a b s t r a c t)(?![a-z])"
    r"|(?:Summary|SUMMARY|abstract)(?=[.:]|$))[\s.:—–-]*"
)
_ENDING = re.compile(
    r"(?:(?:[1I]\.?|1\.0)\s*)?(?:Introduction|I ?NTRODUCTION)\b"
    r"|(?:[1I]\.?)\s+[A-Z][^.]{0,50}$"
    r"|(?:Additional )?(?:K ?ey[ -]?[wW]ords?|KEY ?WORDS?|Index Terms|INDEX TERMS)\b"
    r"|(?i:CCS Concepts|ACM Reference|Categories and Subject|General Terms|Author Keywords)"
    r"|(?:[0-9]{4} )?(?:(?:ACM|AMS|JEL|Mathematics) (?:[sS]ubject )?[cC]lassification|MSC|PACS)"
    r"|©|c?⃝|DOI:"
)
_FOOTNOTE = re.compile(r"[*∗†‡]|Proceedings of the|Copyright|Permission to make|Preliminary work")
_MOST_WORDS = 600


def title(lines: Sequence[Piece], height: float, declared: str) -> list[Piece]:
    """Returns the lines of the title that the file declares, or else those in the largest type."""
    upper = [line for line in lines if line.page == 0 and line.top < 0.6 * height]
    runs = list(_runs(sorted(upper, key=lambda line: round(line.bottom / 4))))
    masthead = [index for index, run in enumerate(runs) if _MASTHEAD.match(_text(run))]
    # Elsevier sets the journal's name, larger than the title, between two such lines.
    homepage = max((index for index in masthead if "homepage" in _text(runs[index])), default=-1)
    runs = [run for index, run in enumerate(runs) if index > homepage and index not in masthead]
    runs = [run for run in runs if len(_letters(_text(run))) > 3]
    if len(declared.split()) > 2:
        runs = [run for run in runs if _letters(_text(run)) == _letters(declared)] or runs
    return max(runs, key=lambda run: round(run[0].largest * 2), default=[])


def _runs(lines: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Yields the groups of neighbouring lines that are set in the same type."""
    run: list[Piece] = []
    for line in lines:
        if run:
            last = run[-1]
            alike = abs(line.largest - last.largest) < 0.3 and line.bold == last.bold
            beside = line.top < last.bottom - last.largest / 2 and len(line.text) < 5
            if not ((alike and line.top - last.bottom < 1.1 * last.largest) or beside):
                yield run
                run = []
            elif not alike:
                continue
        run.append(line)
    if run:
        yield run


def abstract(lines: Sequence[Piece], after: int) -> tuple[list[str], int]:
    """Returns the abstract's lines and the position after them. The title ends at `after`."""
    front = [line for line in lines if line.size]
    for index, line in enumerate(front):
        if heading := _HEADING.match(line.text):
            if rest := line.text[heading.end() :]:
                return _paragraphs([line._replace(text=rest), *front[index + 1 :]], index)
            below = (n for n in range(index + 1, len(front)) if _is_under(front[n], line))
            start = next(below, index + 1)
            return _paragraphs(front[start:], start)
    return _first_prose(front, after)


def _is_under(line: Piece, heading: Piece) -> bool:
    beside = abs(line.top - heading.top) < heading.size and line.left > heading.left
    return beside or (
        line.right > heading.left and line.left < heading.right and line.top > heading.top
    )


def _paragraphs(lines: Sequence[Piece], start: int) -> tuple[list[str], int]:
    """Returns the text up to a heading or a change of type, and the position after it.

    Footnotes on the way to the next column are passed over.
    """
    kept: list[Piece] = []
    words = 0
    end = start
    footnote = None
    size = max(lines[:3], key=lambda line: len(line.text)).size if lines else 0
    for index, line in enumerate(lines, start):
        last = kept[-1] if kept else line
        ended = last.text.rstrip('"”’)').endswith((".", "?", "!")) or "http" in last.text
        new_block = (line.block, line.page) != (last.block, last.page)
        if new_block and (_FOOTNOTE.match(line.text) or line.size < size - 0.6):
            footnote = line.block
        if line.block == footnote or (line.right < lines[0].left and line.page == last.page):
            continue
        if words > _MOST_WORDS or (kept and _ENDING.match(line.text) and (ended or new_block)):
            break
        if kept and new_block and ended and _starts_the_body(line, last, size):
            break
        kept.append(line)
        words += line.text.count(" ") + 1
        end = index + 1
    return [line.text for line in kept], end


def _starts_the_body(line: Piece, last: Piece, size: float) -> bool:
    is_heading = line.bold != last.bold and not re.match(r"\w[\w ]{2,25}:", line.text)
    far_below = line.page == last.page and line.top - last.bottom > 2.2 * size
    return line.size > size + 0.4 or is_heading or far_below


def _first_prose(lines: Sequence[Piece], after: int) -> tuple[list[str], int]:
    """Returns the first block of prose, as many journals give the abstract no heading.

    Names and addresses are told from prose by their many capitals.
    """
    index = after
    for _, group in groupby((line for line in lines[after:] if not line.page), lambda x: x.block):
        block = list(group)
        words = _text(block).split()
        if _ENDING.match(block[0].text):
            break
        if len(words) >= 25 and sum(word[0].islower() for word in words) > 0.65 * len(words):
            return [line.text for line in block], index + len(block)
        index += len(block)
    return [], after


def _text(lines: Sequence[Piece]) -> str:
    return " ".join(line.text for line in lines)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))
