"""The figures of an assignment's summary, and the warnings that come with them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from peerage.services.matching.formulation import breaches
from peerage.services.matching.formulation.panels import AssignmentRequest, Panels
from peerage.services.matching.formulation.roles import MUTUAL
from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.pricing import best_sums
from peerage.services.matching.solvers.problem import MOST_OVER_THE_CAP, Quota
from peerage.shared.api.assignments import Breach, OpenSeats, SoftCost
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.errors import ValidationReport, counted, listed
from peerage.shared.numerics.arrays import Floats

_NOTABLE_GAP = 0.01


def of_pairs(
    filled: Sequence[Panels],
    settings: MatchingSettings,
    request: AssignmentRequest,
    report: ValidationReport,
) -> dict[str, Any]:
    """Returns the fields of the summary that only a run with pairs has."""
    reviewers, *chairs = filled
    problem, solved = reviewers.problem, reviewers.solved
    rows = problem.split(reviewers.pairs)[0]
    sums = np.bincount(rows, reviewers.scores, len(problem.demand)).astype(np.float64)
    total = float(sums.sum())
    figures: dict[str, Any] = {
        "status": "feasible",
        "total": total,
        "worst_paper": sums[problem.demand > 0].min() if problem.demand.any() else None,
        "loads": _loads(reviewers),
        "area_chair_loads": _loads(chairs[0]) if chairs else {},
    }
    if not request.fill:
        return figures
    is_short = any(panels.shortage or any(open_seats(panels)) for panels in filled)
    if not (is_short or (solved and not solved.optimal)):
        figures["status"] = "optimal"
    figures |= {"bound": total, "gap": 0}
    if solved:
        elsewhere = total - solved.verdict.total  # on the papers that had no open seat
        figures |= {
            "bound": max(solved.bound + elsewhere, total),
            "gap": solved.verdict.gap,
            "costs": solved.costs,
        }
        if lottery := solved.solution.lottery:
            expected = (solved.verdict.expected or 0) - lottery.loss + elsewhere
            figures |= {
                "expected_total": expected,
                "entropy": lottery.entropy,
                "probabilities": "exact" if lottery.exact else "approximate",
                "mended_share": lottery.moved,
                "most_over_cap": 0 if lottery.exact or problem.cap == 1 else MOST_OVER_THE_CAP,
            }
    _warn_of_floors(reviewers, sums, settings, request, report)
    _warn_of_draws(filled, report)
    return figures


def _warn_of_draws(filled: Sequence[Panels], report: ValidationReport) -> None:
    """Warns where a draw protects less than the settings ask for."""
    for panels in filled:
        if panels.solved is None:
            continue
        noun, cap = panels.formulation.noun, panels.solved.totals.problem.cap
        if cap > panels.problem.cap:
            report.warn(
                f"There are too few {noun}s for max_probability {float(panels.problem.cap):g}, so "
                f"theirs is {float(cap):g}"
            )
        if undrawn := panels.solved.undrawn:
            report.warn(
                f"There are too few {noun}s for max_probability {float(panels.problem.cap):g} in "
                f"{counted(undrawn, 'seat')}, so those were not drawn"
            )
        if lottery := panels.solved.solution.lottery:
            if (gap := panels.solved.verdict.gap) > _NOTABLE_GAP and not panels.shortage:
                report.warn(f"The {noun}s' probabilities may be {gap:.1%} worse than the best ones")
            if lottery.among:
                report.warn(
                    f"The rules are so tight that the {noun}s were drawn among only "
                    f"{counted(lottery.among, 'whole assignment')}: whoever knows one pair can "
                    "guess others"
                )


def soft_breaches(panels: Panels) -> list[tuple[Breach, int]]:
    """Returns each breach of a soft rule, and how many times its price is paid for it."""
    problem = panels.problem
    soft = {rule.name: rule for rule in problem.limits if rule.name not in problem.hard_rules}
    paid = []
    for breach in check.breaches(problem.with_only(*soft), panels.pairs) if soft else ():
        if rule := soft.get(breach.rule):
            times = 1
            if isinstance(rule, Quota):
                times = len(breach.pairs) - rule.most[breach.pairs[0] // problem.width]
            paid.append((breaches.described(panels.formulation, breach), int(times)))
    return paid


def soft_costs(
    settings: MatchingSettings, paid: Sequence[tuple[Breach, int]]
) -> dict[str, SoftCost]:
    times = {rule: sum(n for breach, n in paid if breach.rule == rule) for rule in settings.soft}
    return {r: SoftCost(breaches=n, cost=round(n * settings.soft[r], 9)) for r, n in times.items()}


def _warn_of_floors(
    panels: Panels,
    sums: Floats,
    settings: MatchingSettings,
    request: AssignmentRequest,
    report: ValidationReport,
) -> None:
    problem = panels.problem
    papers = panels.formulation.papers
    sums = np.where(problem.demand > 0, sums, np.inf)
    if settings.min_paper_score is not None:
        under = [papers[at].id for at in np.flatnonzero(sums < settings.min_paper_score - 1e-7)]
        if under:
            report.warn(f"Papers that stay under min_paper_score: {listed(under, 100)}")
    elif settings.objective == "fair" and request.base is None:
        pinned = (sums <= sums.min() + 1e-9) & (sums >= best_sums(problem) - 1e-9)
        if pinned.any() and np.isfinite(sums.min()):
            names = listed(papers[at].id for at in np.flatnonzero(pinned))
            report.warn(
                f"Papers that already have their best reviewers pin the floor: {names}. "
                "To lift the others further, use the objective concave, or min_paper_score"
            )


def _loads(panels: Panels) -> dict[int, int]:
    """Returns how many members have each load."""
    return dict(sorted(Counter(panels.problem.counts(panels.pairs)[1].tolist()).items()))


def open_seats(panels: Panels) -> Iterator[OpenSeats]:
    formulation = panels.formulation
    unfilled = panels.problem.remaining(panels.pairs)[0]
    for row in np.flatnonzero(unfilled > 0).tolist():
        yield OpenSeats(
            paper=formulation.papers[row].id, role=formulation.role, seats=unfilled[row]
        )


def mutual_reviewing(panels: Panels, report: ValidationReport) -> list[Breach]:
    """Returns the cases of mutual reviewing and warns of them.

    It also warns of the other hard rules that pairs which had to stay break.
    """
    formulation = panels.formulation
    problem = panels.problem
    others = problem.with_only(*(rule for rule in problem.hard_rules if rule != MUTUAL))
    for breach in check.breaches(others, panels.pairs):
        report.warn(
            f"Among pairs that had to stay, {breaches.described(formulation, breach).message}"
        )
    mutual = replace(problem.with_only(), clash_rules=(Rings(MUTUAL, formulation.authors),))
    cases = [breach for breach in check.breaches(mutual, panels.pairs) if breach.rule == MUTUAL]
    if cases:
        report.warn(f"Two reviewers review each other's papers in {counted(len(cases), 'case')}")
    return [breaches.described(formulation, breach) for breach in cases]


def bids(panels: Panels, pairs: Sequence[PairIds]) -> dict[str, tuple[int, int]]:
    """Returns for each kind of the reviewers' bids how many were assigned, and how many made."""
    formulation = panels.formulation
    by_paper = formulation.snapshot.bids
    chairs = formulation.snapshot.participants.committee.keys() - formulation.column_of.keys()
    made = Counter(chain.from_iterable(own.values() for own in by_paper.values()))
    made -= Counter(own[chair] for own in by_paper.values() for chair in chairs & own.keys())
    met = Counter(by_paper[p].get(reviewer) for p, reviewer in pairs if p in by_paper)
    counts: dict[str, tuple[int, int]] = {}
    for bid, number in made.items():
        assigned, all_made = counts.get(_label(bid), (0, 0))
        counts[_label(bid)] = assigned + met[bid], all_made + number
    return dict(sorted(counts.items()))


def _label(bid: ScaleValue) -> str:
    return bid if isinstance(bid, str) else f"{bid:.2g}"
