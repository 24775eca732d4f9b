"""What peerage tells a chair beside a result, as typed facts.

A job records a `Notice`: a code, with the papers, people and values that it concerns. The sentence
is put together only when somebody reads it, by `api/notices.py`, from this package's templates.
Runs store their notices, so a released code keeps its name and its values' names.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from peerage.shared.notices.model import Action, Notice, Severity, Wording
from peerage.shared.notices.of_assignments import MatchNotice
from peerage.shared.notices.of_checks import CheckNotice
from peerage.shared.notices.of_inputs import FileNotice, PeopleNotice, RecordNotice
from peerage.shared.notices.of_letters import LetterNotice
from peerage.shared.notices.of_recruiting import RecruitingNotice
from peerage.shared.notices.of_results import (
    DecisionNotice,
    ExportNotice,
    RunNotice,
    ScoreNotice,
)

_OF_INPUTS = FileNotice, RecordNotice, PeopleNotice
_OF_RESULTS = RunNotice, CheckNotice, ScoreNotice, MatchNotice, DecisionNotice, RecruitingNotice
_OF_OUTPUTS = ExportNotice, LetterNotice
WORDINGS: dict[str, Wording] = {
    member.code: member.value
    for codes in (*_OF_INPUTS, *_OF_RESULTS, *_OF_OUTPUTS)
    for member in codes
}

LARGEST_GROUP = 2000


def grouped(notices: Iterable[Notice]) -> list[list[Notice]]:
    """Sorts notices into the groups that are told in one sentence.

    Of a very large group only the first notices stay, and the last of them counts for the rest.
    A group that holds something back stays whole, as the chair has to act on every item.
    """
    groups: defaultdict[object, list[Notice]] = defaultdict(list)
    for notice in notices:
        wording = WORDINGS[notice.code]
        group = groups[notice.code, *map(notice.values.get, wording.common_fields)]
        if len(group) < LARGEST_GROUP or wording.severity == "held_back":
            group.append(notice)
        else:
            group[-1] = replace(group[-1], count=group[-1].count + notice.count)
    return list(groups.values())


__all__ = [
    "LARGEST_GROUP",
    "WORDINGS",
    "Action",
    "CheckNotice",
    "DecisionNotice",
    "ExportNotice",
    "FileNotice",
    "LetterNotice",
    "MatchNotice",
    "Notice",
    "PeopleNotice",
    "RecordNotice",
    "RecruitingNotice",
    "RunNotice",
    "ScoreNotice",
    "Severity",
    "grouped",
]
