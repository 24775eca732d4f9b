"""The files and the summary of `peerage progress`."""

from collections.abc import Sequence

from peerage.cli.out_folder import OutFolder
from peerage.cli.result_files import write_models
from peerage.cli.terminal import say
from peerage.client import Client, OwedReview, PaperInNeed
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.errors import counted


def report(
    client: Client, conference: str, pairs: Sequence[EarlierPair] | None, out: OutFolder
) -> None:
    """Writes owed.csv and attention.csv for these pairs, or else for the current assignment."""
    given = None if pairs is None else [{"paper": p.paper, "reviewer": p.reviewer} for p in pairs]
    progress = client.progress(conference, given)
    out.notices.print(progress)
    write_models(out.scratch / "owed.csv", OwedReview, progress.owed)
    write_models(out.scratch / "attention.csv", PaperInNeed, progress.attention)
    owing = counted(len({each.reviewer for each in progress.owed}), "reviewer")
    say("Owed", f"{len(progress.owed):,} of {counted(progress.seats, 'review')}, by {owing}")
    if dated := [each.late for each in progress.owed if each.due]:
        say("Late", f"{sum(dated):,} of those; {dated.count(False):,} not due yet")
    say("Attention", counted(len(progress.attention), "paper"))
