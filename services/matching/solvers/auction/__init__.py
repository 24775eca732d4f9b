"""The panel auction: the tuned path for rules that each concern one paper's panel.

Only the loads are priced. A reviewer has a slot for each paper that they may take, and costs what
their cheapest slot does. A paper finds its best panel at those prices, and bids for each new member
what it would lose without them, and a little more. Whoever held that slot then bids again.

Start with `rounds`, which takes turns of `bidding`, `clearance` and `appraisal`. For one paper,
`program` states the rules, `shortlist` finds a few candidates among all reviewers, and `panel`
searches among those. `market` has the plain arrays that they all work on.
"""
