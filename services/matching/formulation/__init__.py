"""From a conference's records to a problem for the solvers, and from a solution back to words."""
