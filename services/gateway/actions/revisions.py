"""Revising an assignment: swaps, refills, fixes, and going back to an earlier run."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from anyio import from_thread

from peerage.services.gateway.actions import jobs, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import run_views, screened
from peerage.shared.api.assignments import CURRENT, Refill, SwapCheck, Swaps
from peerage.shared.api.decisions import NEXT_PHASE, PlannedPaper
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.api.results import Run
from peerage.shared.domain import panel_rules
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import (
    BadInputError,
    ForbiddenError,
    NotCurrentError,
    listed,
)
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.records import outbox, queries, writer
from peerage.shared.records.conflicts import authors_of
from peerage.shared.records.kinds import DECLINES, PAPERS, REVIEWERS, given_values
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments, freshness, runs, seating
from peerage.shared.results.decision_inputs import awaited_reviews, load_overrides
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def swap(context: ActionContext, scope: Scope, request: Swaps) -> Job:
    """Starts a run with some seats swapped. An area chair or a senior may, on their own papers."""
    is_organizer = context.caller.organizer
    if not is_organizer:
        _check_as_area_chair(context, scope, request)
    with context.write_as_organizer(scope) if is_organizer else context.write() as tx:
        if is_organizer:
            screen = context.screen(tx, scope)
            screen.require_open(*(each.paper for each in request.swaps))
            require_same_hidden_panels(tx, scope, screen, request.base)
            screened.require_no_ring_closers(tx, scope, request, screen)
        jobs.require_current(tx, scope, Kind.ASSIGNMENT, request.if_current)
        return context.submit(tx, scope, specs.SWAP.job(request))


def refill(context: ActionContext, scope: Scope, request: Refill) -> Job:
    """Starts filling the open seats. Declines and dropouts are saved, so later runs keep them."""
    with context.write_as_organizer(scope) as tx:
        screen = context.screen(tx, scope)
        require_same_hidden_panels(tx, scope, screen, request.base)
        if request.pairs is not None:
            if screen:
                raise ForbiddenError(
                    "You are in conflict with a paper, so you cannot refill from a list of pairs, "
                    "as --since does: the list would replace that paper's panel. Refill the "
                    "current assignment in the console or over REST, or ask another organizer."
                )
            in_force = queries.settings(tx, scope, {"matching": request.settings.chosen()})
            in_force.matching.require_soft_rules_set()
        elif base := _known_base(tx, scope, request.base):
            settings = assignments.revised_settings(base, request.settings.chosen())
            settings.require_soft_rules_set()
        if request.group:
            _groups_of_reviewers(tx, scope).require(request.group, "group")
        declines = [given_values(decline) for decline in request.declines]
        screen.require_open(*(pair.paper for pair in request.taken_off))
        writer.save_records(tx, scope, DECLINES, declines, screen.require_open)
        dropouts = [{"id": name, "dropped_out": True} for name in request.dropouts]
        writer.amend(tx, scope, REVIEWERS, dropouts, screen.hidden)
        jobs.require_current(tx, scope, Kind.ASSIGNMENT, request.if_current)
        return context.submit(tx, scope, specs.REFILL.job(request))


def start_next_phase(context: ActionContext, scope: Scope, run: str) -> Job:
    """Applies a decisions run's plan for a second phase, and starts assigning the extra reviews."""
    with context.write_as_organizer(scope) as tx:
        context.screen(tx, scope).require_nothing_hidden()
        row = runs.DECISIONS.find(tx, scope.conference, run)
        if awaited_reviews(tx, scope).keys() - load_overrides(tx, scope).keys():
            raise NotCurrentError(
                "The plan is applied already: papers wait for the reviews of their extra "
                "reviewers. Decide again when those reviews are in."
            )
        if NEXT_PHASE not in row.blobs:
            raise BadInputError("The run has no plan: decide with `decisions.extra_reviews` first.")
        if outbox.finished_papers(tx, scope):
            raise BadInputError("It is too late for a second phase: authors have their decisions.")
        jobs.require_current(tx, scope, Kind.DECISIONS, row.id)
        is_by_todays_rules = row.summary.undecided is not None
        if freshness.flaws(tx, scope, context.blobs, row.id) or not is_by_todays_rules:
            raise NotCurrentError(
                "The plan is out of date, or applied already. Decide again to get a new plan."
            )
        if runs.ASSIGNMENT.current(tx, scope.conference) is None:
            raise BadInputError(
                "There is no assignment for the plan to add to. Refill from the first phase's "
                "pairs, or match with `keep_proposed`, and then apply the plan."
            )
        plan = context.blobs.get(row.blobs[NEXT_PHASE]).decode()
        writer.amend(tx, scope, PAPERS, list(_planned_records(plan)))
        return context.submit(tx, scope, specs.REFILL.job(Refill()))


