"""The open questions behind suspected conflicts, with those first that bear on the assignment."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from peerage.services.matching.queries.candidates import role_context
from peerage.shared.api import cursors
from peerage.shared.api.questions import OpenQuestion, OpenQuestions, QuestionsQuery
from peerage.shared.api.records import ROLES
from peerage.shared.domain.conflicts import wording
from peerage.shared.domain.conflicts.evidence import Question
from peerage.shared.domain.conflicts.pairs import Conflicts
from peerage.shared.records import same
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs, seating
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.runtime.rpc import QueryContext

Reviewers = Mapping[str, set[str]]  # by paper


class _Weighed(NamedTuple):
    question: Question
    pairs: int
    assigned: int
    wanted: int
    paper: str  # of the pair that serves as its example
    reviewer: str


def questions(context: QueryContext, query: QuestionsQuery) -> OpenQuestions:
    """Returns a page of the questions. Each has the pairs that it bears on, outside the screen."""
    tx, scope = context.tx, context.scope
    conflicts, hidden = conflicts_of(tx, scope), set(query.hidden)
    assigned: Reviewers = {}
    wanted: Reviewers = {}
    if conflicts.suspected and (run := runs.ASSIGNMENT.current(tx, scope.conference)):
        assigned, wanted = _bearing_on(context, run, conflicts)
    weighed = [
        _weigh(question, visible, assigned, wanted)
        for question, pairs in conflicts.questions()
        if (visible := {paper: own for paper, own in pairs.items() if paper not in hidden})
    ]
    weighed.sort(key=lambda w: (not w.assigned, not w.wanted, -w.pairs, w.question))
    [start] = cursors.decode(query.cursor, [_is_position]) if query.cursor else [0]
    stop = start + query.limit
    participants = participants_of(tx, scope)
    members = wording.members_by_reference(participants.committee.values())
    earlier = same.elsewhere(tx, scope) if query.with_earlier else {}
    items = []
    for question, pairs, seats, better, paper, reviewer in weighed[start:stop]:
        evidence = next(e for e in conflicts.suspicions(paper, reviewer) if e.question == question)
        who = participants.committee[reviewer].label
        items.append(
            OpenQuestion(
                **question._asdict(),
                question=wording.of_question(question, members, participants.papers[paper]),
                pairs=pairs,
                assigned=seats,
                wanted=better,
                example=f"Paper {paper}: {evidence.sentence(who)}",
                earlier=earlier.get(question.subject),
            )
        )
    after = cursors.encode([stop]) if stop < len(weighed) else None
    return OpenQuestions(items=items, next_cursor=after, total=len(weighed))


def _weigh(
    question: Question, pairs: Reviewers, assigned: Reviewers, wanted: Reviewers
) -> _Weighed:
    seats, better = (
        {paper: common for paper, own in pairs.items() if (common := own & among.get(paper, set()))}
        for among in (assigned, wanted)
    )
    counts = [sum(map(len, each.values())) for each in (pairs, seats, better)]
    paper, reviewers = min((seats or better or pairs).items())
    return _Weighed(question, counts[0], counts[1], counts[2], paper, min(reviewers))


def _bearing_on(
    context: QueryContext, run: StoredAssignment, conflicts: Conflicts
) -> tuple[Reviewers, Reviewers]:
    """Returns a run's seats, and the suspects who score above the weakest seat of a panel."""
    seated: dict[str, set[str]] = defaultdict(set)
    wanted: dict[str, set[str]] = defaultdict(set)
    for paper, reviewer in seating.seats_of(context.tx, context.scope, run.id):
        seated[paper].add(reviewer)
    committee = participants_of(context.tx, context.scope).committee.values()
    roles = {member.role for member in committee} if conflicts.policy != "warn" else set()
    for role in (role for role in ROLES if role in roles):
        own = role_context(context, run, role)
        row_of, column_of = own.formulation.row_of, own.formulation.column_of
        for paper in conflicts.suspected.papers() & row_of.keys():
            row = row_of[paper]
            scores = own.blend.rows(slice(row, row + 1))[0]
            panel = [scores[column_of[r]] for r in seated[paper] if r in column_of]
            weakest = min(panel) if panel and len(panel) >= own.problem.demand[row] else -np.inf
            suspects = conflicts.suspected.of_paper(paper).keys() - seated[paper]
            if own.problem.demand[row]:
                wanted[paper] |= {
                    r for r in suspects if r in column_of and scores[column_of[r]] > weakest
                }
    return seated, wanted


def _is_position(value: object) -> bool:
    return type(value) is int and value >= 0
