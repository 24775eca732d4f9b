"""Finds the title among a paper's first lines."""

import re
from collections.abc import Iterator, Sequence

from peerage.services.ingest.pdfs.pages import TextBox

_MASTHEAD = re.compile(
    r"^(arxiv:|preprint|contents lists|available online|journal homepage|www\.|https?:|abstract$"
    r"|(the )?(international )?(journal|proceedings|transactions) o[fn]|ieee (trans|access)"
    r"|(research|original|regular|review) (article|paper)$|under review|published (as|in)"
    r"|sciencedirect|procedia|\S*[0-9]{4}\S*$)",
    re.IGNORECASE,
)


def find(lines: Sequence[TextBox], height: float, declared: str) -> list[TextBox]:
    """Returns the title's lines: those matching the PDF's metadata, or in the largest font."""
    upper = [line for line in lines if line.page == 0 and line.top < 0.6 * height]
    runs = list(_runs(sorted(upper, key=lambda line: round(line.bottom / 4))))
    masthead = [index for index, run in enumerate(runs) if _MASTHEAD.match(_text(run))]
    # Elsevier prints the journal's name, larger than the title, above its "homepage" line.
    homepage = max((index for index in masthead if "homepage" in _text(runs[index])), default=-1)
    runs = [run for index, run in enumerate(runs) if index > homepage and index not in masthead]
    runs = [run for run in runs if len(_letters(_text(run))) > 3]
    if len(declared.split()) > 2:
        runs = [run for run in runs if _letters(_text(run)) == _letters(declared)] or runs
    return max(runs, key=lambda run: round(run[0].largest * 2), default=[])


def _runs(lines: Sequence[TextBox]) -> Iterator[list[TextBox]]:
    """Yields the groups of neighbouring lines that have the same font size and weight."""
    run: list[TextBox] = []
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


def _text(lines: Sequence[TextBox]) -> str:
    return " ".join(line.text for line in lines)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))
