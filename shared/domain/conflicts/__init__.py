"""Conflicts of interest: those that were declared, and those that the records imply.

A paper has traits, such as an author or a place. A member has causes, each of which puts them in
conflict with every paper that has one trait. The pairs in conflict are the join of the two, so a
thousand papers and a thousand members at one institution take two thousand rows, not a million.

`detection` has the stages that work out traits and causes, and `pairs` joins them.
"""
