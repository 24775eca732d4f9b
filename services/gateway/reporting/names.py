"""What people and papers are called on a page."""

from collections.abc import Mapping
from dataclasses import dataclass

from peerage.shared.domain.people import Member, Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class Names:
    committee: Mapping[str, Member]
    papers: Mapping[str, Paper]
    withdrawn: Mapping[str, Paper]

    @classmethod
    def of(cls, tx: Tx, scope: Scope) -> "Names":
        participants = participants_of(tx, scope)
        return cls(participants.committee, participants.papers, withdrawn_papers(tx, scope))

    def person(self, reviewer: str) -> str:
        """Returns somebody's name, or their id if they have none or have gone."""
        member = self.committee.get(reviewer)
        return member.name if member and member.name else reviewer

    def title(self, paper: str) -> str:
        record = self.papers.get(paper) or self.withdrawn.get(paper)
        return record.title if record and record.title else f"Paper {paper}"
