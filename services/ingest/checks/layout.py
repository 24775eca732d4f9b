"""Finds the papers that gain room with a larger text block, smaller type or tighter lines."""

import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from peerage.services.ingest.checks import sections
from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.checks.template import Measures, Template
from peerage.services.ingest.pdfs.inspection import Layout, PageLayout
from peerage.shared.domain.findings import Finding

_MANY_PAGES = 1 / 3  # of those measured
_SQUEEZED_HEADINGS = 0.75  # of the template's space
_SCALED = 0.015  # A page was only shrunk to fit its paper if all measures are scaled this alike.
# Word and TeX set one template's lines differently, by up to this share.
_OTHER_PROGRAM = 0.08


class _Rule(NamedTuple):
    measure: str  # a field of PageLayout and of Measures
    sign: int  # 1 if more of it gains room, and -1 if less does
    least: float  # the gain that is reported, as a share of the template's measure
    clear: float  # the gain that is strong
    wording: str


# Published papers are often set 2 to 4% tighter than their template, so that is only weak.
_RULES = (
    _Rule("line_length", 1, 0.02, 0.03, "the lines are {:.0f} pt long (template: {:.0f} pt)"),
    _Rule("height", 1, 0.013, 0.028, "the text block is {:.0f} pt high (template: {:.0f} pt)"),
    _Rule("type_size", -1, 0.025, 0.04, "the type is {:.1f} pt (template: {:.1f} pt)"),
    _Rule("leading", -1, 0.02, 0.048, "the lines are {:.1f} pt apart (template: {:.1f} pt)"),
)


class _Gain(NamedTuple):
    rule: _Rule
    pages: list[PageLayout]
    value: float
    expected: float
    is_clear: bool


def find(submissions: Submissions) -> Iterator[Finding]:
    if not (template := submissions.template):
        return
    is_exempt = sections.matcher(submissions.settings.exempt_sections)
    for paper, inspection in submissions.readable():
        layout = inspection.layout
        if not layout or _is_only_scaled(layout, template.measures):
            continue
        end = sections.end_of_main_text(inspection.headings, is_exempt)
        pages = [page for page in layout.pages if not end or page.page <= end.previous_page]
        if gains := [gain for rule in _RULES for gain in _gain(rule, pages, layout, template)]:
            yield _finding(paper, layout, gains, template)
        elif squeezed := _squeezed_headings(layout, template):
            shown = [h for h in inspection.headings if h.style == "own_line" and h.number.isdigit()]
            page = shown[len(shown) // 2].page
            yield Finding(
                paper=paper,
                is_strong=False,
                weight=0.2,
                evidence=squeezed,
                grounds=f"headings {layout.heading_space:.0f}",
                page=page,
                boxes=[heading.box for heading in shown if heading.page == page],
            )


def _gain(
    rule: _Rule, pages: Sequence[PageLayout], layout: Layout, template: Template
) -> Iterator[_Gain]:
    """Yields what a paper gains by one measure, unless that is nothing or only on one page."""
    expected = getattr(template.measures, rule.measure)
    if rule.measure == "line_length":
        expected *= template.measures.columns / layout.columns

    def beyond(share: float) -> list[PageLayout]:
        return [p for p in pages if rule.sign * (getattr(p, rule.measure) / expected - 1) > share]

    offending = beyond(rule.least)
    if not offending or len(offending) < min(2, len(pages)):
        return
    is_other_program = layout.is_from_word_processor != template.is_from_word_processor
    is_lenient = is_other_program and rule.measure == "leading"
    clearly = beyond(_OTHER_PROGRAM if is_lenient else rule.clear)
    # Figures and headings keep most pages from showing the full height.
    share = _MANY_PAGES / 2 if rule.measure == "height" else _MANY_PAGES
    is_clear = len(clearly) >= max(min(2, len(pages)), share * len(pages))
    shown = clearly if is_clear else offending
    value = statistics.median_high(getattr(page, rule.measure) for page in shown)
    yield _Gain(rule, shown, value, expected, is_clear)


def _finding(paper: str, layout: Layout, gains: Sequence[_Gain], template: Template) -> Finding:
    worst = max(gains, key=lambda gain: (gain.is_clear, abs(gain.value / gain.expected - 1)))
    page = min(worst.pages, key=lambda p: (getattr(p, worst.rule.measure) != worst.value, p.page))
    facts = [gain.rule.wording.format(gain.value, gain.expected) for gain in gains]
    if layout.columns != template.measures.columns:
        facts.append(f"the text has {'two columns' if layout.columns == 2 else 'one column'}")
    width, height = template.page_size
    if abs(layout.page_width - width) + abs(layout.page_height - height) > 4:
        own = f"{layout.page_width:.0f} × {layout.page_height:.0f} pt"
        facts.append(f"the page is {own} (template: {width:.0f} × {height:.0f} pt)")
    numbers = ", ".join(str(each.page) for each in worst.pages[:8])
    where = f"page{'s' * (len(worst.pages) > 1)} {numbers}{' and more' * (len(worst.pages) > 8)}"
    evidence = f"The layout gains room on {where}: {'; '.join(facts)}."
    if paper in template.second_layout:
        evidence += " Many papers have this layout, so it may be a second template."
    usual = Measures.of(layout)
    return Finding(
        paper=paper,
        is_strong=worst.is_clear and template.is_trusted and paper not in template.second_layout,
        weight=min(0.3 + 3 * abs(worst.value / worst.expected - 1), 0.85),
        evidence=evidence,
        # The paper's own measures, as the template's move a little when other papers arrive.
        grounds=" ".join(f"{measure:.1f}" for measure in usual),
        page=page.page,
        boxes=[page.box],
    )


def _is_only_scaled(layout: Layout, expected: Measures) -> bool:
    """Returns whether a paper is the template printed larger or smaller, which gains no room."""
    own = Measures.of(layout)
    scale = own.type_size / expected.type_size
    others = own.line_length / expected.line_length, own.leading / expected.leading
    is_alike = all(abs(other - scale) < _SCALED for other in others)
    return abs(scale - 1) > _SCALED and is_alike and own.height / expected.height < scale + _SCALED


def _squeezed_headings(layout: Layout, template: Template) -> str:
    own, expected = layout.heading_space, template.heading_space
    if not (own and expected and template.is_trusted) or own > _SQUEEZED_HEADINGS * expected:
        return ""
    return (
        f"The space around the sections' headings is squeezed: they take {own:.0f} pt from the "
        f"line above to the line below (template: {expected:.0f} pt)."
    )
