"""Settling findings: dismissing them, desk-rejecting their papers, or setting reviews aside."""

from collections.abc import Sequence

from peerage.services.gateway.actions import edits, revisions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import finding_views
from peerage.shared.api.assignments import Refill
from peerage.shared.api.edits import Edit, Settled
from peerage.shared.api.findings import Outcome, Settle, Settlement
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import ACTIVE
from peerage.shared.errors import BadInputError, NotCurrentError
from peerage.shared.records import findings, versions
from peerage.shared.records.kinds import DECLINES, PAPERS
from peerage.shared.results import runs, seating
from peerage.shared.storage.database import Row, Tx, rows_in

_SET_ASIDE = {"reason": "Their review is set aside", "set_aside": True}


def settle(context: ActionContext, scope: Scope, request: Settle) -> Settled:
    """Settles all of the findings, or none. The seat of a review set aside is refilled."""
    if request.state == "desk_rejected" and not request.note:
        raise BadInputError("A desk rejection needs a note that says why. Nothing was changed.")
    with context.write_as_organizer(scope) as tx:
        versions.lock_records(tx, scope)
        chosen = [row for row in _chosen(tx, context, scope, request) if row.state != request.state]
        for row in chosen:
            _require_possible(row, request.state)
        changes = filter(None, (_edit(row, request.state) for row in chosen))
        saved = edits.apply(context, scope, list({str(e.key): e for e in changes}.values()))
        how = request.model_dump(include={"state", "note"})
        author = context.caller.person or "an API key"
        settlements = [Settlement(finding=row.id, author=author, **how) for row in chosen]
        paper_of = {row.id: row.paper for row in chosen}
        saved.undo.settlements = findings.settle(tx, scope, settlements, paper_of)
        context.audit(tx, scope.conference)
        refill = None
        if request.state == "set_aside" and (run := _run_that_seats(tx, scope, chosen)):
            refill = revisions.refill(context, scope, Refill(if_current=run))
            saved.undo.made, saved.undo.earlier = refill.id, run
        return Settled(**dict(saved), count=len(chosen), refill=refill)


def _chosen(tx: Tx, context: ActionContext, scope: Scope, request: Settle) -> list[Row]:
    if ("findings" in request.model_fields_set) == bool(request.check):
        raise BadInputError("Say which findings to settle with either `findings` or `check`.")
    query = finding_views.visible(tx, context.caller, scope)
    if request.check:
        state = "dismissed" if request.state == "open" else "open"
        query = findings.having(query, check=request.check, strength=request.strength, state=state)
        return list(tx.execute(query))
    rows = list(rows_in(tx, query, "id", request.findings))
    if missing := set(request.findings) - {row.id for row in rows}:
        raise finding_views.not_found(min(missing))
    return rows


def _require_possible(finding: Row, outcome: Outcome) -> None:
    about = f"The finding on paper {finding.paper}"
    if finding.state == "withdrawn":
        raise NotCurrentError(f"Paper {finding.paper} is withdrawn. Nothing was changed.")
    if "open" not in (finding.state, outcome):
        raise NotCurrentError(
            f"{about} was settled meanwhile, as {finding.state.replace('_', ' ')}. Nothing was "
            "changed: open it again first."
        )
    if outcome == "desk_rejected" and finding.reviewer:
        raise BadInputError(f"{about} is about a review, so it is no reason to reject the paper.")
    if outcome == "set_aside" and not finding.reviewer:
        raise BadInputError(f"{about} is not about a review, so there is none to set aside.")


def _edit(finding: Row, outcome: Outcome) -> Edit | None:
    """Returns the change to a paper or a seat that gives a finding this state, if it takes any."""
    is_reopened = outcome == "open"
    match finding.state if is_reopened else outcome:
        case "desk_rejected":
            status = ACTIVE if is_reopened else outcome
            return Edit(kind=PAPERS.name, key={"id": finding.paper}, values={"status": status})
        case "set_aside":
            pair = {"paper": finding.paper, "reviewer": finding.reviewer}
            return Edit(kind=DECLINES.name, key=pair, values=None if is_reopened else _SET_ASIDE)
    return None


def _run_that_seats(tx: Tx, scope: Scope, on_reviews: Sequence[Row]) -> str | None:
    """Returns the id of the current assignment, if it has a seat for any of these reviews."""
    if (run := runs.ASSIGNMENT.current(tx, scope.conference)) is None:
        return None
    seats = seating.seats_of(tx, scope, run.id)
    return run.id if any((row.paper, row.reviewer) in seats for row in on_reviews) else None
