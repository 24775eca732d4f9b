"""The decisions that a platform has already."""

from dataclasses import dataclass, field

from peerage.services.ingest.platforms.exports import Format, columns
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.tables import Table
from peerage.shared.domain.names import fold
from peerage.shared.domain.statuses import ACTIVE, EARLY_REJECTED, meaning_of, verdict_of
from peerage.shared.errors import listed


def is_early(undecided: int, accepted: int) -> bool:
    """Returns whether a platform's rejections so far are early ones."""
    return undecided > accepted


def read_early_rejections(translation: Translation, table: Table) -> None:
    """Reads a pull's list, as a platform no longer shows which they were once all is decided."""
    papers = {identifier(row["rejected_early"]) for _, row in table.records()}
    translation.gathered(Decided).early = papers


@dataclass
class Decided:
    """Papers' decisions by name, with whether each accepts the paper, if the platform says."""

    by_paper: dict[str, tuple[str, bool | None]] = field(default_factory=dict)
    early: set[str] | None = None  # the papers that were rejected early, if a pull has told

    def add(self, paper: object, name: str, *, accepts: bool | None = None) -> None:
        self.by_paper[identifier(paper)] = name, verdict_of(name) if accepts is None else accepts

    def settle(self, translation: Translation) -> None:
        papers = {
            paper: entry.values
            for paper, entry in translation.papers.items()
            if meaning_of(entry.values.get("status", "")) in (ACTIVE, None)
        }
        accepted = sum(1 for _, accepts in self.by_paper.values() if accepts)
        known = self.early
        if known is None:
            known = (
                set(papers)
                if is_early(len(papers.keys() - self.by_paper.keys()), accepted)
                else set()
            )
        own_words = set(map(fold, translation.batch.chosen("statuses")))
        early = []
        for paper, entry in translation.papers.items():
            name, accepts = self.by_paper.get(paper, ("", None))
            entry.values["decided_as"] = name
            if paper not in papers or not name:
                continue
            if fold(name) in own_words or meaning_of(name) not in (ACTIVE, None):
                entry.values["status"] = name
            elif paper in known and accepts is False:
                entry.values["status"] = EARLY_REJECTED
                early.append(paper)
        if early:
            translation.report.warn(
                "Papers that the platform has rejected already get no more reviewers: "
                f"{listed(early)}. To keep them active, name their decision under [statuses]"
            )


def decided_as(status: str | None) -> dict[str, str]:
    """Returns a paper's `decided_as`, from a column that may hold a decision or another status."""
    return {} if status is None else {"decided_as": "" if verdict_of(status) is None else status}


EARLY_REJECTIONS = Format("early rejections", read_early_rejections, columns("rejected_early"))
