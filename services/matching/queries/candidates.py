"""The members who could take a seat on one paper, and the rules that each would break."""

from collections.abc import Collection

import numpy as np

from peerage.services.matching.formulation.breaches import LAST_PLACE
from peerage.services.matching.formulation.oversight import senior_objection
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot, load_snapshot
from peerage.services.matching.formulation.sources import estimated_among
from peerage.services.matching.queries.blends import blend_of
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.api.assignments import Candidate, Candidates, CandidatesQuery
from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import Role
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import duplicates
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.hierarchy import SENIOR, lasting_seniors
from peerage.shared.domain.panel_rules import APART
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.numerics.arrays import Bools, Ints
from peerage.shared.records.participants import PARTICIPANT_KINDS, participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import assignments, runs, seating
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage.database import Tx

_BARRED = "barred"  # by a conflict, a suspected one or a decline


@cached_until_changed(*PARTICIPANT_KINDS)
def _seated(tx: Tx, scope: Scope, run: str, role: Role) -> Ints:
    """Returns the numbers of a run's pairs of one role."""
    formulation = Formulation(load_snapshot(tx, scope, MatchingSettings(), conflicts_of=()), role)
    return formulation.pair_numbers(seating.seats_of(tx, scope, run))


def candidates(context: QueryContext, question: CandidatesQuery) -> Candidates:
    """Returns the members who could join the paper, by score. Those who break a rule come last."""
    tx, scope, paper = context.tx, context.scope, question.paper
    run = assignments.usable(tx, scope.conference, question.run)
    participants_of(tx, scope).paper(paper)
    seated = {
        r.reviewer: r.role
        for r in tx.execute(runs.rows(Kind.ASSIGNMENT, run.id).filter_by(paper=paper))
    }
    if question.replacing and question.replacing not in seated:
        raise BadInputError(f"{question.replacing!r} is not assigned to paper {paper!r}.")
    role = seated.get(question.replacing, "reviewer")
    if role == SENIOR:
        raise BadInputError("A senior area chair goes with the area chair: replace the area chair.")
    settings = run.summary.settings
    formulation = Formulation(load_snapshot(tx, scope, settings, [paper]), role)
    blend = blend_of(tx, scope, context.blobs, role, settings)
    problem = formulation.problem(settings)
    row = formulation.row_of[paper]
    joining = row * len(formulation.members) + np.arange(len(formulation.members))
    ruled_out = _ruled_out(formulation, paper, seated, joining)
    eligible = ~np.any([*ruled_out.values()], axis=0)
    if question.only:
        eligible = np.array([name == question.only for name in formulation.column_of], bool)
    if question.under is not None:
        senior_of = run.summary.seniors
        eligible &= [
            role == "reviewer" or senior_of.get(m) in question.under for m in formulation.column_of
        ]
    leaving = formulation.pair_numbers([(paper, question.replacing or "")])
    pairs = np.setdiff1d(_seated(tx, scope, run.id, role), leaving, assume_unique=True)
    pairs = formulation.without_papers(pairs, question.hidden)  # As in `BaseRun.breaches_of`.
    breaks, (_, load) = _would_break(problem, pairs, joining), problem.counts(pairs)
    withheld = formulation.places_withheld(seating.seats_of(tx, scope, run.id), question.hidden)
    breaks[LAST_PLACE] = (problem.max_load - load <= withheld) & ~breaks["max_load"]
    if question.only:
        breaks = _by_cause(ruled_out, formulation.snapshot, (paper, question.only)) | breaks
    others = (r for r in seated if r != question.replacing)
    apart = formulation.pair_numbers(formulation.snapshot.apart_from((paper, r) for r in others))
    breaks[APART] = np.isin(joining, apart)  # Members of other roles count too.
    if role == "area_chair" and formulation.snapshot.has_seniors:
        breaks[SENIOR] = _ruled_out_by_seniors(formulation, run, paper)
    scores = blend.rows(slice(row, row + 1))[0]
    ranked = np.lexsort((-scores, np.any([*breaks.values()], axis=0)))
    ranked = ranked[eligible[ranked]][: question.limit]
    # These rules forbid the swap whoever the candidate is, so they are added after the ranking.
    if question.replacing:
        for rule in _holding(formulation.snapshot, (paper, question.replacing)):
            breaks[rule] = np.ones(len(joining), bool)
    parts = dict(zip(np.sort(ranked), blend.parts(joining[np.sort(ranked)]), strict=True))
    named = [*seated, *(formulation.members[column].id for column in ranked.tolist())]
    estimated = set[str]()
    if TEXT in blend.weights:
        estimated = estimated_among(formulation.snapshot, context.blobs, paper, named)
    suspected = formulation.snapshot.conflicts.suspected.of_paper(paper)
    return Candidates(
        estimated_seats=[name for name in seated if name in estimated],
        open_seats=max(problem.remaining(pairs)[0][row], 0),
        items=[
            Candidate(
                reviewer=formulation.members[column].id,
                score=scores[column],
                parts=parts[column],
                is_estimated=formulation.members[column].id in estimated,
                is_suspected=formulation.members[column].id in suspected,
                load=load[column],
                max_load=problem.max_load[column],
                breaks=[rule for rule, members in breaks.items() if members[column]],
            )
            for column in ranked.tolist()
        ],
    )


