"""What an organizer has to do next, for the overview."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from peerage.services.gateway.actions import samples
from peerage.services.gateway.console.pages import meeting
from peerage.services.gateway.console.toolkit import navigation
from peerage.services.gateway.readers import mailings
from peerage.services.gateway.reporting import (
    agenda,
    conflict_views,
    finding_views,
    panels,
    report,
    run_views,
    screened,
)
from peerage.services.gateway.reporting.conflict_views import Selection
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import PROBLEMS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.notices import worded
from peerage.shared.api.resources import Inventory
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import counted, listed
from peerage.shared.identity.keys import Caller
from peerage.shared.records import check_passes, findings, outbox, pairs
from peerage.shared.records.calendar import calendar_of
from peerage.shared.results import freshness, runs
from peerage.shared.results.flaws import is_mended_by_refill
from peerage.shared.storage.database import Tx


class Task(NamedTuple):
    what: str
    action: str
    page: str  # a path under the conference's
    form: dict[str, str] | None = None  # fields to post to the page; None makes the button a link


def by_urgency(tx: Tx, caller: Caller, viewer: Viewer, contents: Inventory, due: str) -> list[Task]:
    """Returns all that there is to do. `due` is the stage that the conference has reached."""
    tasks = [
        *_of_letters(tx, viewer),
        *_of_findings(tx, caller, viewer.scope),
        *_by_calendar(tx, viewer, contents),
    ]
    return sorted(tasks, key=lambda task: _urgency(task, due))


def _urgency(task: Task, due: str) -> int:
    """Puts letters first, with deciding once it is due, and what can wait last."""
    stage, page = navigation.place_of(task.page)
    if page == "letters" or due == stage == "decisions":
        return 0
    if due in ("reviews", "decisions") and stage in ("committee", "submissions"):
        return 3
    return 2 if stage == "reviews" else 1  # Nobody reviews what has not been exported.


def _of_letters(tx: Tx, viewer: Viewer) -> Iterator[Task]:
    for mailing, count in mailings.unsent(tx, viewer).items():
        what = f"{counted(count, 'letter')} that you sent did not go."
        yield Task(what, "See the letters", f"letters/{mailing}")
    if changed := meeting.told_otherwise(tx, viewer):
        named = listed((f"paper {paper}" for paper in changed), 3)
        what = f"{counted(len(changed), 'decision')} changed after the authors were told: {named}."
        yield Task(what, "Draft the corrections", "letters")


def _of_findings(tx: Tx, caller: Caller, scope: Scope) -> Iterator[Task]:
    counts = findings.open_counts(tx, finding_views.visible(tx, caller, scope)).values()
    if strong := sum(each.strong for each in counts):
        what = f"{counted(strong, 'strong finding')} in the submissions or reviews to settle."
        yield Task(what, "Go through the findings", "findings")
    elif check_passes.state(tx, scope) == "behind":
        yield Task("Some submissions or reviews have not been checked.", "Check them", "checks", {})


def _by_calendar(tx: Tx, viewer: Viewer, contents: Inventory) -> Iterator[Task]:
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
        yield from _of_exports(tx, viewer)


def _of_exports(tx: Tx, viewer: Viewer) -> Iterator[Task]:
    export = runs.EXPORT.latest(tx, viewer.scope.conference)
    if export is None:
        yield Task("Nothing has been exported to your platform.", "Export", "exports")
    elif freshness.is_stale(tx, viewer.scope, viewer.blobs, export, viewer.screen.hidden):
        yield Task("The last export is out of date.", "Export again", "exports")
    else:
        groups = worded(screened.notices(export, viewer.screen)).notices
        if held := [group.heading for group in groups if group.severity == "held_back"]:
            yield Task(f"The last export is incomplete. {held[0]}.", "See what it lacks", "exports")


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
    finished = outbox.finished_papers(tx, viewer.scope)
    found = [each for each in panels.flaws(tx, viewer, current) if each.paper not in finished]
    lost = [each for each in found if each.kind in PROBLEMS]
    short = {each.paper for each in found if each.kind == "open_seats"}
    faulty = {each.paper for each in found if each.kind not in (*PROBLEMS, "open_seats")}
    if short:
        cause = f", after the loss of {counted(len(lost), 'seat')}" if lost else ""
        yield Task(f"{counted(len(short), 'paper')} with open seats{cause}.", "Refill", *refill)
    elif is_mended_by_refill(assignment.stale) and not finished:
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
    finished = outbox.finished_papers(tx, viewer.scope)
    whole = agenda.of_run(tx, viewer, decisions.id).items
    if items := [item for item in whole if item.paper not in finished]:
        what = f"{counted(len(items), 'paper')} on the agenda."
        yield Task(what, "Hold the meeting", "decisions/meeting")
    if differing := agenda.differences(tx, viewer, decisions.id):
        what = f"{counted(len(differing), 'paper')} that your platform has decided otherwise."
        yield Task(what, "Compare the decisions", "decisions/agenda#differences")
