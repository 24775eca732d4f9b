"""Assignment on arrays: the problem, its solvers, and the checker that trusts none of them."""
