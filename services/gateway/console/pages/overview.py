"""A conference's overview: where it stands, the next step, and what else there is to do."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import notices, samples
from peerage.services.gateway.console.pages import decisions as ranking
from peerage.services.gateway.console.pages import panel_list, topics
from peerage.services.gateway.console.toolkit import navigation
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import AskDep, ScopeDep, ViewerDep
from peerage.services.gateway.readers import history, stages
from peerage.services.gateway.reporting import (
    agenda,
    arrivals,
    conflict_views,
    finding_views,
    panels,
    report,
    run_views,
    screened,
)
from peerage.services.gateway.reporting.conflict_views import Selection
from peerage.services.gateway.reporting.plots import Plot
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import PROBLEMS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Inventory
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import counted, listed
from peerage.shared.identity.keys import Caller
from peerage.shared.records import check_passes, findings, inventory, pairs, queries
from peerage.shared.records.calendar import calendar_of
from peerage.shared.results import runs
from peerage.shared.results.flaws import is_mended_by_refill
from peerage.shared.storage.database import Tx

router = router_for(OrganizerRoute, "/conferences/{conference}")

_MOST_PAPERS_AT_A_GLANCE = 1000  # With more, the slow pictures are only on their own pages.


class Task(NamedTuple):
    what: str
    action: str
    page: str  # a path under the conference's
    form: dict[str, str] | None = None  # fields to post to the page; None makes the button a link


@router.get("")
def show_conference(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Response:
    with page.read() as tx:
        contents, due = inventory.load(tx, scope, viewer.screen.hidden), stages.due(tx, scope)
        values: dict[str, Any] = {"tasks": None, "assignment": None, "decisions": None}
        if page.wants_slow_parts(tx, scope):
            tasks = [*_of_findings(tx, page.caller, scope), *_tasks(tx, viewer, contents)]
            values["tasks"] = sorted(tasks, key=lambda task: _urgency(task, due))
        for name, spec in (("assignment", runs.ASSIGNMENT), ("decisions", runs.DECISIONS)):
            if run := spec.current(tx, scope.conference):
                values[name] = screened.summary(tx, run, viewer.screen)
        is_quick = contents.counts["papers"] <= _MOST_PAPERS_AT_A_GLANCE
        pictures = dict(_of_seats(tx, viewer)) if is_quick else {}
        if decided := values["decisions"]:
            pictures["The papers around the cut-off"] = ranking.around_the_cut_off(scope, decided)
        unfinished = history.jobs(tx, viewer, finished_at=None)[:10]
        values["under_way"] = history.with_progress(tx, viewer, unfinished)
        values["dates"] = queries.settings(tx, scope, {}).dates
    return page.render(
        "conference",
        scope,
        inventory=contents,
        stages=stages.STAGES,
        pictures=pictures,
        tiles=topics.map_of(scope, viewer.screen, page, ask) if is_quick else [],
        **values,
    )


def _urgency(task: Task, due: str) -> int:
    """Puts deciding first once it is due, and what can wait last once the panels are made."""
    stage, _ = navigation.place_of(task.page)
    if due == "decisions" and stage == "decisions":
        return 0
    if due in ("reviews", "decisions") and stage in ("committee", "submissions"):
        return 3
    return 2 if stage == "reviews" else 1  # Nobody reviews what has not been exported.


def _of_seats(tx: Tx, viewer: Viewer) -> Iterator[tuple[str, Plot]]:
    """Yields the pictures of the panels' fit and of the reviews' arrival, with their captions."""
    scope = viewer.scope
    if current := runs.ASSIGNMENT.current(tx, scope.conference):
        fit = panel_list.plot_of_fit(panels.of_run(tx, viewer, current), url(scope, "assignment"))
        yield "How well the panels fit their papers", fit
    if came := arrivals.of_papers(tx, viewer, len(panels.owed(tx, viewer))):
        yield arrivals.CAPTION, came.linked(lambda _: url(scope, "progress") + "#owed")


@router.post("/acknowledgements")
def acknowledge(scope: ScopeDep, page: PageDep) -> Response:
    undo = bool(page.field("undo"))
    notices.acknowledge(page.context, scope, page.field("notice"), undo=undo)
    message = "The notice is shown again." if undo else "The notice stays quiet until it changes."
    return page.done(page.back(url(scope)), message)


def _of_findings(tx: Tx, caller: Caller, scope: Scope) -> Iterator[Task]:
    counts = findings.open_counts(tx, finding_views.visible(tx, caller, scope)).values()
    if strong := sum(each.strong for each in counts):
        what = f"{counted(strong, 'strong finding')} in the submissions or reviews to settle."
        yield Task(what, "Go through the findings", "findings")
    elif check_passes.state(tx, scope) == "behind":
        yield Task("Some submissions or reviews have not been checked.", "Check them", "checks", {})


def _tasks(tx: Tx, viewer: Viewer, contents: Inventory) -> Iterator[Task]:
    """Yields what is to be done, in the order of a chair's calendar."""
    counts = contents.counts
    if not (counts["papers"] and counts["reviewers"]):
        lacking = "papers" if counts["reviewers"] else "committee"
        yield Task(f"The conference has no {lacking} yet.", "Import papers and reviewers", "import")
        if counts["reviewers"]:
            yield Task("Is the committee large enough?", "See the forecast", "recruit")
        return
    yield from _of_people(tx, viewer)
    assignment = run_views.latest(tx, viewer, Kind.ASSIGNMENT)
    if "scoring" in contents.stages:
        yield from _of_expertise(tx, viewer, is_assigned=assignment is not None)
    if assignment:
        yield from _of_assignment(tx, viewer, assignment)
    elif "matching" in contents.stages or not counts["reviews"]:
        yield Task("No reviewers are assigned yet.", "Assign reviewers", "assignment")
    decisions = run_views.latest(tx, viewer, Kind.DECISIONS)
    if counts["reviews"]:
        yield from _of_decisions(tx, viewer, decisions, counts["reviews"])
    if decisions or (assignment and assignment.pairs):
        export = run_views.latest(tx, viewer, Kind.EXPORT)
        if export is None:
            yield Task("Nothing has been exported to your platform.", "Export", "exports")
        elif export.stale:
            yield Task("The last export is out of date.", "Export again", "exports")


