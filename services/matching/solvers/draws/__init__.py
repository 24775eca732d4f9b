"""Drawing an assignment at random, under rules that no network can express, or with `spread`.

`chances` gives each pair a probability, `nesting` rounds those to a draw, and `mending` changes the
seats of that draw which break a rule. Where the rules are too tight for that, `pool` chooses among
whole assignments. Start with `drawing`.
"""
