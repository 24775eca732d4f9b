"""Finds the PDFs that are missing or unreadable, or of which a large part was not checked."""

from collections.abc import Iterator

from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.pdfs import MOST_INSPECTED_PAGES
from peerage.services.ingest.pdfs.inspection import Inspection
from peerage.shared.domain.findings import Finding

_NEARLY_ALL = 0.9


def find(submissions: Submissions) -> Iterator[Finding]:
    if len(submissions.inspections) >= _NEARLY_ALL * len(submissions.papers):
        for lacking in sorted(submissions.papers.keys() - submissions.inspections.keys()):
            evidence = "The paper has no PDF, while nearly all others have one."
            yield Finding(paper=lacking, is_strong=False, evidence=evidence, grounds="no PDF")
    for paper, inspection in submissions.inspections.items():
        if evidence := _evidence(inspection):
            yield Finding(
                paper=paper,
                is_strong=inspection.is_refused,
                weight=0.8,
                evidence=evidence,
                grounds=f"{submissions.papers[paper].pdf} {evidence}",
                page=1 if inspection.page_count else None,
            )


def _evidence(inspection: Inspection) -> str:
    count, blank = inspection.page_count, inspection.pages_without_text
    if inspection.problem and inspection.has_text:
        return f"The PDF {inspection.problem}. Only what could be read was checked."
    if inspection.problem:
        return f"The PDF {inspection.problem}. Its length, layout and text were not checked."
    if not inspection.has_text:
        return "The PDF has no upright lines of text, so its length and layout were not checked."
    if count > MOST_INSPECTED_PAGES:
        return (
            f"The PDF has {count:,} pages. Those after page {MOST_INSPECTED_PAGES} were only "
            "searched for hidden text."
        )
    if 2 * blank >= count:
        return f"Of the PDF's {count} pages, {blank} have no text to check. They may be scans."
    return ""