def _of_people(tx: Tx, viewer: Viewer) -> Iterator[Task]:
    suspected = conflict_views.ConflictList(tx, viewer.scope, Selection(viewer.screen, "suspected"))
    if suspected:
        what = f"{counted(len(suspected), 'suspected conflict')} to settle."
        yield Task(what, "Settle conflicts", "conflicts")
    if twice := conflict_views.doubts(tx, viewer.scope).duplicates:
        what = f"{counted(len(twice), 'committee member')} may be listed twice."
        yield Task(what, "Check the duplicates", "conflicts")


def _of_expertise(tx: Tx, viewer: Viewer, *, is_assigned: bool) -> Iterator[Task]:
    scored = run_views.latest(tx, viewer, Kind.SCORES)
    if scored is None:
        yield Task("Expertise has not been scored.", "Score expertise", "expertise")
    elif scored.stale and not is_assigned:  # A refill updates the scores itself.
        yield Task("The scores of expertise are out of date.", "Score again", "expertise")
    elif (without := scored.coverage.reviewers_without_archive) and not is_assigned:
        what = f"{counted(len(without), 'committee member')} without any publication to score."
        yield Task(what, "See who", "reviewers?lacking=publications")


def _of_assignment(tx: Tx, viewer: Viewer, assignment: Any) -> Iterator[Task]:
    conference = viewer.scope.conference
    current = runs.ASSIGNMENT.current(tx, conference)
    newest = runs.ASSIGNMENT.latest(tx, conference)
    if newest and not newest.summary.has_seats:
        what = "The latest run found no full assignment."
        yield Task(what, "See what would help", "assignment?run=latest")
    if current is None:
        return
    refill = "assignment/refills", {"if_current": current.id}
    found = panels.flaws(tx, viewer, current)
    lost = [each for each in found if each.kind in PROBLEMS]
    short = {each.paper for each in found if each.kind == "open_seats"}
    faulty = {each.paper for each in found if each.kind not in (*PROBLEMS, "open_seats")}
    if short:
        cause = f", after the loss of {counted(len(lost), 'seat')}" if lost else ""
        yield Task(f"{counted(len(short), 'paper')} with open seats{cause}.", "Refill", *refill)
    elif is_mended_by_refill(assignment.stale):
        what = f"The assignment is out of date. {assignment.stale[0].message}"
        yield Task(what, "Bring it up to date", *refill)
    if faulty:
        what = f"{counted(len(faulty), 'panel')} with a broken rule or a suspected conflict."
        yield Task(what, "Fix the panels", "assignment#panels")
    has_begun = pairs.reviewed(tx, viewer.scope) or runs.EXPORT.latest(tx, conference)
    if not (found or has_begun) and (troubled := panels.of_run(tx, viewer, current).troubled):
        what = f"{counted(troubled, 'panel')} with a concern."
        yield Task(what, "Look at the panels", "assignment#panels")
    yield from _of_reviews(tx, viewer)


def _of_reviews(tx: Tx, viewer: Viewer) -> Iterator[Task]:
    if synthetic := samples.owed_reviews(tx, viewer):
        what = f"The sample's reviewers are ready to send {counted(len(synthetic), 'review')}."
        yield Task(what, "Let the reviews arrive", "sample-reviews", {})
    if owed := panels.owed(tx, viewer):
        calendar, now = calendar_of(tx, viewer.scope), datetime.now(UTC)
        owing = counted(len({reviewer for _, reviewer in owed}), "reviewer")
        what = f"{counted(len(owed), 'review')} owed by {owing}"
        if calendar.dates:
            what += f", of which {sum(calendar.is_late(pair, now) for pair in owed):,} are late"
        yield Task(f"{what}.", "See who is late", "progress")


def _of_decisions(tx: Tx, viewer: Viewer, decisions: Any, reviews: int) -> Iterator[Task]:
    if decisions is None:
        what = f"{counted(reviews, 'review')} in, and nothing decided."
        yield Task(what, "Rank the papers", "decisions")
        return
    if decisions.stale:
        what = f"The decisions are out of date. {decisions.stale[0].message}"
        yield Task(what, "Decide again", "decisions/again", {})
    by_step = defaultdict(list)
    for row in report.undecided(tx, decisions.id, viewer.screen) if decisions.undecided else ():
        by_step[row.next_step].append(row)
    for step, rows in by_step.items():
        named = listed((f"paper {row.paper} {row.reasons[0]}" for row in rows), 3)
        what = f"{counted(len(rows), 'paper')} undecided: {named}. {step}."
        yield Task(what, "See the undecided papers", "decisions?decision=undecided#ranking")
    if items := agenda.of_run(tx, viewer, decisions.id).items:
        what = f"{counted(len(items), 'paper')} on the agenda."
        yield Task(what, "Hold the meeting", "decisions/meeting")
