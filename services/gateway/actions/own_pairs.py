"""What a committee member may record: a conflict of their own, and as a chair, a paper's news."""

from collections.abc import Iterator
from contextlib import contextmanager

from peerage.services.gateway.actions import memberships, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.records import Conflict, Decline, MetaReview
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, ForbiddenError, NotFoundError, shown
from peerage.shared.identity.keys import Caller
from peerage.shared.records import pairs, queries, versions, writer
from peerage.shared.records.kinds import CONFLICTS, DECLINES, META_REVIEWS, given_values
from peerage.shared.results import assignments
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

_SELF_DECLARED = "declared it themselves"


def declare_conflict(context: ActionContext, scope: Scope, paper: str, reason: str) -> None:
    """Records the caller's conflict with a paper. Only an organizer can remove it.

    The outcome is the same if the conflict was known, as that would tell them of the authors.
    """
    with _writing(context, scope) as tx:
        versions.lock_records(tx, scope)
        if not (own := memberships.ids_in(tx, context.caller, scope)):
            raise NotFoundError("You are not on the committee of this conference.")
        if not tx.execute(queries.pairs(scope, schema.papers).filter_by(id=paper)).first():
            raise BadInputError(f"No paper has the number {shown(paper)}.")
        known = tx.execute(queries.pairs(scope, schema.conflicts).filter_by(paper=paper))
        earlier = {row.reviewer: row.reason.removeprefix(_SELF_DECLARED) for row in known}
        conflicts = []
        for name in sorted(own):
            reasons = dict.fromkeys([_SELF_DECLARED, reason, *earlier.get(name, "").split("; ")])
            text = "; ".join(filter(None, reasons))
            conflicts.append(given_values(Conflict(paper=paper, reviewer=name, reason=text)))
        writer.save_records(tx, scope, CONFLICTS, conflicts)
        context.audit(tx, scope.conference)


def declared_conflicts(tx: Tx, scope: Scope, caller: Caller) -> list[str]:
    """Returns the papers with which the caller has declared a conflict in the console."""
    columns, own = schema.conflicts.c, memberships.ids_in(tx, caller, scope)
    theirs = columns.reviewer.in_(own), columns.reason.startswith(_SELF_DECLARED)
    query = queries.pairs(scope, schema.conflicts).with_only_columns(columns.paper).where(*theirs)
    return list(tx.scalars(query.distinct().order_by(columns.paper)))


def set_decline(context: ActionContext, scope: Scope, decline: Decline, *, declined: bool) -> None:
    """Records that a reviewer on the caller's paper has declined it, or takes that back."""
    with _writing(context, scope) as tx:
        permissions.require_paper(tx, context.caller, scope, decline.paper, decline.reviewer)
        pair = {"paper": decline.paper, "reviewer": decline.reviewer}
        if not assignments.current_pairs(tx, scope.conference, **pair, role="reviewer"):
            raise NotFoundError("They are not a reviewer of this paper any more.")
        if (decline.paper, decline.reviewer) in pairs.assigned(tx, scope):
            raise ForbiddenError("An organizer has pinned them to this paper, so ask one.")
        if declined:
            writer.save_records(tx, scope, DECLINES, [given_values(decline)])
        else:
            writer.delete(tx, scope, DECLINES, pair)
        context.audit(tx, scope.conference)


def recommend(context: ActionContext, scope: Scope, paper: str, recommendation: str) -> None:
    """Saves the caller's own meta-review of a paper that they are the area chair of."""
    with _writing(context, scope) as tx:
        permissions.require_paper(tx, context.caller, scope, paper)
        if (chair := memberships.as_area_chair(tx, scope, context.caller, paper)) is None:
            raise ForbiddenError("Only the paper's area chair may write its meta-review.")
        meta_review = MetaReview(paper=paper, reviewer=chair, recommendation=recommendation)
        writer.save_records(tx, scope, META_REVIEWS, [given_values(meta_review)])
        context.audit(tx, scope.conference)


@contextmanager
def _writing(context: ActionContext, scope: Scope) -> Iterator[Tx]:
    permissions.require_writer(context.caller)
    with context.write() as tx:
        permissions.scope_of(tx, context.caller, scope.conference)
        yield tx
