"""Explaining a shortage: who lacks how many reviews, under which rule, and which swaps help."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product, zip_longest

import numpy as np

from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.solvers import chains, cuts
from peerage.services.matching.solvers.chains import Move
from peerage.services.matching.solvers.objectives import Solved
from peerage.services.matching.solvers.problem import Problem, Solution
from peerage.shared.api.assignments import MOST_SWAPS, Fix, Shortage, Swap
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.errors import counted, listed
from peerage.shared.numerics.arrays import Ints

_MOST_SEARCHES = 20


def explain(formulation: Formulation, solved: Solved, fixes: list[Fix]) -> Shortage:
    """Describes the shortage of an incomplete solution, and offers these fixes."""
    problem = solved.totals.problem
    missing = _missing(problem, solved)
    if cut := cuts.explain(problem, solved.totals.under().pairs):
        is_serving = np.array([not member.dropped_out for member in formulation.members], bool)
        cut = replace(cut, reviewers=cut.reviewers[is_serving[cut.reviewers]])
        rule, explanation = _of_loads(formulation, problem, cut)
        papers, members = cut.papers, cut.reviewers
        if missing > cut.missing:
            explanation += f" With the other rules, {missing:,} are missing."
    else:
        alone = (r for r in problem.hard_rules if problem.missing(solved.totals.under(r).pairs))
        together = list(problem.hard_rules)
        if problem.cap < 1:
            together.append("max_probability")
        binding = list(islice(alone, 1)) or together
        rule = listed(binding)
        papers, members = _contended(problem, solved.solution)
        who = f"{counted(len(papers), 'paper')} and {counted(len(members), formulation.noun)}"
        rules = listed(f"`{each}`" for each in binding)
        explanation = f"Under {rules}, {who} cannot all get their reviews: {missing:,} missing."
    if not solved.totals.impossible:
        explanation += " The search ended without proving that no full assignment exists."
    if fixes:
        explanation += f" To fix it, {', or '.join(fix.description for fix in fixes)}."
    return Shortage(
        role=formulation.role,
        rule=rule,
        papers=[formulation.papers[row].id for row in papers.tolist()],
        reviewers=[formulation.members[column].id for column in members.tolist()],
        missing=missing,
        proven=solved.totals.impossible,
        explanation=explanation,
        fixes=fixes,
    )


def joined(of_roles: Sequence[Shortage]) -> Shortage | None:
    """Returns the first role's shortage with those of the others, so that each fix mends them all.

    If one of the roles has no fix, none is offered.
    """
    if len(of_roles) < 2:
        return next(iter(of_roles), None)
    first, *others = of_roles
    fixes = [
        Fix(
            description=", and ".join(fix.description for fix in together),
            settings={name: value for fix in together for name, value in fix.settings.items()},
            papers=[record for fix in together for record in fix.papers],
            reviewers=[record for fix in together for record in fix.reviewers],
        )
        for together in product(first.fixes, *(each.fixes[:1] for each in others))
    ]
    also = (f" Also short of {each.role.replace('_', ' ')}s: {each.explanation}" for each in others)
    return first.model_copy(
        update={
            "papers": list(dict.fromkeys(paper for each in of_roles for paper in each.papers)),
            "reviewers": [member for each in of_roles for member in each.reviewers],
            "explanation": first.explanation + "".join(also),
            "fixes": fixes,
        }
    )


def _missing(problem: Problem, solved: Solved) -> int:
    """Counts the missing reviews. One review can fill both an open seat and a minimum load."""
    if solved.solution.lottery and solved.verdict.missing:
        return math.ceil(solved.verdict.missing)
    unfilled, underload, _ = problem.remaining(solved.solution.pairs)
    return int(unfilled.sum() or underload.sum())


def _of_loads(formulation: Formulation, problem: Problem, cut: cuts.Cut) -> tuple[str, str]:
    """Returns the rule and the explanation of a shortage due only to loads or eligibility."""
    papers = counted(len(cut.papers), "paper")
    members = counted(len(cut.reviewers), formulation.noun)
    needed = counted(cut.needed, "review")
    offered = cut.needed - cut.missing
    lack = f"{offered:,}: {cut.missing:,} missing."
    if cut.rule == "min_load":
        text = f"{members} must give at least {needed}, and the {papers} open to them can take"
        return formulation.setting("min_load"), f"{text} {lack}"
    eligible = np.array([np.isfinite(problem.scores[row]).sum() for row in cut.papers])
    rule = (
        "eligibility"
        if (eligible < problem.demand[cut.papers]).any()
        else formulation.setting("max_load")
    )
    if not len(cut.reviewers) and not offered:
        return rule, f"No {formulation.noun} can take {papers}: {cut.missing:,} missing."
    return rule, f"{papers} must get {needed}, and the {members} eligible there can give {lack}"


def _contended(problem: Problem, solution: Solution) -> tuple[Ints, Ints]:
    """Returns the papers and the members that a shortage concerns.

    Besides the papers that fall short, these include papers whose dual price shows that the
    shortage could as well have fallen on them.
    """
    unfilled, underload, _ = problem.remaining(solution.pairs)
    paper_prices = solution.prices.papers
    if underload.any() and not unfilled.any():
        members = np.flatnonzero(underload)
        return np.flatnonzero(np.isfinite(problem.scores[:, members]).any(axis=1)), members
    lowest = paper_prices.min()
    penalised = lowest < -np.abs(problem.scores_of(solution.pairs)).max(initial=0)
    papers = np.flatnonzero((unfilled > 0) | (penalised & (paper_prices < 0.75 * lowest)))
    eligible = np.zeros(len(problem.max_load), bool)
    for row in papers:
        eligible |= np.isfinite(problem.scores[row])
    return papers, np.flatnonzero(eligible)


def with_swaps(
    shortage: Shortage,
    formulation: Formulation,
    problem: Problem,
    pairs: Ints,
    current: Collection[PairIds],
    frozen: Collection[str],
) -> Shortage:
    """Adds to a refill's shortage the swaps that would fill the seats which `pairs` leave open.

    A refill moves nobody, but swaps can. They start from the `current` pairs, and do not touch the
    `frozen` papers.
    """
    snapshot = formulation.snapshot
    fixed = formulation.pair_numbers(
        pair for pair in formulation.pair_ids(pairs) if snapshot.is_firm(pair) or pair[0] in frozen
    )
    seats = np.repeat(np.arange(len(problem.demand)), problem.remaining(pairs)[0].clip(0))
    open_rows = [row for row in seats.tolist() if formulation.papers[row].id not in frozen]
    sentences = []
    for row in open_rows[:_MOST_SEARCHES]:
        if moves := chains.shortest(problem, pairs, np.setdiff1d(pairs, fixed), row):
            pairs = chains.applied(problem, pairs, moves)
            steps = ", and ".join(_in_words(formulation, move) for move in moves)
            sentences.append(f" To fill a seat on paper {formulation.papers[row].id}, {steps}.")
    own_role = {pair for pair in current if pair[1] in formulation.column_of}
    swaps = list(_swaps(own_role, set(formulation.pair_ids(pairs)), formulation.row_of))
    if not sentences or len(swaps) > MOST_SWAPS:
        return shortage
    explanation = shortage.explanation + "".join(sentences)
    return shortage.model_copy(update={"swaps": swaps, "explanation": explanation})


def _in_words(formulation: Formulation, move: Move) -> str:
    reviewer, to = formulation.members[move.reviewer].label, formulation.papers[move.to].id
    if move.leaves is None:
        return f"add {reviewer} to paper {to}"
    return f"move {reviewer} from paper {formulation.papers[move.leaves].id} to paper {to}"


def _swaps(before: set[PairIds], after: set[PairIds], papers: Collection[str]) -> Iterator[Swap]:
    removed, added = by_paper(before - after), by_paper(after - before)
    for paper in papers:
        for remove, add in zip_longest(removed.get(paper, ()), added.get(paper, ())):
            yield Swap(paper=paper, remove=remove, add=add)