def _planned_records(plan: str) -> Iterator[dict[str, Any]]:
    """Yields the changes that a next-phase.csv makes to papers."""
    for cells in csv.DictReader(io.StringIO(plan)):
        row = PlannedPaper.model_validate({k: unescape_formula(v) for k, v in cells.items() if v})
        if record := row.as_record():
            yield record


def restore(context: ActionContext, scope: Scope, run: str, if_current: str | None = None) -> Run:
    """Makes an earlier assignment run the current assignment."""
    with context.write_as_organizer(scope) as tx:
        viewer = context.viewer(tx, scope)
        row = assignments.usable(tx, scope.conference, run)
        view = run_views.view(tx, viewer, row)
        jobs.require_settled(tx, scope, Kind.ASSIGNMENT)
        jobs.require_current(tx, scope, Kind.ASSIGNMENT, if_current)
        require_same_hidden_panels(tx, scope, viewer.screen, row.id)
        seating.require_written_seats_kept(tx, scope, row.id)
        assignments.make_current(tx, scope.conference, row.id)
        context.audit(tx, scope.conference)
        return view


def _groups_of_reviewers(tx: Tx, scope: Scope) -> panel_rules.Groups:
    committee = participants_of(tx, scope).committee.values()
    authors = {author for _, author in authors_of(tx, scope)}
    return panel_rules.Groups([m for m in committee if m.role == "reviewer"], authors)


def require_same_hidden_panels(tx: Tx, scope: Scope, screen: Screen, run: str) -> None:
    """Refuses to go back to a run in which a hidden paper has a different panel."""
    if screen and run != CURRENT and (current := runs.ASSIGNMENT.current(tx, scope.conference)):
        earlier = assignments.or_trial(tx, scope.conference, run)
        differing = assignments.seats(tx, earlier.id) ^ assignments.seats(tx, current.id)
        if any(paper in screen.hidden for paper, _, _ in differing):
            raise ForbiddenError(
                f"Going back to run {earlier.id} would change the panel of a paper that you are "
                "in conflict with. Make your changes as swaps on the current assignment, or ask "
                "another organizer."
            )


def _check_as_area_chair(context: ActionContext, scope: Scope, request: Swaps) -> None:
    """Checks an area chair's swaps up front, since the job's error could name others' papers."""
    if request.base != CURRENT:
        raise ForbiddenError("Only an organizer may revise an earlier run.")
    if request.raise_need:
        raise ForbiddenError("Only an organizer may give a paper more reviewers than it needs.")
    with context.backend.database.read() as tx:
        for each in request.swaps:
            permissions.require_paper(tx, context.caller, scope, each.paper, each.remove, each.add)
    verdict = from_thread.run(context.backend.rpc.ask, scope, SwapCheck(swaps=request.swaps))
    if verdict.breaches:
        rules = {breach.rule for breach in verdict.breaches}
        advice = " Replace somebody, or ask an organizer to raise the paper's `reviewers_needed`."
        refusal = f"The swap would break {listed(sorted(rules))}."
        raise BadInputError(refusal + advice if "reviewers_per_paper" in rules else refusal)


def _known_base(tx: Tx, scope: Scope, base: str) -> StoredAssignment | None:
    """Returns the run that a refill will start from, or None if a queued job may replace it."""
    if lifecycle.unfinished(tx, scope.conference, Kind.ASSIGNMENT, Kind.REFILL, Kind.ADOPTION):
        return None
    if base == CURRENT:
        return runs.ASSIGNMENT.current(tx, scope.conference)
    return runs.ASSIGNMENT.first(tx, scope.conference, schema.runs.c.id == base)
