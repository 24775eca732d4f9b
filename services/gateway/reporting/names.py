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
        return self.plain_name(reviewer) or reviewer

    def plain_name(self, reviewer: str) -> str:
        """Returns somebody's name for a table that has their id too: empty if it is unknown."""
        return member.name if (member := self.committee.get(reviewer)) else ""

    def plain_title(self, paper: str) -> str:
        record = self.papers.get(paper) or self.withdrawn.get(paper)
        return record.title if record else ""

    def title(self, paper: str) -> str:
        return self.plain_title(paper) or f"Paper {paper}"
