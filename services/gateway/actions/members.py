"""What committee members record themselves: ratings, conflicts, declines and meta-reviews."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.readers import memberships, stored
from peerage.services.gateway.readers.memberships import SELF_DECLARED
from peerage.services.gateway.reporting import review_views
from peerage.shared.api.records import Conflict, Decline, MetaReview
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, ForbiddenError, NotFoundError, shown
from peerage.shared.identity.keys import Caller
from peerage.shared.records import pairs, versions, writer
from peerage.shared.records.kinds import (
    CONFLICTS,
    DECLINES,
    EXPERTISE,
    META_REVIEWS,
    PAPERS,
    given_values,
)
from peerage.shared.results import assignments
from peerage.shared.storage.database import Tx


def pairs_to_rate(tx: Tx, scope: Scope, caller: Caller) -> list[tuple[str, str]]:
    """Returns the pairs that the caller was asked to rate, or raises if there are none."""
    if not (asked := memberships.pairs_to_rate(tx, scope, caller)):
        raise NotFoundError("There are no papers for you to rate in this conference.")
    return asked


def rate(context: ActionContext, scope: Scope, levels: Mapping[str, float]) -> None:
    """Saves the caller's expertise on the papers that they were asked to rate."""
    with _write_as_member(context, scope) as tx:
        ratings = [
            {"paper": paper, "reviewer": reviewer, "expertise": levels[paper], "in_console": True}
            for paper, reviewer in pairs_to_rate(tx, scope, context.caller)
            if paper in levels
        ]
        writer.save_records(tx, scope, EXPERTISE, ratings)


def declare_conflict(context: ActionContext, scope: Scope, paper: str, reason: str) -> None:
    """Records the caller's conflict with a paper. Only an organizer can remove it.

    The reply is the same if the conflict was known already, which would reveal the authors.
    """
    with _write_as_member(context, scope) as tx:
        versions.lock_records(tx, scope)
        if not (own := memberships.ids_in(tx, context.caller, scope)):
            raise NotFoundError("You are not on the committee of this conference.")
        if not tx.execute(stored.select(scope, PAPERS, id=paper)).first():
            raise BadInputError(f"No paper has the number {shown(paper)}.")
        known = stored.of_paper(tx, scope, CONFLICTS, paper).values()
        earlier = {row.reviewer: row.reason.removeprefix(SELF_DECLARED) for row in known}
        conflicts = []
        for name in sorted(own):
            reasons = dict.fromkeys([SELF_DECLARED, reason, *earlier.get(name, "").split("; ")])
            text = "; ".join(filter(None, reasons))
            conflicts.append(given_values(Conflict(paper=paper, reviewer=name, reason=text)))
        writer.save_records(tx, scope, CONFLICTS, conflicts)


def set_decline(context: ActionContext, scope: Scope, decline: Decline, *, declined: bool) -> None:
    """Records that a reviewer has declined a paper that the caller chairs, or takes that back."""
    with _write_as_member(context, scope) as tx:
        permissions.require_paper(tx, context.caller, scope, decline.paper, decline.reviewer)
        pair = {"paper": decline.paper, "reviewer": decline.reviewer}
        if not assignments.current_pairs(tx, scope.conference, **pair, role="reviewer"):
            raise NotFoundError(f"{decline.reviewer} no longer reviews paper {decline.paper}.")
        if (decline.paper, decline.reviewer) in pairs.assigned(tx, scope):
            raise ForbiddenError("This reviewer is pinned to the paper. Ask an organizer.")
        if (decline.paper, decline.reviewer) in pairs.set_aside(tx, scope):
            raise ForbiddenError("An organizer has set this review aside. Ask an organizer.")
        if declined:
            writer.save_records(tx, scope, DECLINES, [given_values(decline)])
        else:
            writer.delete(tx, scope, DECLINES, pair)


def recommend(context: ActionContext, scope: Scope, paper: str, recommendation: str) -> None:
    """Saves the caller's meta-review of a paper whose area chair they are."""
    with _write_as_member(context, scope) as tx:
        permissions.require_paper(tx, context.caller, scope, paper)
        if (chair := memberships.as_area_chair(tx, scope, context.caller, paper)) is None:
            raise ForbiddenError("Only the paper's area chair may write its meta-review.")
        asked = review_views.recommendation(tx, scope)
        if not recommendation:
            raise BadInputError(f"Nothing was saved. {_how_to_answer(asked)}.")
        meta_review = MetaReview(paper=paper, reviewer=chair, recommendation=recommendation)
        try:
            writer.save_records(tx, scope, META_REVIEWS, [given_values(meta_review)])
        except BadInputError as error:  # Its advice is about settings, which are the organizers'.
            if all(fault.field != asked.question for fault in error.faults):
                raise
            problem = f"{shown(recommendation)} is not on this conference's scale"
            raise BadInputError(f"{problem}. {_how_to_answer(asked)}.") from error


def _how_to_answer(asked: review_views.Answer) -> str:
    if asked.choices:
        return f"Choose a recommendation: {', '.join(asked.choices)}"
    scale = f"from {asked.scale}" if asked.scale else "on the organizers' scale"
    labels = f", or as one of: {', '.join(asked.asked.labels)}" if asked.asked.labels else ""
    return f"Give your recommendation as a number {scale}{labels}"


@contextmanager
def _write_as_member(context: ActionContext, scope: Scope) -> Iterator[Tx]:
    permissions.require_writer(context.caller)
    with context.write() as tx:
        permissions.scope_of(tx, context.caller, scope.conference)
        yield tx
        context.audit(tx, scope.conference)
