"""Reading an earlier findings.csv, in which a chair may have dismissed findings by hand."""

from dataclasses import dataclass, field
from pathlib import Path

from peerage.cli.added_columns import EarlierTable
from peerage.cli.earlier_results import read_table
from peerage.cli.history import History, WrittenFinding
from peerage.cli.result_files import FINDINGS
from peerage.services.ingest.readers.headings import Columns
from peerage.shared.domain.fields import keyword
from peerage.shared.errors import ValidationReport, shown
from peerage.shared.files.disk import digest_of_file
from peerage.shared.files.spreadsheets import unescape_formula

_SPELLINGS = {"": "open", "dismiss": "dismissed"}
_ELSEWHERE = (
    "should be `dismissed` or `open`. To desk-reject a paper, give it the `status` desk_rejected "
    "in the conference folder's papers.csv. To set a review aside, list its pair in declines.csv "
    "with `set_aside` true"
)


@dataclass(frozen=True)
class MarkedFindings:
    """What a results folder says of the findings. Both dictionaries are by a finding's id."""

    dismissed: dict[str, WrittenFinding] = field(default_factory=dict)  # by earlier commands
    edits: dict[str, WrittenFinding] = field(default_factory=dict)  # by hand, since the last
    table: EarlierTable | None = None


def read(results: Path, history: History, encoding: str | None) -> MarkedFindings:
    """Reads a results folder's dismissals. Refuses an edit that no command could carry out."""
    written, path = history.findings, results / FINDINGS
    dismissed = {name: each for name, each in written.items() if each.state == "dismissed"}
    if not path.is_file() or FINDINGS not in history.files:
        return MarkedFindings(dismissed)
    if digest_of_file(path) == history.files[FINDINGS] and FINDINGS not in history.with_edits:
        return MarkedFindings(dismissed)
    report, edits = ValidationReport(), {}
    columns = Columns(("id", "state"), ("note",), others=True)
    rows, table = read_table(path, columns, encoding, report)
    for place, row in rows:
        state, note = keyword(row["state"]), unescape_formula(row.get("note", ""))
        mark = WrittenFinding(_SPELLINGS.get(state, state), note)
        if (was := written.get(row["id"].lower())) is None:
            report.fault(place, "id", f"got {shown(row['id'])}: no finding had that id")
        elif mark.state == was.state == "open" and note:
            advice = "is kept only with the `state` dismissed. Add a column for other notes"
            report.fault(place, "note", advice)
        elif mark.state != was.state and {mark.state, was.state} != {"open", "dismissed"}:
            report.fault(place, "state", f"got {shown(row['state'])}: {_ELSEWHERE}")
        elif mark != was:
            edits[row["id"].lower()] = mark
    report.raise_faults()
    return MarkedFindings(dismissed, edits, table)
