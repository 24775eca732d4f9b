"""The swaps to propose where a refill, which moves nobody, cannot fill a seat."""

from collections.abc import Collection, Iterator
from itertools import zip_longest

import numpy as np

from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.solvers import chains
from peerage.services.matching.solvers.chains import Move
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.api.assignments import MOST_SWAPS, Shortage, Swap
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.numerics.arrays import Ints

_MOST_SEARCHES = 20


def with_swaps(
    shortage: Shortage,
    formulation: Formulation,
    problem: Problem,
    pairs: Ints,
    current: Collection[PairIds],
    frozen: Collection[str],
) -> Shortage:
    """Returns a shortage with the swaps that would fill the seats which `pairs` leave open.

    The swaps start from the `current` pairs. They leave the `frozen` papers alone.
    """
    snapshot = formulation.snapshot
    fixed = formulation.numbered(
        pair for pair in formulation.named(pairs) if snapshot.is_firm(pair) or pair[0] in frozen
    )
    seats = np.repeat(np.arange(len(problem.demand)), problem.remaining(pairs)[0].clip(0))
    sentences = []
    for row in [r for r in seats.tolist() if formulation.papers[r].id not in frozen][
        :_MOST_SEARCHES
    ]:
        if moves := chains.shortest(problem, pairs, np.setdiff1d(pairs, fixed), row):
            pairs = chains.applied(problem, pairs, moves)
            steps = ", and ".join(_in_words(formulation, move) for move in moves)
            sentences.append(f" To fill a seat on paper {formulation.papers[row].id}, {steps}.")
    own_role = {pair for pair in current if pair[1] in formulation.column_of}
    swaps = list(_swaps(own_role, set(formulation.named(pairs)), formulation.row_of))
    if not sentences or len(swaps) > MOST_SWAPS:
        return shortage
    explanation = shortage.explanation + "".join(sentences)
    return shortage.model_copy(update={"swaps": swaps, "explanation": explanation})


def _in_words(formulation: Formulation, move: Move) -> str:
    reviewer, to = formulation.members[move.reviewer].id, formulation.papers[move.to].id
    if move.leaves is None:
        return f"add {reviewer} to paper {to}"
    return f"move {reviewer} from paper {formulation.papers[move.leaves].id} to paper {to}"


def _swaps(before: set[PairIds], after: set[PairIds], papers: Collection[str]) -> Iterator[Swap]:
    removed, added = by_paper(before - after), by_paper(after - before)
    for paper in papers:
        for remove, add in zip_longest(removed.get(paper, ()), added.get(paper, ())):
            yield Swap(paper=paper, remove=remove, add=add)
