"""An auction algorithm for large problems whose rules each concern one paper's panel.

Only reviewer loads are priced. A reviewer has a slot for each paper that they may take, and costs
as much as their cheapest slot. A paper finds its best panel at these prices. For each new member it
bids what it would lose without them, plus a small step. The paper that held the slot then bids
again.

Start with `rounds`, which alternates `bidding`, the `reverse` auction and the `dual_bound`. For one
paper, `program` states the rules as a linear program, `shortlist` picks a few candidates among all
reviewers, and `panel` finds the best panel of those candidates. `market` holds the arrays that they
all work on.
"""
