"""What the checks are given: a conference's papers, with the inspections of their PDFs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from peerage.services.ingest.checks import template
from peerage.services.ingest.checks.known_works import Bibliography, Citations
from peerage.services.ingest.pdfs.inspection import Inspection
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.domain.people import Member, Paper


@dataclass(frozen=True)
class Submissions:
    papers: Mapping[str, Paper]
    inspections: Mapping[str, Inspection]  # by paper, for the papers that have a PDF
    settings: CheckSettings
    today: date
    committee: Sequence[Member] = ()
    archives: Bibliography = field(default_factory=dict)  # the cited works in members' archives
    dblp: Bibliography | None = None  # the cited works in DBLP, if the operator has its dump
    counted_citations: Citations | None = None  # if the caller has already counted them

    def readable(self) -> Iterator[tuple[str, Inspection]]:
        """Yields each paper whose PDF has text, with its inspection."""
        return ((paper, own) for paper, own in self.inspections.items() if own.has_text)

    @cached_property
    def template(self) -> template.Template | None:
        layouts = {paper: own.layout for paper, own in self.readable() if own.layout}
        return template.of(layouts, self.settings.template_paper)

    @cached_property
    def citations(self) -> Citations:
        return self.counted_citations or Citations(self.inspections.values())
