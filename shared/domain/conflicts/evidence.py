"""The evidence for a conflict of interest, and the question that would settle a suspicion."""

from base64 import b64encode
from collections.abc import Collection, Mapping
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b
from typing import Literal, NamedTuple

from peerage.shared.domain.names import fold

Certainty = Literal["certain", "suspected"]
# What an assignment does with a suspected pair.
Policy = Literal["avoid", "block", "warn"]
MEMBER_TRAIT = "member "
QuestionKind = Literal["institution", "domain", "person"]
# For each pair that the chair has cleared, the texts of the suspicions that the clearance covers.
# None covers every suspicion.
Clearances = Mapping[tuple[str, str], Collection[str] | None]


class Ground(IntEnum):
    """The kinds of evidence. A pair is shown with the first that it has. The numbers are stored."""

    AUTHOR = 0
    COLLABORATOR = 1
    WORKPLACE = 2
    CO_SUBMITTER = 3
    COAUTHOR = 4
    DECLARED = 5
    # A member shares the conflicts of another committee entry, whose id is in place of a trait.
    OTHER_ENTRY = 6


class Question(NamedTuple):
    """Whether two names, domains or people are the same. It is a row of same.csv, unanswered."""

    kind: QuestionKind
    first: str
    second: str

    @property
    def subject(self) -> tuple[bool, frozenset[str]]:
        """What is asked, whichever side comes first and however each is capitalised."""
        return self.kind == "person", frozenset((fold(self.first), fold(self.second)))


Answers = Mapping[Question, bool]


class Evidence(NamedTuple):
    """Why a pair is in conflict."""

    ground: int  # a Ground
    text: str  # the declared reason, or a sentence whose missing subject is the reviewer
    is_certain: bool
    question: Question | None = None

    def sentence(self, reviewer: str) -> str:
        return self.text if self.ground == Ground.DECLARED else f"{reviewer} {self.text}"

    def is_among(self, cleared: Collection[str] | None) -> bool:
        return cleared is None or self.text in cleared


class Cause(NamedTuple):
    """A member's conflict with every paper that has a trait."""

    reviewer: str
    trait: str
    evidence: Evidence


@lru_cache(maxsize=2**16)
def trait(description: str) -> str:
    """Returns a short trait for a description, which may be too long for a database's index."""
    return b64encode(blake2b(description.encode(), digest_size=12).digest()).decode()


def member_trait(member: str) -> str:
    """Returns the trait of the papers that a member has surely written."""
    return MEMBER_TRAIT + member
