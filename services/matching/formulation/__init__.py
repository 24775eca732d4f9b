"""Turning a conference's records into a problem for the solvers, and explaining the solution."""
