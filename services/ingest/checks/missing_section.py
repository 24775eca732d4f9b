"""Finds the papers that lack a required heading."""

from collections.abc import Iterator

from peerage.services.ingest.checks import sections
from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.pdfs.inspection import Heading, Inspection
from peerage.shared.domain.findings import Finding

_FEWEST_HEADINGS = 3  # With fewer, the paper's headings are in a style that was not recognised.
_STEM = 5  # letters


def find(submissions: Submissions) -> Iterator[Finding]:
    for paper, inspection in submissions.readable():
        for name in submissions.settings.required_sections:
            if not any(sections.mentions(heading, name) for heading in inspection.headings):
                yield _finding(paper, inspection, name)


def _finding(paper: str, inspection: Inspection, name: str) -> Finding:
    headings = [heading for heading in inspection.headings if heading.style == "own_line"]
    nearest = next((heading for heading in headings if _resembles(heading, name)), None)
    is_all_read = not inspection.problem and not inspection.pages_without_text
    evidence = f"No heading “{name}” was found, and the conference requires that section."
    if nearest:
        evidence += f" The nearest is “{nearest.text}”, on page {nearest.page}."
    return Finding(
        paper=paper,
        is_strong=not nearest and is_all_read and len(headings) >= _FEWEST_HEADINGS,
        weight=0.6,
        evidence=evidence,
        grounds=" ".join(sections.words_of(name)),
        page=nearest.page if nearest else None,
        boxes=[nearest.box] if nearest else [],
    )


def _resembles(heading: Heading, name: str) -> bool:
    """Returns whether a heading has the start of one of a name's words, as with a misspelling."""
    stems = {word[:_STEM] for word in sections.words_of(name)}
    return any(word[:_STEM] in stems for word in sections.words_of(heading.text))
