"""What people and papers are called on a page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from peerage.shared.domain.people import Member, Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.storage.database import Tx

# A word that may be an id. A number could be a count, one in quotes or brackets is as typed, and
# an address that is spoken of as one is no more than that.
_ID = re.compile(r"(?<!\S)(?<!address )[^\W\d][\w.@+-]{0,250}(?<!\.)")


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

    def within(self, message: str) -> str:
        """Returns a message with a name before each committee member's id."""

        def named(match: re.Match[str]) -> str:
            word, name = match[0], self.person(match[0])
            is_ambiguous = word in self.papers or word in self.withdrawn or word.isalpha()
            return word if is_ambiguous or name == word else f"{name} ({word})"

        return _ID.sub(named, message)
