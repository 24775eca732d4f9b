"""Finds the papers whose main text has more pages than the limit."""

import re
from collections.abc import Callable, Iterator

from peerage.services.ingest.checks import sections
from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.pdfs.inspection import Heading, Inspection
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.domain.findings import Box, Finding
from peerage.shared.errors import counted

_FEW_LINES = 15
_MOST_PAGES_OF_STATEMENTS = 2
# Headings that conferences often exempt, in more wordings than a setting can list.
_STATEMENT = re.compile(
    r"(?i)statement|declaration|disclosure|availability|\bus(?:e|age)\b.*\b(?:LLM|AI|language mod)"
    r"|\b(?:LLMs?|AI)\b.*\b(?:us(?:e|age)|assist)|ethic|reproduc|acknowledg"
)

Exemption = Callable[[Heading], bool]


def find(submissions: Submissions) -> Iterator[Finding]:
    if (limit := submissions.settings.max_pages) is None:
        return
    is_named = sections.matcher(submissions.settings.exempt_sections)
    is_usual = sections.matcher(CheckSettings().exempt_sections)

    def is_exempt(heading: Heading) -> bool:
        return is_named(heading) and not (_is_part_of_a_section(heading) and heading.page <= limit)

    def may_be_exempt(heading: Heading) -> bool:
        return is_exempt(heading) or (
            bool(_STATEMENT.search(heading.text)) and not is_usual(heading)
        )

    for paper, inspection in submissions.readable():
        if inspection.page_count > limit:
            yield from _of_paper(paper, inspection, limit, is_exempt, may_be_exempt)


def _of_paper(
    paper: str, inspection: Inspection, limit: int, is_exempt: Exemption, may_be_exempt: Exemption
) -> Iterator[Finding]:
    end = sections.end_of_main_text(inspection.headings, is_exempt)
    last_page = end.previous_page if end else inspection.page_count
    if last_page <= limit:
        yield from _of_long_statements(paper, inspection, limit, end) if end else ()
        return
    evidence = f"The main text runs to page {last_page}; the limit is {limit}."
    if end:
        is_short = end.page == last_page == limit + 1 and end.lines_before <= _FEW_LINES
        excess = f", after {counted(end.lines_before, 'line')} on that page" if is_short else ""
        evidence += f" It ends at the heading “{end.text}”{excess}."
    else:
        evidence += " No heading was found at which it ends."
    earliest_end = sections.end_of_main_text(inspection.headings, may_be_exempt)
    if earliest_end:
        is_certain = earliest_end.previous_page > limit
        if not is_certain:
            evidence += f" It is within the limit if “{earliest_end.text}” does not count."
    else:
        # The heading of the references may have been missed, unless some heading shows otherwise.
        is_certain = any(_shows_main_text(heading, limit) for heading in inspection.headings)
    yield Finding(
        paper=paper,
        is_strong=is_certain,
        weight=min(0.6 + 0.1 * (last_page - limit), 0.9),
        evidence=evidence,
        grounds=f"{last_page} {limit}",
        page=limit + 1,
        boxes=_main_text_on(limit + 1, inspection, end),
    )


def _of_long_statements(
    paper: str, inspection: Inspection, limit: int, end: Heading
) -> Iterator[Finding]:
    """Finds main text that may go on under a heading such as "Acknowledgements"."""
    later = inspection.headings[inspection.headings.index(end) :]
    is_appendix = sections.matcher(["Appendix", "Supplementary material"])
    stop = next((h for h in later if h.starts_references or is_appendix(h) or h.number == "A"), end)
    if stop.page > limit + 1 and stop.page - end.page >= _MOST_PAGES_OF_STATEMENTS:
        yield Finding(
            paper=paper,
            is_strong=False,
            weight=0.6,
            evidence=f"The text from “{end.text}”, on page {end.page}, runs to page {stop.page}. "
            f"If it is main text, the paper is over the limit of {limit}.",
            grounds=f"statements {stop.page} {limit}",
            page=limit + 1,
            boxes=_main_text_on(limit + 1, inspection, stop),
        )


def _is_part_of_a_section(heading: Heading) -> bool:
    """Returns whether a heading is a paragraph or a subsection on limitations.

    Such a passage belongs to the section that it stands in, which is often the conclusion.
    """
    is_minor = heading.style == "run_in" or "." in heading.number
    return is_minor and sections.words_of(heading.text) == ("limitation",)


def _shows_main_text(heading: Heading, limit: int) -> bool:
    is_section = heading.style == "own_line" and heading.number.replace(".", "").isdecimal()
    return heading.starts_references or (is_section and heading.page > limit)


def _main_text_on(page: int, inspection: Inspection, end: Heading | None) -> list[Box]:
    """Returns the part of a page's text block that comes before the end of the main text."""
    if not (layout := inspection.layout):
        return []
    # A book's margins alternate.
    alike = [each for each in layout.pages if each.page % 2 == page % 2] or layout.pages
    left, right = min(each.box[0] for each in alike), max(each.box[2] for each in alike)
    top, bottom = min(p.box[1] for p in layout.pages), max(p.box[3] for p in layout.pages)
    if not end or end.page > page:
        return [(left, top, right, bottom)]
    middle, above = (left + right) / 2, max(end.box[1] - 4, top + 8)
    if layout.columns == 1:
        return [(left, top, right, above)]
    if end.box[0] < middle:
        return [(left, top, middle, above)]
    return [(left, top, middle, bottom), (middle, top, right, above)]
