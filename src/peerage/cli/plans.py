"""The option `--plan`: applying a next-phase.csv, with the chair's edits, to the papers."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from peerage.cli.choices import Choice, Planned
from peerage.cli.earlier_results import read_table
from peerage.cli.terminal import say
from peerage.client import Client
from peerage.services.ingest.readers.headings import Columns
from peerage.shared.api.decisions import PlannedPaper
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.statuses import ACTIVE
from peerage.shared.errors import ValidationReport, counted, shown

_COLUMNS = Columns(tuple(PlannedPaper.model_fields), (), others=True)


def apply(
    client: Client, conference: str, inherited: Planned, paths: Sequence[Path], encoding: str | None
) -> Planned:
    """Applies the inherited plans and the new ones to the active papers. Returns all they set.

    An inherited value is dropped if the conference folder has changed the same field since.
    """
    if not (inherited or paths):
        return {}
    papers = {paper["id"]: paper for paper in client.records(conference, "papers")}
    planned = {
        paper: {
            f: own for f, own in fields.items() if papers[paper][f] in (own.in_folder, own.value)
        }
        for paper, fields in inherited.items()
        if paper in papers
    }
    for path in paths:
        for record in _records(path, papers, encoding):
            paper = record.pop("id")
            for field, value in record.items():
                choice = Choice(value=value, in_folder=papers[paper][field])
                planned.setdefault(paper, {})[field] = choice
    records = [
        {"id": paper} | {field: choice.value for field, choice in fields.items()}
        for paper, fields in planned.items()
        if fields and papers[paper]["status"] == ACTIVE
    ]
    if records:
        client.save(conference, "papers", records)
    rejected = sum("status" in record for record in records)
    more = counted(len(records) - rejected, "paper")
    origin = "" if paths else ", as in the earlier results"
    say("Plan", f"{more} with more reviewers, {rejected:,} rejected{origin}")
    return planned


def _records(
    path: Path, papers: Mapping[str, Any], encoding: str | None
) -> Iterator[dict[str, Any]]:
    """Yields a plan's changes as paper records, and then raises the faults of its invalid rows."""
    report, ids = ValidationReport(), IdResolver.of(papers)
    for place, cells in read_table(path, _COLUMNS, encoding, report)[0]:
        try:
            row = PlannedPaper.model_validate({name: cell for name, cell in cells.items() if cell})
        except ValidationError as invalid:
            report.invalid(place, invalid)
            continue
        row.paper = ids.spelling_of(row.paper)
        if row.paper not in papers:
            report.fault(place, "paper", f"the conference has no paper {shown(row.paper)}")
        elif bool(row.extra_reviews) != bool(row.reviewers_needed):
            message = "should be the paper's total number of reviewers if it gets extra_reviews"
            report.fault(place, "reviewers_needed", f"{message}, and otherwise empty")
        elif record := row.as_record():
            yield record
    report.raise_faults()
