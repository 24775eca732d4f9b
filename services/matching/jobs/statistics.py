"""The statistics in an assignment's summary: totals, loads, open seats, bids and soft rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from peerage.services.matching.formulation import breaches
from peerage.services.matching.formulation.panels import AssignmentRequest, Panels
from peerage.services.matching.formulation.roles import MUTUAL
from peerage.services.matching.jobs import notices
from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.problem import MOST_OVER_THE_CAP, Quota
from peerage.shared.api.assignments import Breach, OpenSeats, SoftCost
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import MatchNotice


def summary_fields(
    filled: Sequence[Panels],
    settings: MatchingSettings,
    request: AssignmentRequest,
    report: ValidationReport,
) -> dict[str, Any]:
    """Returns a usable assignment's status, totals and loads, and warns of weak results."""
    reviewers, *chairs = filled
    problem, solved = reviewers.problem, reviewers.solved
    rows = problem.split(reviewers.pairs)[0]
    sums = np.bincount(rows, reviewers.scores, len(problem.demand)).astype(np.float64)
    total, sizes = float(sums.sum()), np.bincount(rows, minlength=len(sums))
    fields: dict[str, Any] = {
        "status": "feasible",
        "total": total,
        "worst_paper": sums[problem.demand > 0].min() if problem.demand.any() else None,
        "weakest_fit": (sums[sizes > 0] / sizes[sizes > 0]).min() if len(rows) else None,
        "loads": _loads(reviewers),
        "area_chair_loads": _loads(chairs[0]) if chairs else {},
    }
    if not request.fill:
        return fields
    is_short = any(panels.shortage or any(open_seats(panels)) for panels in filled)
    if not (is_short or (solved and not solved.optimal)):
        fields["status"] = "optimal"
    fields |= {"bound": total, "gap": 0}
    if solved:
        elsewhere = total - solved.verdict.total  # the total of the papers that had no open seat
        fields |= {
            "bound": max(solved.bound + elsewhere, total),
            "gap": solved.verdict.gap,
            "costs": solved.costs,
        }
        if lottery := solved.solution.lottery:
            expected = (solved.verdict.expected or 0) - lottery.loss + elsewhere
            fields |= {
                "expected_total": expected,
                "entropy": lottery.entropy,
                "probabilities": "exact" if lottery.exact else "approximate",
                "mended_share": lottery.moved,
                "most_over_cap": 0 if lottery.exact or problem.cap == 1 else MOST_OVER_THE_CAP,
            }
    notices.warn_of_weak_panels(reviewers, sums, settings, request, report)
    notices.warn_of_weak_draws(filled, report)
    return fields


def soft_breaches(panels: Panels) -> list[tuple[Breach, int]]:
    """Returns each breach of a soft rule, with the number of times that its price is paid."""
    problem = panels.problem
    soft = {rule.name: rule for rule in problem.limits if rule.name not in problem.hard_rules}
    paid = []
    for breach in check.breaches(problem.with_only(*soft), panels.pairs) if soft else ():
        if rule := soft.get(breach.rule):
            times = 1
            if isinstance(rule, Quota):
                times = len(breach.pairs) - rule.most[breach.pairs[0] // problem.width]
            paid.append((breaches.describe(panels.formulation, breach), int(times)))
    return paid


def soft_costs(
    settings: MatchingSettings, paid: Sequence[tuple[Breach, int]]
) -> dict[str, SoftCost]:
    times = {rule: sum(n for breach, n in paid if breach.rule == rule) for rule in settings.soft}
    return {r: SoftCost(breaches=n, cost=round(n * settings.soft[r], 9)) for r, n in times.items()}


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
    """Returns the cases of two reviewers reviewing each other's papers, and warns of them.

    It also warns of any other hard rule that the kept seats break.
    """
    formulation = panels.formulation
    problem = panels.problem
    others = problem.with_only(*(rule for rule in problem.hard_rules if rule != MUTUAL))
    for breach in check.breaches(others, panels.pairs):
        report.note(breaches.as_notice(breaches.describe(formulation, breach)))
    mutual = replace(problem.with_only(), clash_rules=(Rings(MUTUAL, formulation.authors),))
    cases = [breach for breach in check.breaches(mutual, panels.pairs) if breach.rule == MUTUAL]
    if cases:
        report.note(MatchNotice.MUTUAL_REVIEWING(count=len(cases)))
    return [breaches.describe(formulation, breach) for breach in cases]


def bids(panels: Panels, pairs: Sequence[PairIds]) -> dict[str, tuple[int, int]]:
    """Returns, for each bid label, how many such bids were assigned and how many were made."""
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
