"""The decisions stage of a command, and what has changed since the decisions in --since."""

from collections.abc import Iterable
from http import HTTPStatus

from peerage.cli import added_columns, summaries
from peerage.cli.connections import follow
from peerage.cli.context import Context
from peerage.cli.earlier_results import EarlierResults
from peerage.cli.result_files import (
    CLOSING_REPORT,
    DECISION_CHANGES,
    DECISIONS,
    FOR_THE_MEETING,
    write_csv,
)
from peerage.cli.terminal import say
from peerage.client import ApiError
from peerage.client.paths import path as url_of
from peerage.shared.api.decisions import PaperDecision
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.ids import natural_key
from peerage.shared.errors import BadInputError, counted, listed

DecisionChange = tuple[str, str | None, str | None]  # paper, before, after


def prepare(context: Context, earlier: EarlierResults, *, will_match: bool) -> None:
    """Refuses to undo hand-edited decisions, and gives a temporary store the earlier assignment.

    Deciding needs the assignment to tell who owes a review, and who wrote one without a seat.
    """
    client, conference = context.client, context.conference
    earlier.require_decisions_as_written(client.session.items(url_of(conference, "overrides")))
    if earlier.pairs and not (will_match or context.options.is_stored):
        context.restore_seats(earlier.pairs)


def decide(context: Context) -> None:
    """Decides on the papers, and saves the results."""
    client, earlier, out = context.client, context.earlier, context.out
    run = follow("Deciding", lambda: client.decide(context.conference))
    rows, changes = list(client.decisions(run)), None
    if earlier and earlier.decisions is not None:
        changes = _changes(earlier.decisions, rows)
    context.save_results(run, summaries.decisions(run), "decisions")
    for name in FOR_THE_MEETING:
        client.download_current(context.conference, name, out.scratch)
    try:
        client.download_current(context.conference, CLOSING_REPORT, out.scratch)
    except ApiError as refusal:
        if refusal.problem.status != HTTPStatus.FORBIDDEN:  # as it is if a paper is hidden
            raise
    if run.undecided:
        say(
            "Undecided",
            "to accept or reject a paper yourself, add it to the folder's overrides.csv",
        )
    columns = added_columns.header_of(out.scratch / DECISIONS)
    if earlier and changes is not None:
        written = earlier.history.decision_columns
        context.carry_over_columns(earlier.tables[DECISIONS], DECISIONS, written)
        titles = context.labels("papers", "title") if changes else {}
        write_csv(
            out.scratch / DECISION_CHANGES,
            ("paper", "before", "after", "title"),
            ((*change, titles.get(change[0])) for change in changes),
        )
        say("Changes", f"{counted(len(changes), 'decision')}, in {DECISION_CHANGES}")
    out.history.decision_columns = columns
    out.history.decisions = {row.paper: (row.decision, row.tier or "") for row in rows}
    context.hand_on("decisions", run)


def _changes(before: dict[str, str], now: Iterable[PaperDecision]) -> list[DecisionChange]:
    """Returns the papers whose decision has changed, or that are only in one of the two runs."""
    after = {row.paper: row.decision for row in now}
    ids = IdResolver.of(after)
    before = {ids.spelling_of(paper): decision for paper, decision in before.items()}
    if before and before.keys().isdisjoint(after):
        theirs, ours = (listed(sorted(own, key=natural_key), 3) for own in (before, after))
        raise BadInputError(
            f"--since: none of the papers in {DECISIONS} is in the conference: it has {theirs}, "
            f"and the conference has {ours}. Correct the file's ids, or decide without --since; it "
            "is left as it was."
        )
    papers = sorted({*before, *after}, key=natural_key)
    return [(p, before.get(p), after.get(p)) for p in papers if before.get(p) != after.get(p)]
