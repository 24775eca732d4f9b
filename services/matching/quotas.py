"""The rules on who may sit together on a paper, as quotas."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from peerage.services.matching.solvers.problem import Quota
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.catalogue.names import fold
from peerage.shared.catalogue.participants import Member
from peerage.shared.errors import Findings, listed, shown
from peerage.shared.ids import positions
from peerage.shared.matrix import Bools, Ints

AUTHOR = "author"
SAME_PERSON = "same_person"


class Groups:
    """If nobody is listed in the group `author`, it is those who wrote a submission."""

    def __init__(self, members: Sequence[Member], authors: Ints) -> None:
        self._groups = [{fold(group) for group in member.groups} for member in members]
        self._listed = set().union(*self._groups)
        for column in () if AUTHOR in self._listed else authors.tolist():
            self._groups[column].add(AUTHOR)

    def members(self, group: str | None) -> Bools:
        name = fold(group or "")
        return np.array([name in groups for groups in self._groups], bool)

    def warn_of_empty(self, settings: MatchingSettings, findings: Findings) -> None:
        named = [*settings.group_max, *settings.group_min, settings.reserve_group]
        for group in filter(None, named):
            if not self.members(group).any():
                known = listed(sorted(self._listed)) or "none"
                findings.warn(
                    f"No reviewer is in the group {shown(group)}; their groups are {known}"
                )


def of(
    settings: MatchingSettings, members: Sequence[Member], groups: Groups, demand: Ints
) -> Iterator[Quota]:
    """Only those that can bind."""
    one = np.ones_like(demand)
    quotas = [
        *(
            Quota(f"group_max.{group}", np.where(groups.members(group), 0, -1), most * one)
            for group, most in settings.group_max.items()
        ),
        *(
            Quota(
                f"group_min.{group}",
                np.where(groups.members(group), -1, 0),
                (demand - least).clip(0),
            )
            for group, least in settings.group_min.items()
        ),
        *(
            Quota(f"distinct.{field}", _shared([fold(getattr(m, field)) for m in members]), one)
            for field in dict.fromkeys(settings.distinct)
        ),
        Quota(SAME_PERSON, _shared([member.person_id for member in members]), one),
    ]
    return (quota for quota in quotas if (quota.classes >= 0).any() and (quota.most < demand).any())


def _shared(labels: list[str]) -> Ints:
    """A class for each label that several have."""
    classes = positions(label for label, count in Counter(labels).items() if label and count > 1)
    return np.array([classes.get(label, -1) for label in labels])
