"""The rules on which reviewers may be assigned to the same paper."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from peerage.shared.domain import duplicates
from peerage.shared.domain.ids import positions
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member, Paper
from peerage.shared.errors import BadInputError, Fault, listed, shown
from peerage.shared.numerics.arrays import Bools, Ints

AUTHOR = "author"
SAME_PERSON = "same_person"
COAUTHORS = "coauthors"
DISTINCT_COAUTHORS = "distinct.coauthors"
APART = "apart"


class RuleSettings(Protocol):
    """The matching settings that panel rules are built from."""

    @property
    def group_max(self) -> Mapping[str, int]: ...
    @property
    def group_min(self) -> Mapping[str, int]: ...
    @property
    def distinct(self) -> Sequence[str]: ...


class PanelRule(NamedTuple):
    """Sorts members into classes, and limits how many of any one class a paper may have."""

    name: str
    classes: Ints  # (members,); -1 for a member whom the rule does not concern
    most: Ints  # (papers,)


class Groups:
    """Members' groups. Unless somebody is listed in `author`, that group is the papers' authors."""

    def __init__(self, members: Sequence[Member], authors: Collection[str]) -> None:
        self._groups = [{fold(group) for group in member.groups} for member in members]
        self.listed: set[str] = set().union(*self._groups)
        if AUTHOR not in self.listed:
            for member, groups in zip(members, self._groups, strict=True):
                if member.id in authors:
                    groups.add(AUTHOR)

    def members(self, group: str | None) -> Bools:
        """Returns whether each member is in the group."""
        name = fold(group or "")
        return np.array([name in groups for groups in self._groups], bool)

    def require(self, group: str, field: str) -> None:
        """Refuses a group that has no member, as its name is then probably mistyped."""
        if not self.members(group).any():
            known = listed(sorted(self.listed)) or "none"
            raise BadInputError(
                f"No reviewer is in the group {shown(group)}. The reviewers' groups are {known}. "
                "Nothing was changed.",
                [Fault(field=field, message="names no group of reviewers")],
            )


def demand_of(papers: Iterable[Paper], usual: int) -> Ints:
    """Returns how many reviewers each paper needs, ignoring whether it was rejected early."""
    return np.array([usual if p.reviewers_needed is None else p.reviewers_needed for p in papers])


def distinct_fields(settings: RuleSettings) -> list[str]:
    """Returns the member fields, such as institution, that must differ within a panel."""
    return [field for field in dict.fromkeys(settings.distinct) if field != COAUTHORS]


def binding_rules(
    settings: RuleSettings, members: Sequence[Member], groups: Groups, demand: Ints
) -> list[PanelRule]:
    """Returns the rules that some panel of these members could break."""
    one = np.ones_like(demand)
    rules = []
    for group, most in settings.group_max.items():
        inside = np.where(groups.members(group), 0, -1)
        rules.append(PanelRule(f"group_max.{group}", inside, most * one))
    for group, least in settings.group_min.items():
        outside = np.where(groups.members(group), -1, 0)
        rules.append(PanelRule(f"group_min.{group}", outside, (demand - least).clip(0)))
    for field in distinct_fields(settings):
        labels = [fold(getattr(member, field)) for member in members]
        rules.append(PanelRule(f"distinct.{field}", _shared_labels(labels), one))
    persons = duplicates.likely_persons(members)
    rules.append(PanelRule(SAME_PERSON, _shared_labels([persons[m.id] for m in members]), one))
    return [rule for rule in rules if (rule.classes >= 0).any() and (rule.most < demand).any()]


def _shared_labels(labels: list[str]) -> Ints:
    """Numbers each label that several members share. Other members get -1."""
    classes = positions(label for label, count in Counter(labels).items() if label and count > 1)
    return np.array([classes.get(label, -1) for label in labels])
