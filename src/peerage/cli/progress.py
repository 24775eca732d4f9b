"""The files and the summary of `peerage progress`."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from peerage.cli.out_folder import OutFolder
from peerage.cli.terminal import say
from peerage.client import Client, OwedReview, PaperInNeed
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.errors import counted
from peerage.shared.files.spreadsheets import csv_chunks


def report(
    client: Client, conference: str, pairs: Sequence[EarlierPair] | None, out: OutFolder
) -> None:
    given = None if pairs is None else [{"paper": p.paper, "reviewer": p.reviewer} for p in pairs]
    progress = client.progress(conference, given)
    out.notices.print(progress)
    _write(out.scratch / "owed.csv", OwedReview, progress.owed)
    _write(out.scratch / "attention.csv", PaperInNeed, progress.attention)
    late = counted(len({each.reviewer for each in progress.owed}), "reviewer")
    say("Owed", f"{len(progress.owed):,} of {counted(progress.seats, 'review')}, by {late}")
    say("Attention", counted(len(progress.attention), "paper"))


def _write(path: Path, model: type[BaseModel], rows: Sequence[BaseModel]) -> None:
    cells = (list(row.model_dump().values()) for row in rows)
    path.write_bytes(b"".join(csv_chunks(list(model.model_fields), cells)))
