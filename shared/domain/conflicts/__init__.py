"""Conflicts of interest: those that were declared, and those that the records imply.

Implied conflicts are computed when needed and never stored, so they cannot go stale when a paper or
a reviewer changes. `detection.find` gathers the evidence that the other modules find.
"""
