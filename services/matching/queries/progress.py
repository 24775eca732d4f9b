"""Who owes which reviews, who could step in, and which papers need attention."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.queries import attention, emergency_reviewers
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.api.progress import OwedReview, PaperInNeed, Progress, ProgressQuery
from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import without
from peerage.shared.errors import BadInputError
from peerage.shared.notices import MatchNotice
from peerage.shared.records import outbox, pairs, queries, reviews
from peerage.shared.records.acknowledgements import worded_for
from peerage.shared.records.calendar import calendar_of
from peerage.shared.records.versions import SETTINGS, cached_until_changed
from peerage.shared.results import runs
from peerage.shared.results.decision_inputs import not_counted, review_counts
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage.database import Tx

_NAMED = 3  # emergency reviewers that are suggested for each owed review


def progress(context: QueryContext, question: ProgressQuery) -> Progress:
    tx, scope = context.tx, context.scope
    base = _base(context, question)
    papers, committee = base.snapshot.participants.papers, base.snapshot.participants.committee
    shown = set(papers if question.only is None else question.only) - set(question.hidden)
    unfinished = shown.difference(outbox.finished_papers(tx, scope))
    open_papers = [p.id for p in papers.values() if p.id in unfinished and not p.is_closed]
    is_open, valid = set(open_papers), without(base.seats, base.lost)
    held = without(valid, [pair for pair in valid if pair[0] not in is_open])
    awaited_of = base.snapshot.owed(held, lost=())
    owing = {pair for pair, role in awaited_of.items() if role == "reviewer"}
    calendar, now = calendar_of(tx, scope), datetime.now(UTC)
    sizes = Counter(seat.role for seat in held.values())
    awaited = attention.Awaited.of(awaited_of, sizes, calendar, now)
    late = {reviewer for _, reviewer in owing}
    if question.listed is not None:
        owing &= {(pair.paper, pair.reviewer) for pair in question.listed}
    paper_at, member_at = positions(papers), positions(committee)  # Both are in order.
    owed = sorted(owing, key=lambda pair: (member_at[pair[1]], paper_at[pair[0]]))
    seated, hidden = frozenset(valid), frozenset(question.hidden)
    others = _replacements(context, base, seated, hidden, owed, late) if owed else {}

    settings = queries.settings(tx, scope, {}).decisions
    reasons = attention.reasons(open_papers, _scored_reviews(tx, scope), awaited, settings)
    chairs = by_paper(
        p for p, seat in held.items() if seat.role == "area_chair" and p[0] in reasons
    )
    may_tell = shown if question.only is not None or question.hidden else {p for p, _ in base.lost}
    gone = sorted(
        pair for pair, why in base.lost.items() if pair[0] in may_tell and why != "withdrawn"
    )
    notices = [MatchNotice.SEATS_LOST(*p, reason=base.lost[p].replace("_", " ")) for p in gone]
    return Progress(
        seats=sizes["reviewer"],
        owed=[
            OwedReview(
                reviewer=reviewer,
                email=next(iter(committee[reviewer].addresses), ""),
                paper=paper,
                name=committee[reviewer].name,
                title=papers[paper].title,
                emergency_reviewers=others[paper, reviewer],
                due=calendar.due((paper, reviewer)),
                late=calendar.is_late((paper, reviewer), now),
            )
            for paper, reviewer in owed
        ],
        attention=[
            PaperInNeed(paper=p, reasons=own, title=papers[p].title, area_chairs=chairs.get(p, []))
            for p, own in reasons.items()
        ],
        **dict(worded_for(tx, scope, notices)),
    )


def _base(context: QueryContext, question: ProgressQuery) -> BaseRun:
    """Returns the assignment to report on: the given pairs, the current run, or imported pairs."""
    tx, scope = context.tx, context.scope
    if question.pairs is None and (current := runs.ASSIGNMENT.current(tx, scope.conference)):
        return BaseRun.of_run(tx, scope, context.blobs, current.id, {})
    given = [(pair.paper, pair.reviewer) for pair in question.pairs or ()]
    if question.pairs is None:
        given = sorted(pairs.proposed(tx, scope) | pairs.assigned(tx, scope))
    if not given:
        raise BadInputError(
            "There is no assignment, so nobody owes a review yet. Match first, or give the pairs: "
            "with --since, or in proposed.csv."
        )
    return BaseRun.of_pairs(tx, scope, [EarlierPair(paper=p, reviewer=r) for p, r in given], {})


def _replacements(
    context: QueryContext,
    base: BaseRun,
    seated: frozenset[PairIds],
    hidden: frozenset[str],
    owed: Collection[PairIds],
    late: Collection[str],
) -> dict[PairIds, list[str]]:
    """Returns the best few emergency reviewers for each owed review. The `late` come last."""
    barred = base.lost.keys() | base.snapshot.reviewed.difference(seated)
    barred |= base.history.taken_off
    scored = runs.SCORES.latest(context.tx, context.scope.conference)
    question = emergency_reviewers.Seating(
        base.settings.model_dump_json(exclude_unset=True),
        seated,
        frozenset(barred),
        hidden,
        scored.id if scored else None,
    )
    known = emergency_reviewers.find(context.tx, context.scope, context.blobs, question)
    found = known.for_seats(owed).items()
    return {pair: sorted(own, key=late.__contains__)[:_NAMED] for pair, own in found}


def _scored_reviews(tx: Tx, scope: Scope) -> reviews.ScoredReviews | None:
    left_out = frozenset(not_counted(tx, scope))
    return _scored_without(tx, scope, left_out) if review_counts(tx, scope).total() else None


@cached_until_changed("papers", "reviews", "meta_reviews", SETTINGS)
def _scored_without(tx: Tx, scope: Scope, left_out: frozenset[PairIds]) -> reviews.ScoredReviews:
    """Scores the reviews. A new conflict that touches none of them leaves the result cached."""
    return reviews.load(tx, scope, queries.settings(tx, scope, {}).decisions, left_out)
