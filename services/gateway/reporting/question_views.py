"""The open questions behind suspected conflicts, with those first that bear on the assignment."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api import cursors
from peerage.shared.api.questions import OpenQuestion, OpenQuestions, Same
from peerage.shared.domain.conflicts import wording
from peerage.shared.domain.conflicts.detection import collector_paused
from peerage.shared.domain.conflicts.evidence import Question
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity.keys import Caller
from peerage.shared.records import same
from peerage.shared.records.conflicts import CONFLICT_KINDS, conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import runs, seating
from peerage.shared.storage.database import Tx

_MOST_IN_A_FILE = 2000


class _Weighed(NamedTuple):
    question: Question
    pairs: int
    assigned: int
    wanted: int
    example: tuple[str, str]  # a paper and a reviewer


def page(
    tx: Tx, viewer: Viewer, caller: Caller, limit: int, cursor: str | None = None
) -> OpenQuestions:
    """Returns some of the questions. Pairs on papers that the viewer may not see do not count."""
    scope, run = viewer.scope, runs.ASSIGNMENT.current(tx, viewer.scope.conference)
    ranked = _ranked(tx, scope, viewer, run.id if run else None)
    [start] = cursors.decode(cursor, [_is_position]) if cursor else [0]
    conflicts, participants = conflicts_of(tx, scope), participants_of(tx, scope)
    members = wording.members_by_reference(participants.committee.values()) if ranked else {}
    earlier = same.elsewhere(tx, scope) if caller.conference is None else {}
    items = []
    for question, pairs, assigned, wanted, (paper, reviewer) in ranked[start : start + limit]:
        evidence = next(e for e in conflicts.suspicions(paper, reviewer) if e.question == question)
        member, submission = participants.committee[reviewer], participants.papers[paper]
        items.append(
            OpenQuestion(
                **question._asdict(),
                question=wording.of_question(question, members, submission),
                pairs=pairs,
                assigned=assigned,
                wanted=wanted,
                example=wording.of_example(evidence, member, submission),
                earlier=earlier.get(question.subject),
            )
        )
    after = cursors.encode([start + limit]) if start + limit < len(ranked) else None
    return OpenQuestions(items=items, next_cursor=after, total=len(ranked))


def as_csv(tx: Tx, viewer: Viewer, caller: Caller) -> Iterator[bytes]:
    """Returns the first questions, and then the answers so far, so that it can replace same.csv."""
    columns = list(Same.model_fields | OpenQuestion.model_fields)
    items = [each.model_dump() for each in page(tx, viewer, caller, _MOST_IN_A_FILE).items]
    items += [each.model_dump() for each in answers(tx, viewer)]
    return csv_chunks(columns, ([each.get(name) for name in columns] for each in items))


def answers(tx: Tx, viewer: Viewer) -> list[Same]:
    """Returns the answers given. Those about people could tell of a hidden paper's conflicts."""
    given = same.listed(tx, viewer.scope)
    return [each for each in given if not (viewer.screen and each.kind == "person")]


def pairs_of(tx: Tx, viewer: Viewer, given: Iterable[Same]) -> set[PairIds]:
    """Returns the suspected pairs that these answers bear on, except those of hidden papers."""
    asked = {each.question.subject for each in given}
    return {
        (paper, reviewer)
        for question, suspects in conflicts_of(tx, viewer.scope).questions()
        if question.subject in asked
        for paper in suspects.keys() - viewer.screen.hidden
        for reviewer in suspects[paper]
    }


@cached_until_changed(*CONFLICT_KINDS)
@collector_paused()
def _ranked(tx: Tx, scope: Scope, viewer: Viewer, run: str | None) -> list[_Weighed]:
    seated: Mapping[str, list[str]] = {}
    wanted: Mapping[str, list[str]] = {}
    if run:
        seated = by_paper(seating.seats_of(tx, scope, run))
        blob = runs.ASSIGNMENT.find(tx, scope.conference, run).blobs.get(runs.WANTED)
        wanted = json.loads(viewer.blobs.get(blob)) if blob else {}
    weighed = []
    for question, suspects in conflicts_of(tx, scope).questions():
        count, with_seat, better = 0, [], []
        for paper in (papers := suspects.keys() - viewer.screen.hidden):
            count += len(suspects[paper])
            with_seat += [(paper, r) for r in suspects[paper].intersection(seated.get(paper, ()))]
            better += [(paper, r) for r in suspects[paper].intersection(wanted.get(paper, ()))]
        if count:
            example = min(with_seat or better or [(min(papers), min(suspects[min(papers)]))])
            kept_off = len({*better}.difference(with_seat))
            weighed.append(_Weighed(question, count, len(with_seat), kept_off, example))
    return sorted(weighed, key=lambda w: (not w.assigned, not w.wanted, -w.pairs, w.question))


def _is_position(value: object) -> bool:
    return type(value) is int and value >= 0
