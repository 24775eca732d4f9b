"""The matching stage of a command: a fresh match, or a refill of the assignment in --since."""

import csv
from pathlib import Path

from peerage.cli import added_columns, late_seats, summaries
from peerage.cli.connections import follow
from peerage.cli.context import Context
from peerage.cli.earlier_results import EarlierResults
from peerage.cli.history import WrittenAssignment
from peerage.cli.result_files import ASSIGNMENT, CHANGES, PANELS, SENIORS, write_csv
from peerage.cli.terminal import say, say_warnings
from peerage.client import BadInputError, Client
from peerage.shared.api.assignments import Change
from peerage.shared.api.results import AssignmentRun
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import as_faults, counted
from peerage.shared.files.spreadsheets import unescape_formula

INFEASIBLE = 3

_EXPORT_ONLY_ADDS = (
    "The export lists the whole assignment but removes nobody, as the folder does not say which "
    "seats the platform has. On the platform, remove the pairs that changes.csv lists as removed, "
    "and any that you took off by hand"
)


def run_to_revise(context: Context) -> str | None:
    """Returns the id of the stored assignment that --since continues from, if there is one.

    Refuses if the stored assignment has changed in ways that the table in --since would undo.
    """
    client, conference, earlier = context.client, context.conference, context.earlier
    if not (context.options.conference and earlier and earlier.assignment.written):
        return None
    if (current := context.current(AssignmentRun)) is None:
        return None
    if current.id == earlier.assignment.run:
        return current.id
    origin = earlier.assignment.run if earlier.assignment.conference == conference else None
    then = earlier.assignment.written
    if origin:
        then = _pairs(client, client.assignment(conference, origin))
    if undone := earlier.missing_changes(set(then), set(_pairs(client, current))):
        discard = f" To discard them, restore run {origin} first." if origin else ""
        raise BadInputError(
            f"--since: the assignment has changed since {context.options.since} was written (it "
            f"is now run {current.id}), and continuing would undo the changes below. To keep them, "
            f"make them in {ASSIGNMENT} too, or download the current {ASSIGNMENT} into an empty "
            f"folder and give that folder as --since.{discard} Nothing was changed.",
            as_faults(undone),
        )
    return current.id


def match(context: Context, expected: str | None) -> int:
    """Matches afresh, or refills the assignment in --since. Returns the exit status.

    If an `expected` run is given, the refill is refused unless that run is still current.
    """
    client, conference, out = context.client, context.conference, context.out
    earlier = context.earlier if context.earlier and context.earlier.pairs is not None else None
    if earlier:
        request = earlier.refill_request() | {"if_current": expected}
        with late_seats.noted(client, conference, context.inheritance):
            run = follow("Refilling", lambda: client.refill(conference, **request))
        say_warnings(earlier.newly_taken_off())
    else:
        if context.earlier:
            say_warnings([f"--since has no {ASSIGNMENT}, so this match starts afresh"])
        run = follow("Matching", lambda: client.match(conference))
    if run.status == "infeasible":
        since = context.options.since
        is_in_place = bool(earlier and since and since.samefile(out.path))
        # These files may be the only copy of the chair's assignment, with its hand edits.
        kept = [ASSIGNMENT, SENIORS] if is_in_place else []
        context.save_results(run, summaries.assignment(run), "matching", kept)
        if is_in_place:
            say_warnings([f"{out.path / ASSIGNMENT} is left as it was"])
        else:
            out.history.assignment = WrittenAssignment()
        return INFEASIBLE
    context.save_results(run, summaries.assignment(run), "matching")
    _tell_of_concerns(out.scratch / PANELS)
    seats = _seats_in(out.scratch / ASSIGNMENT)
    out.history.assignment = WrittenAssignment(
        written=list(seats),
        names={reviewer: name for (_, reviewer), name in seats.items() if name},
        taken_off=sorted(earlier.taken_off) if earlier else [],
        columns=added_columns.header_of(out.scratch / ASSIGNMENT),
        seniors=sorted(set(run.seniors.values())),
        conference=conference,
        run=run.id,
    )
    if earlier:
        first = set(earlier.assignment.written) ^ set(earlier.assignment.changed)
        out.history.assignment.changed = sorted(first ^ set(out.history.assignment.written))
        _save_changes(context, earlier, run)
    context.hand_on("matching", run)
    return 0


def _tell_of_concerns(table: Path) -> None:
    if table.is_file():  # An older server writes none.
        with table.open(encoding="utf-8", newline="") as file:
            troubled = sum(bool(row["concerns"]) for row in csv.DictReader(file))
        where = f"{counted(troubled, 'panel')} with a concern, listed first in {PANELS}"
        say("Panels", where if troubled else "none has a concern")


def _save_changes(context: Context, earlier: EarlierResults, run: AssignmentRun) -> None:
    """Carries the chair's edits over to a refilled assignment, and writes changes.csv."""
    context.carry_over_columns(earlier.tables[ASSIGNMENT], ASSIGNMENT, earlier.assignment.columns)
    if earlier.has_edited_seats:
        context.out.with_edits.add(ASSIGNMENT)
    titles = context.labels("papers", "title") if run.changes else {}
    names = context.labels("reviewers", "name") if run.changes else {}
    write_csv(
        context.out.scratch / CHANGES,
        [*Change.model_fields, "title", "name"],
        ([*dict(c).values(), titles.get(c.paper), names.get(c.reviewer)] for c in run.changes),
    )
    say("Changes", f"{summaries.changes(run)}, in {CHANGES}")
    has_removals = earlier.taken_off or any(c.change == "removed" for c in run.changes)
    sent = context.inheritance.exported.get(context.options.export)
    knows_platform = sent or context.client.inventory(context.conference).counts.get("proposed")
    if context.options.export and has_removals and not knows_platform:
        say_warnings([_EXPORT_ONLY_ADDS])


def _pairs(client: Client, run: AssignmentRun) -> list[PairIds]:
    return [(pair.paper, pair.reviewer) for pair in client.pairs(run)]


def _seats_in(table: Path) -> dict[PairIds, str]:
    """Returns the pairs of an assignment.csv that was just downloaded, each with its name."""
    with table.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    has_names = header[-1] == "name"  # An older server writes none.
    return {
        (unescape_formula(row[0]), unescape_formula(row[1])): row[-1] if has_names else ""
        for row in rows
    }
