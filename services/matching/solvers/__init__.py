"""Assignment on arrays: the problem, its solvers, and the checker that trusts none of them.

Each name in `OBJECTIVES` is a module here, with a function `solve`: see `objectives.Solver`.
"""
