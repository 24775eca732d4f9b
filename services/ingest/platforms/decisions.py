"""Reads the decisions that have already been made on a platform."""

import re
from dataclasses import dataclass, field

from peerage.services.ingest.platforms.formats import Format, columns
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.rows import Table
from peerage.shared.domain.names import fold
from peerage.shared.domain.statuses import (
    ACTIVE,
    EARLY_REJECTED,
    is_plain_rejection,
    meaning_of,
    verdict_of,
)
from peerage.shared.notices import FileNotice

_TENTATIVE = re.compile(r"probabl|maybe|likely|\?", re.IGNORECASE)


def is_early(undecided: int, accepted: int) -> bool:
    """Returns whether rejections count as early, as more papers are undecided than accepted."""
    return undecided > accepted


def read_early_rejections(translation: Translation, table: Table) -> None:
    """Reads a pull's list of early rejections, which a platform can't tell once all is decided."""
    papers = {identifier(row["rejected_early"]) for _, row in table.records()}
    translation.deferred(PlatformDecisions).early = papers


@dataclass
class PlatformDecisions:
    """Each paper's decision on the platform: its name, and whether it accepts, if known."""

    by_paper: dict[str, tuple[str, bool | None]] = field(default_factory=dict)
    early: set[str] | None = None  # the papers rejected early, if a pull has listed them

    def add(self, paper: object, name: str, *, accepts: bool | None = None) -> None:
        self.by_paper[identifier(paper)] = name, verdict_of(name) if accepts is None else accepts

    def finish(self, translation: Translation) -> None:
        """Records each paper's decision. A rejection changes its status only if it is early."""
        own_words = set(map(fold, translation.batch.chosen("statuses")))
        papers = set()
        for paper, (_, values) in translation.papers.items():
            status = values.get("status", "")
            if is_plain_rejection(status) and fold(status) not in own_words:
                values["status"] = ACTIVE
            if meaning_of(values.get("status", "")) in (ACTIVE, None):
                papers.add(paper)
        accepted = sum(1 for _, accepts in self.by_paper.values() if accepts)
        known = self.early
        if known is None:
            known = papers if is_early(len(papers - self.by_paper.keys()), accepted) else set()
        for paper, (_, values) in translation.papers.items():
            name, accepts = self.by_paper.get(paper, ("", None))
            values["decided_as"] = name
            if paper not in papers or not name:
                continue
            tells_stage = meaning_of(name) not in (ACTIVE, None) and not is_plain_rejection(name)
            if fold(name) in own_words or tells_stage:
                values["status"] = name
            elif paper in known and accepts is False and not _TENTATIVE.search(name):
                values["status"] = EARLY_REJECTED
                translation.report.note(FileNotice.REJECTED_ON_PLATFORM(paper))


def note_decision(translation: Translation, paper: object, status: str | None) -> None:
    """Records a paper's decision from a status cell, if the cell holds a decision."""
    if status is not None:
        decided = translation.deferred(PlatformDecisions)
        if verdict_of(status) is not None:
            decided.add(paper, status)


EARLY_REJECTIONS = Format("early rejections", read_early_rejections, columns("rejected_early"))