def _ruled_out(
    formulation: Formulation, paper: str, seated: Collection[str], joining: Ints
) -> dict[str, Bools]:
    """Returns, for each reason, a mask of the members who are never suggested for the paper."""
    snapshot = formulation.snapshot
    others = duplicates.other_ids(snapshot.committee)
    same = formulation.pair_numbers(
        (paper, each) for r in seated for each in (r, *others.get(r, ()))
    )
    barred = formulation.pair_numbers([*snapshot.conflicts.kept_apart, *snapshot.declines])
    other_tracks = np.zeros(len(joining), bool)
    for papers, outsiders in formulation.tracks:
        other_tracks |= papers[formulation.row_of[paper]] & outsiders
    return {
        _BARRED: np.isin(joining, barred),
        "seated": np.isin(joining, same),
        "track": other_tracks,
    }


def _holding(snapshot: MatchingSnapshot, seat: PairIds) -> list[str]:
    """Returns the rules that keep a member in their seat."""
    firm = {"assigned": snapshot.pins, "written": snapshot.written}
    return [rule for rule, pairs in firm.items() if seat in pairs]


def _by_cause(
    ruled_out: dict[str, Bools], snapshot: MatchingSnapshot, pair: PairIds
) -> dict[str, Bools]:
    """Returns `ruled_out` with the reason "barred" renamed to this pair's specific cause."""
    cause = "declined" if pair in snapshot.declines else "suspected_conflict"
    if pair in snapshot.conflicts.barred:
        cause = "conflict"
    return {cause if name == _BARRED else name: members for name, members in ruled_out.items()}


def _ruled_out_by_seniors(chairs: Formulation, run: StoredAssignment, paper: str) -> Bools:
    snapshot = chairs.snapshot
    senior_of = lasting_seniors(snapshot.participants.committee, run.summary.seniors)
    return np.array(
        [bool(senior_objection(snapshot, senior_of, (paper, c))) for c in chairs.column_of]
    )


def _would_break(problem: Problem, pairs: Ints, joining: Ints) -> dict[str, Bools]:
    """Returns, for each hard rule, a mask of the members who would break it by joining."""
    problem = problem.with_hard_rules()
    breaks = {"max_load": problem.remaining(pairs)[2] <= 0}
    for rule in problem.clash_rules:
        barred = rule.barred(pairs, joining[:1] // problem.width, problem.width)
        breaks[rule.name] = np.isin(joining, barred)
    for quota in problem.quotas:
        breaks[quota.name] = (quota.classes >= 0) & (quota.room(quota.cells(joining), pairs) == 0)
    return breaks
