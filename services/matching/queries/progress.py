"""Who owes which reviews, who could step in, and which papers need attention."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np

from peerage.services.matching.formulation import alternates
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.sources import open_blend
from peerage.services.matching.queries import attention
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.api.progress import HowFar, OwedReview, PaperInNeed, Progress
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.errors import BadInputError, ValidationReport, listed
from peerage.shared.records import pairs, queries, reviews
from peerage.shared.results import assignments
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage import schema

_NAMED, _CONSIDERED = 3, 15  # emergency reviewers for a seat


def progress(context: QueryContext, question: HowFar) -> Progress:
    tx, scope, report = context.tx, context.scope, ValidationReport()
    base = _base(context, question)
    papers, committee = base.snapshot.participants.papers, base.snapshot.participants.committee
    shown = set(papers if question.only is None else question.only) - set(question.hidden)
    open_papers = [p.id for p in papers.values() if p.id in shown and not p.is_closed]
    seated = base.seats.keys() - base.lost.keys()
    chairs = by_paper(pair for pair in seated if base.seats[pair].role == "area_chair")
    reviewing = {pair for pair in seated if base.seats[pair].role == "reviewer"}
    seats = {pair for pair in reviewing if pair[0] in shown and not papers[pair[0]].is_closed}
    owed = sorted(
        seats - base.snapshot.reviewed, key=lambda p: (natural_key(p[1]), natural_key(p[0]))
    )
    stand_ins = _emergency_reviewers(context, base, seated, owed) if owed else {}

    settings = queries.settings(tx, scope, {}).decisions
    has_reviews = tx.execute(queries.active_pairs(scope, schema.reviews).limit(1)).first()
    scored = reviews.load(tx, scope, settings) if has_reviews else None
    reasons = attention.reasons(open_papers, scored, chairs, settings)
    may_tell = shown if question.only is not None or question.hidden else {p for p, _ in base.lost}
    gone = sorted(
        pair for pair, why in base.lost.items() if pair[0] in may_tell and why != "withdrawn"
    )
    if named := listed(f"{r} on paper {p} ({base.lost[p, r].replace('_', ' ')})" for p, r in gone):
        report.warn(f"Nobody owes these seats, which no longer hold; a refill fills them: {named}")
    return Progress(
        seats=len(seats),
        owed=[
            OwedReview(
                reviewer=reviewer,
                email=next(iter(committee[reviewer].addresses), ""),
                paper=paper,
                name=committee[reviewer].name,
                title=papers[paper].title,
                emergency_reviewers=stand_ins[paper, reviewer],
            )
            for paper, reviewer in owed
        ],
        attention=[
            PaperInNeed(paper=p, reasons=own, title=papers[p].title, area_chairs=chairs.get(p, []))
            for p, own in reasons.items()
        ],
        warnings=report.warnings,
    )


def _base(context: QueryContext, question: HowFar) -> BaseRun:
    tx, scope = context.tx, context.scope
    if question.pairs is None and (current := assignments.current(tx, scope.conference)):
        return BaseRun.of_run(tx, scope, context.blobs, current.id, {})
    given = [(pair.paper, pair.reviewer) for pair in question.pairs or ()]
    if question.pairs is None:
        given = sorted(pairs.proposed(tx, scope) | pairs.assigned(tx, scope))
    if not given:
        raise BadInputError(
            "There is no assignment, so nobody owes a review yet. Match first, or give the pairs: "
            "with --since, or in proposed.csv."
        )
    return BaseRun.of_pairs(tx, scope, [EarlierPair(paper=p, reviewer=r) for p, r in given], {})


def _emergency_reviewers(
    context: QueryContext, base: BaseRun, seated: Collection[PairIds], owed: Collection[PairIds]
) -> dict[PairIds, list[str]]:
    """Returns for each late seat the best who have room, and whom the hard rules allow in it."""
    formulation, settings = Formulation(base.snapshot, "reviewer"), base.settings
    with open_blend(formulation, settings, context.blobs, ValidationReport()) as blend:
        problem = formulation.problem(settings, blend.scores(), seated).essentials()
    barred = [*base.lost, *base.snapshot.reviewed, *base.snapshot.apart_from(seated)]
    barred += assignments.taken_off(context.tx, base.run.id) if base.run else ()
    formulation.forbid(problem.scores, barred, np.zeros(problem.width, bool), problem.kept)
    problem.scores.flat[problem.barred(problem.kept, np.arange(len(problem.demand)))] = FORBIDDEN
    with_room: defaultdict[str, list[str]] = defaultdict(list)
    for paper, _, _, reviewer, _, has_room in alternates.table(
        formulation, problem, seated, _CONSIDERED
    ):
        with_room[paper] += [reviewer] if has_room else []
    panels, late = by_paper(formulation.named(problem.kept)), {reviewer for _, reviewer in owed}
    stand_ins = {}
    for paper, reviewer in owed:
        others = [member for member in panels[paper] if member != reviewer]
        allowed = _within_quotas(formulation, problem, paper, others, with_room[paper])
        stand_ins[paper, reviewer] = sorted(allowed, key=late.__contains__)[:_NAMED]
    return stand_ins


def _within_quotas(
    formulation: Formulation, problem: Problem, paper: str, panel: list[str], candidates: list[str]
) -> list[str]:
    row, column_of = formulation.row_of[paper], formulation.column_of
    for quota in problem.quotas:
        taken = Counter(quota.classes[column_of[member]] for member in panel)
        classes = (quota.classes[column_of[candidate]] for candidate in candidates)
        candidates = [
            candidate
            for candidate, own in zip(candidates, classes, strict=True)
            if own < 0 or taken[own] < quota.most[row]
        ]
    return candidates
