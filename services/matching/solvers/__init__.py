"""Reviewer assignment on arrays: the problem, its solvers, and an independent checker.

Start with `problem`, then `objectives`. Each name in `OBJECTIVES` is a module here, with a function
`solve`: see `objectives.Solver`.

Throughout, a pair is a paper and a reviewer, a seat is one review that a paper needs, and a panel
is a paper's reviewers. Kept pairs are fixed in advance. An assignment is complete if it fills every
seat and meets every minimum load. The price of a paper or a reviewer is a dual price, and a pair's
gain is its reduced cost. The price of a rule is its penalty, which is infinite for a hard rule.
"""
