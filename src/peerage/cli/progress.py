"""The files and the summary of `peerage progress`."""

from collections.abc import Sequence

from peerage.cli.context import Context
from peerage.cli.result_files import write_models
from peerage.cli.terminal import say
from peerage.client import OwedReview, PaperInNeed
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.errors import counted
from peerage.shared.files import labelled_tables


def report(context: Context, pairs: Sequence[EarlierPair] | None) -> None:
    """Writes owed.csv and attention.csv for these pairs, or else for the current assignment."""
    given = None if pairs is None else [{"paper": p.paper, "reviewer": p.reviewer} for p in pairs]
    progress, out = context.client.progress(context.conference, given), context.out
    out.notices.print(progress)
    write_models(out.scratch / "owed.csv", OwedReview, progress.owed)
    attention = labelled_tables.as_csv(
        list(PaperInNeed.model_fields),
        (list(dict(paper).values()) for paper in progress.attention),
        {paper.paper: paper.title for paper in progress.attention}.get,
        context.labels("reviewers", "name").get,
    )
    (out.scratch / "attention.csv").write_bytes(b"".join(attention))
    owing = counted(len({each.reviewer for each in progress.owed}), "reviewer")
    say("Owed", f"{len(progress.owed):,} of {counted(progress.seats, 'review')}, by {owing}")
    if dated := [each.late for each in progress.owed if each.due]:
        say("Late", f"{sum(dated):,} of those; {dated.count(False):,} not due yet")
    say("Attention", counted(len(progress.attention), "paper"))
