"""Randomised assignment for problems that are not a flow: with further rules, or `spread`.

`marginals` gives each pair a probability, `laminar` rounds the probabilities to a draw, and
`mending` changes the seats of the draw that break a rule. Where the rules are too tight for
mending, `pool` draws among whole assignments instead. Start with `drawing`.
"""
