"""What a chair would object to in a panel, even if it keeps every rule, and words for its fit."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from statistics import median
from typing import Literal, NamedTuple, get_args

import numpy as np

from peerage.shared.domain.names import fold
from peerage.shared.domain.people import CoupleIds, Member, PairIds

# From the worst to the mildest.
ConcernKind = Literal[
    "lost_seat",
    "open_seat",
    "broken_rule",
    "suspected_conflict",
    "far_from_topic",
    "unwilling",
    "colleagues",
    "coauthors",
    "newcomers",
]
SEVERITY: dict[str, int] = {kind: place for place, kind in enumerate(get_args(ConcernKind))}

_NEWCOMER_GROUP = re.compile(
    r"(first[ _-]?time(r|[ _-]reviewer)?|new(comer|[ _-]reviewer)?|novice|junior"
    r"|(phd[ _-])?student)s?"
)
_FEW_PUBLICATIONS = 2
# A panel is far from its topic if its best expert is under this share of the median panel's; or
# under the second share, and also an outlier.
_FAR, _PERHAPS_FAR = 0.5, 0.8
_MOST_FAR, _ALWAYS_ROOM_FOR = 0.1, 5  # a share of all panels, and a number of them
# Each word with the share of the median panel's fit from which it applies.
_FIT_WORDS = {"strong": 1.15, "good": 0.85, "fair": 0.6}


class Concern(NamedTuple):
    kind: ConcernKind
    people: tuple[str, ...] = ()
    detail: str = ""  # the workplace, the rule, or what the panel lacks
    problem: str = ""  # why a seat is lost


@dataclass(frozen=True)
class PanelJudge:
    """Finds the concerns of any panel, whether it is assigned or only considered."""

    committee: Mapping[str, Member]
    workplaces: Mapping[str, Mapping[str, str]]  # by member: each workplace's key and its name
    coauthors: Collection[CoupleIds]
    newcomers: Collection[str]
    unwilling: Container[PairIds]
    close_enough: float | None  # the expertise that somebody on each panel should have

    def concerns(self, paper: str, expertise: Mapping[str, float | None]) -> list[Concern]:
        """Returns a panel's concerns, the worst first.

        `expertise` has its reviewers and area chairs, each with their score for the paper's topic.
        """
        people = sorted(expertise)
        reviewers = tuple(name for name in people if self.committee[name].role == "reviewer")
        found = []
        if self._are_far([expertise[name] for name in reviewers]):
            found.append(Concern("far_from_topic", reviewers))
        found += [Concern("unwilling", (r,)) for r in people if (paper, r) in self.unwilling]
        found += self._colleagues(people)
        found += self._coauthors(people)
        if reviewers and all(name in self.newcomers for name in reviewers):
            found.append(Concern("newcomers", reviewers))
        return found

    def _are_far(self, scores: Sequence[float | None]) -> bool:
        known = [score for score in scores if score is not None]
        return bool(known) and self.close_enough is not None and max(known) < self.close_enough

    def _coauthors(self, people: Sequence[str]) -> list[Concern]:
        """Returns a concern for each couple, or just one if all of them wrote with each other."""
        couples = [couple for couple in combinations(people, 2) if couple in self.coauthors]
        if len(couples) > 1:
            team = tuple(sorted({name for couple in couples for name in couple}))
            if len(couples) == comb(len(team), 2):
                return [Concern("coauthors", team)]
        return [Concern("coauthors", couple) for couple in couples]

    def _colleagues(self, people: Sequence[str]) -> Iterator[Concern]:
        staff: dict[str, list[str]] = {}
        for name in people:
            for key in self.workplaces.get(name, ()):
                staff.setdefault(key, []).append(name)
        groups = [(key, own) for key, own in staff.items() if len(own) > 1]
        told: list[set[str]] = []  # A name and a domain often show the same colleagues.
        for key, own in sorted(groups, key=lambda group: -len(group[1])):
            if not any(each.issuperset(own) for each in told):
                told.append(set(own))
                yield Concern("colleagues", tuple(own), self.workplaces[own[0]][key])


def close_enough(best_of_panels: Sequence[float]) -> float | None:
    """Returns the expertise under which a panel's best reviewer counts as far from the topic.

    Sources of scores have no common scale, so panels are compared with each other. None means that
    the scores tell too little for that.
    """
    if len(best_of_panels) < 2:
        return None
    low, middle, high = np.quantile(best_of_panels, [0.25, 0.5, 0.75]).tolist()
    if high <= 0:
        return None
    middle = middle if middle > 0 else high
    outlying = min(low - 1.5 * (high - low), _PERHAPS_FAR * middle)  # Tukey's lower fence
    # In a large conference a long tail of low scores must not put the mark on most of it.
    most = max(int(_MOST_FAR * len(best_of_panels)), _ALWAYS_ROOM_FOR)
    tail = sorted(best_of_panels)[: most + 1][-1]
    return float(min(max(_FAR * middle, outlying), max(tail, 1e-3 * middle)))


def newcomers_among(committee: Iterable[Member], publications: Mapping[str, int]) -> set[str]:
    """Returns the reviewers in a group such as `first-timer`, or with very few publications.

    An archive counts as small only if the median reviewer's is at least twice as large.
    """
    reviewers = [member for member in committee if member.role == "reviewer"]
    usual = median([publications.get(member.id, 0) for member in reviewers] or [0])
    few = min(_FEW_PUBLICATIONS, usual / 2) if usual > _FEW_PUBLICATIONS else -1

    def is_newcomer(member: Member) -> bool:
        groups = [fold(group) for group in member.groups]
        if any(map(_NEWCOMER_GROUP.fullmatch, groups)):
            return True
        return "senior" not in groups and publications.get(member.id, 0) <= few

    return {member.id for member in reviewers if is_newcomer(member)}


class FitScale(NamedTuple):
    """Words for a fit, by how it compares with the median panel of its run."""

    typical: float

    @classmethod
    def of(cls, fits: Iterable[float | None]) -> "FitScale":
        return cls(median([fit for fit in fits if fit is not None] or [0]))

    @property
    def floors(self) -> dict[str, float]:
        """The fit from which each word applies. Below the last, a fit is weak."""
        return {word: round(share * self.typical, 9) for word, share in _FIT_WORDS.items()}

    def word(self, fit: float | None) -> str:
        if fit is None or self.typical <= 0:
            return ""
        return next((w for w, share in _FIT_WORDS.items() if fit >= share * self.typical), "weak")
