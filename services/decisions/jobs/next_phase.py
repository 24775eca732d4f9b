"""Planning a next phase of reviewing: which papers get more reviews, or can be rejected now."""

from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from peerage.services.decisions.jobs.snapshot import DecisionsSnapshot
from peerage.services.decisions.methods import planning
from peerage.services.decisions.methods.procedure import DecisionResult
from peerage.shared.api.decisions import NextPhase, PlannedPaper
from peerage.shared.api.settings import Settings
from peerage.shared.domain import panel_rules
from peerage.shared.domain.ids import natural_key
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.numerics.acceptance import Rule

_SAFE_TO_REJECT = 0.02  # the highest chance of acceptance at which a paper is rejected early


def under_way(snapshot: DecisionsSnapshot) -> list[Notice]:
    """Returns a notice for each paper that still awaits the reviews of the last plan.

    A new plan would spend the same budget on the same papers a second time.
    """
    waiting = sorted(snapshot.awaited.keys() - snapshot.overrides.keys(), key=natural_key)
    return [DecisionNotice.PLAN_UNDER_WAY(paper) for paper in waiting]


def plan(
    snapshot: DecisionsSnapshot,
    rule: Rule,
    outcome: DecisionResult,
    settings: Settings,
    on_agenda: Collection[str],
) -> tuple[NextPhase, list[PlannedPaper]]:
    """Plans for the papers that neither an override nor an early rejection has settled.

    A paper that is marked for discussion (`on_agenda`), or is still owed a review, is never
    rejected early.
    """
    papers, counts = snapshot.papers, snapshot.reviews.arrays.counts
    is_open = np.array([not p.is_closed and p.id not in snapshot.overrides for p in papers])
    chances = outcome.uncertainty.accept_probability.copy()
    # A paper with no review yet gets the acceptance rate of its pool as its chance.
    shares = rule.caps / np.maximum(np.bincount(rule.pools, counts > 0), 1)
    chances[is_open & (counts == 0)] = shares.clip(0, 1)[rule.pools[is_open & (counts == 0)]]
    owed = np.array([snapshot.owing[paper.id] for paper in papers])
    demand = panel_rules.demand_of(papers, snapshot.usual_panel_size)
    needed = np.maximum(demand, counts + owed)  # Each review, written or owed, holds a seat.
    extra, wrong_now, wrong_after = planning.plan(
        chances,
        outcome.uncertainty.quality_spread**2,
        float(outcome.fit.variances[1:].sum()),
        np.where(is_open, planning.MOST_REVIEWS - needed, 0),
        settings.decisions.extra_reviews,
        owed,
    )
    is_hopeless = is_open & ~outcome.rankings.deciding.accepted & (chances <= _SAFE_TO_REJECT)
    is_hopeless &= (owed == 0) & [paper.id not in on_agenda for paper in papers]
    rejected = is_hopeless & (extra == 0) & (counts >= max(settings.decisions.min_reviews, 1))
    rows = [
        PlannedPaper(
            paper=paper.id,
            extra_reviews=extra[at],
            early_reject=rejected[at] or paper.is_closed,
            reviewers_needed=needed[at] + extra[at] if extra[at] else None,
        )
        for at, paper in enumerate(papers)
    ]
    summary = NextPhase(
        reviews=extra.sum(),
        papers=np.count_nonzero(extra),
        early_rejections=np.count_nonzero(rejected),
        good_papers_lost=chances[rejected].sum(),
        wrong_decisions=(wrong_now, wrong_after),
    )
    return summary, sorted(rows, key=lambda row: natural_key(row.paper))


def notices(
    snapshot: DecisionsSnapshot, planned: NextPhase, rows: list[PlannedPaper], settings: Settings
) -> Iterator[Notice]:
    """Warns if reviews are still owed, or the plan's budget is unspent or exceeds capacity."""
    for row in rows:
        if row.extra_reviews and row.paper in snapshot.owing:
            yield DecisionNotice.PLAN_TOO_EARLY(row.paper)
    if unspent := settings.decisions.extra_reviews - planned.reviews:
        yield DecisionNotice.PLAN_UNSPENT(count=unspent)
    written = Counter(snapshot.reviews.reviewers[at] for at in snapshot.reviews.arrays.reviewers)
    usual = settings.matching.max_load
    limits = {m.id: usual if m.limit is None else m.limit for m in snapshot.reviewers}
    if None not in limits.values():
        room = sum(max((limit or 0) - written[name], 0) for name, limit in limits.items())
        if room < planned.reviews:
            yield DecisionNotice.PLAN_WITHOUT_ROOM(count=planned.reviews, room=room)
