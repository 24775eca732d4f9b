"""The simplex method on a dense tableau, for the few rows and columns of one paper's program.

A candidate's variable lies between 0 and 1. A row's is its slack, which is free: below 0 it costs
the row's price, and above 0 nothing, but for the first row's, which are open seats. So every
vertex is feasible, and the search can start from the best candidates.
"""

import numpy as np

from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Floats

_TINY = 1e-9
_MOST_PIVOTS = 200  # Any duals give a true bound, so it does no harm to stop early.

# The columns of a variable's state: where it is, the stretch that it may move in, what each unit
# adds to the objective there, and its number. The rows' variables come after the candidates'.
_AT, _LOW, _HIGH, _SLOPE, _NUMBER = 0, 1, 2, 3, 4


@inner
def solve(
    values: Floats, entries: Floats, limits: Floats, prices: Floats, most: float
) -> tuple[Floats, Floats]:
    """Returns each candidate's share and each row's toll. No price counts for more than `most`."""
    height, width = entries.shape
    tableau = np.empty((height, width))  # how each basic variable moves with each other one
    others = _best_candidates(values, int(limits[0]))
    basics = np.empty((height, 5))
    for row in range(height):
        slack = limits[row]
        for column in range(width):
            tableau[row, column] = -entries[row, column]
            slack -= entries[row, column] * others[column, _AT]
        basics[row, _AT], basics[row, _NUMBER] = slack, width + row
        _place_slack(basics, row, slack >= 0, row, prices[row], most)

    rates = np.empty(width)  # of the objective, through the basic variables
    for _ in range(_MOST_PIVOTS):
        rates[:] = 0
        for row in range(height):
            slope = basics[row, _SLOPE]
            if slope != 0:
                for column in range(width):
                    rates[column] += slope * tableau[row, column]
        column, way = _entering(others, rates, prices, most)
        if column < 0:
            break
        _move(tableau, basics, others, column, way)
    return _solution(basics, others, rates, prices)


@inner
def _solution(
    basics: Floats, others: Floats, rates: Floats, prices: Floats
) -> tuple[Floats, Floats]:
    height, width = len(basics), len(others)
    levels = np.zeros(width + height)  # the shares, and then the tolls
    for row in range(height):
        number = int(basics[row, _NUMBER])
        levels[number] = basics[row, _AT if number < width else _SLOPE]
    for column in range(width):
        number = int(others[column, _NUMBER])
        levels[number] = others[column, _AT] if number < width else -rates[column]
    for row in range(1, height):
        levels[width + row] = min(max(levels[width + row], 0), prices[row])
    return levels[:width], levels[width:]


@inner
def _best_candidates(values: Floats, seats: int) -> Floats:
    """Returns the candidates' variables, with the best at 1."""
    variables = np.zeros((len(values), 5))
    for at in range(len(values)):
        variables[at, _HIGH], variables[at, _SLOPE], variables[at, _NUMBER] = 1, values[at], at
    for _ in range(min(seats, len(values))):
        best = -1
        for at in range(len(values)):
            if variables[at, _AT] == 0 and (best < 0 or values[at] > values[best]):
                best = at
        variables[best, _AT] = 1
    return variables


@inner
def _place_slack(
    variables: Floats, at: int, is_above: bool, row: int, price: float, most: float
) -> None:
    """Confines a row's variable to one side of 0."""
    variables[at, _LOW] = 0 if is_above else -np.inf
    variables[at, _HIGH] = np.inf if is_above else 0
    if row == 0:  # An open seat is better than a breach.
        variables[at, _SLOPE] = -most / 4 if is_above else 100 * most
    else:
        variables[at, _SLOPE] = 0 if is_above else min(price, most)


@inner
def _entering(others: Floats, rates: Floats, prices: Floats, most: float) -> tuple[int, int]:
    """Returns the variable whose move gains fastest, or -1, and whether it moves up or down."""
    best, best_way, best_rate = -1, 0, _TINY * most
    for column in range(len(others)):
        row = int(others[column, _NUMBER]) - len(others)
        if row >= 0:
            is_above = rates[column] > (most / 4 if row == 0 else 0)
            _place_slack(others, column, is_above, row, prices[row], most)
        way = 1 if others[column, _AT] < others[column, _HIGH] else -1
        rate = way * (rates[column] + others[column, _SLOPE])
        if rate > best_rate:
            best, best_way, best_rate = column, way, rate
    return best, best_way


@inner
def _move(tableau: Floats, basics: Floats, others: Floats, column: int, way: int) -> None:
    """Moves a variable until it or a basic one meets a limit. That basic one then gives way."""
    step, leaving, end = others[column, _HIGH] - others[column, _LOW], -1, _LOW
    for row in range(len(basics)):
        rate = way * tableau[row, column]
        if abs(rate) > _TINY:
            limit = _HIGH if rate > 0 else _LOW
            room = (basics[row, limit] - basics[row, _AT]) / rate
            if room < step:
                step, leaving, end = max(room, 0), row, limit
    others[column, _AT] += way * step
    for row in range(len(basics)):
        basics[row, _AT] += way * step * tableau[row, column]
    if leaving < 0:
        return
    basics[leaving, _AT] = basics[leaving, end]
    for part in range(5):
        basics[leaving, part], others[column, part] = others[column, part], basics[leaving, part]
    _pivot(tableau, leaving, column)


@inner
def _pivot(tableau: Floats, leaving: int, entering: int) -> None:
    pivot = tableau[leaving, entering]
    for column in range(tableau.shape[1]):
        tableau[leaving, column] /= -pivot
    tableau[leaving, entering] = 1 / pivot
    for row in range(len(tableau)):
        rate = tableau[row, entering]
        if row != leaving and rate != 0:
            tableau[row, entering] = 0
            for column in range(tableau.shape[1]):
                tableau[row, column] += rate * tableau[leaving, column]
