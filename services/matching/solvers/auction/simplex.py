"""The simplex method on a dense tableau, for one paper's small linear program.

A candidate's variable lies between 0 and 1. A row's variable is its slack, which is free: a
negative slack costs the row's penalty, and a positive one nothing, except in the first row, where
it counts open seats. So every vertex is feasible, and the search can start from the best
candidates.
"""

import numpy as np

from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Floats

_TINY = 1e-9
_MOST_PIVOTS = 200  # Any duals give a valid bound, so stopping early does no harm.

# The columns of a variable's state: its value, the interval that it may move in, its objective
# coefficient in that interval, and its number. Slacks are numbered after the candidates.
_AT, _LOW, _HIGH, _SLOPE, _NUMBER = 0, 1, 2, 3, 4


@inner
def solve(
    values: Floats, entries: Floats, limits: Floats, penalties: Floats, most: float
) -> tuple[Floats, Floats]:
    """Returns each candidate's x and each row's dual. Penalties are capped at `most`."""
    height, width = entries.shape
    tableau = np.empty((height, width))  # d(basic variable) / d(nonbasic variable)
    nonbasics = _best_candidates(values, int(limits[0]))
    basics = np.empty((height, 5))
    for row in range(height):
        slack = limits[row]
        for column in range(width):
            tableau[row, column] = -entries[row, column]
            slack -= entries[row, column] * nonbasics[column, _AT]
        basics[row, _AT], basics[row, _NUMBER] = slack, width + row
        _place_slack(basics, row, slack >= 0, row, penalties[row], most)

    rates = np.empty(width)  # d(objective) / d(nonbasic variable), through the basic variables
    for _ in range(_MOST_PIVOTS):
        rates[:] = 0
        for row in range(height):
            slope = basics[row, _SLOPE]
            if slope != 0:
                for column in range(width):
                    rates[column] += slope * tableau[row, column]
        column, direction = _entering(nonbasics, rates, penalties, most)
        if column < 0:
            break
        _move(tableau, basics, nonbasics, column, direction)
    return _solution(basics, nonbasics, rates, penalties)


@inner
def _solution(
    basics: Floats, nonbasics: Floats, rates: Floats, penalties: Floats
) -> tuple[Floats, Floats]:
    height, width = len(basics), len(nonbasics)
    levels = np.zeros(width + height)  # each candidate's x, and then each row's dual
    for row in range(height):
        number = int(basics[row, _NUMBER])
        levels[number] = basics[row, _AT if number < width else _SLOPE]
    for column in range(width):
        number = int(nonbasics[column, _NUMBER])
        levels[number] = nonbasics[column, _AT] if number < width else -rates[column]
    for row in range(1, height):
        levels[width + row] = min(max(levels[width + row], 0), penalties[row])
    return levels[:width], levels[width:]


@inner
def _best_candidates(values: Floats, seats: int) -> Floats:
    """Returns the candidates' variables, with the best `seats` of them set to 1."""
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
    variables: Floats, at: int, is_above: bool, row: int, penalty: float, most: float
) -> None:
    """Confines a row's slack to one side of 0, and sets its objective coefficient there."""
    variables[at, _LOW] = 0 if is_above else -np.inf
    variables[at, _HIGH] = np.inf if is_above else 0
    if row == 0:  # An open seat is better than a broken rule.
        variables[at, _SLOPE] = -most / 4 if is_above else 100 * most
    else:
        variables[at, _SLOPE] = 0 if is_above else min(penalty, most)


@inner
def _entering(nonbasics: Floats, rates: Floats, penalties: Floats, most: float) -> tuple[int, int]:
    """Returns the entering variable (or -1 at the optimum), and its direction, 1 or -1."""
    best, best_direction, best_rate = -1, 0, _TINY * most
    for column in range(len(nonbasics)):
        row = int(nonbasics[column, _NUMBER]) - len(nonbasics)
        if row >= 0:
            is_above = rates[column] > (most / 4 if row == 0 else 0)
            _place_slack(nonbasics, column, is_above, row, penalties[row], most)
        direction = 1 if nonbasics[column, _AT] < nonbasics[column, _HIGH] else -1
        rate = direction * (rates[column] + nonbasics[column, _SLOPE])
        if rate > best_rate:
            best, best_direction, best_rate = column, direction, rate
    return best, best_direction


@inner
def _move(tableau: Floats, basics: Floats, nonbasics: Floats, column: int, direction: int) -> None:
    """Moves the entering variable as far as the ratio test allows, and pivots if need be."""
    step, leaving, end = nonbasics[column, _HIGH] - nonbasics[column, _LOW], -1, _LOW
    for row in range(len(basics)):
        rate = direction * tableau[row, column]
        if abs(rate) > _TINY:
            limit = _HIGH if rate > 0 else _LOW
            room = (basics[row, limit] - basics[row, _AT]) / rate
            if room < step:
                step, leaving, end = max(room, 0), row, limit
    nonbasics[column, _AT] += direction * step
    for row in range(len(basics)):
        basics[row, _AT] += direction * step * tableau[row, column]
    if leaving < 0:
        return
    basics[leaving, _AT] = basics[leaving, end]
    for part in range(5):
        held = basics[leaving, part]
        basics[leaving, part], nonbasics[column, part] = nonbasics[column, part], held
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
