"""The option `--plan`: a next-phase.csv, as the chair has left it, applied to the papers."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from peerage.cli.earlier import read_table
from peerage.client import Client
from peerage.services.ingest.readers.tables import Columns
from peerage.shared.api.decisions import PlannedPaper
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.errors import ValidationReport, counted, explain, shown
from peerage.shared.files.chunks import digest_of_file

_APPLIED = "plans.json"
_NOTE = TypeAdapter(dict[str, str])
_COLUMNS = Columns(tuple(PlannedPaper.model_fields), (), others=True)


def apply(client: Client, conference: str, path: Path, encoding: str | None) -> str:
    """Saves the plan on the papers that take part, and returns what it did in words."""
    report, records = ValidationReport(), []
    status_of = {paper["id"]: paper["status"] for paper in client.records(conference, "papers")}
    ids = IdResolver.of(status_of)
    for place, cells in read_table(path, _COLUMNS, encoding, report)[0]:
        try:
            row = PlannedPaper.model_validate({name: cell for name, cell in cells.items() if cell})
        except ValidationError as invalid:
            for error in invalid.errors():
                report.fault(place, str(error["loc"][0]), explain(error))
            continue
        row.paper = ids.spelling_of(row.paper)
        if row.paper not in status_of:
            report.fault(place, "paper", f"the conference has no paper {shown(row.paper)}")
        elif bool(row.extra_reviews) != bool(row.reviewers_needed):
            message = "should be the paper's whole number of reviewers if it gets extra_reviews"
            report.fault(place, "reviewers_needed", f"{message}, and otherwise empty")
        elif status_of[row.paper] == "active" and (record := row.as_record()):
            records.append(record)
    report.raise_faults()
    if records:
        client.save(conference, "papers", records)
    rejected = sum("status" in record for record in records)
    return f"{counted(len(records) - rejected, 'paper')} with more reviewers, {rejected:,} rejected"


def remember(out: Path, paths: Sequence[Path]) -> None:
    """Notes beside the results which plans they rest on. A command without any leaves the note."""
    if paths:
        applied = {digest_of_file(path): path.name for path in paths}
        (out / _APPLIED).write_text(json.dumps(applied), "utf-8")


def forgotten(since: Path, paths: Sequence[Path]) -> list[str]:
    """Warns of the plans that earlier results rest on, and that are not given again."""
    try:
        applied = _NOTE.validate_json((since / _APPLIED).read_bytes())
    except (FileNotFoundError, ValidationError):
        return []
    given = {digest_of_file(path) for path in paths}
    return [
        f"The earlier results had --plan {name}, which is not given now, so its rejections and "
        f"extra reviewers are gone. If papers.csv has them by now, delete {since / _APPLIED}"
        for digest, name in applied.items()
        if digest not in given
    ]
