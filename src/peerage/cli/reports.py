"""Carrying sections of an earlier report.html over, for stages that this command did not run."""

import re
from pathlib import Path

from peerage.cli.result_files import ASSIGNMENT, DECISIONS, REPORT

# In the report's order: each section's heading, and a result file of the run that it describes.
_SECTIONS = {
    "Decisions": DECISIONS,
    "Assignment": ASSIGNMENT,
    "Audit of an assignment made elsewhere": "audit.json",
    "Expertise": "scores.json",
    "Models compared": "evaluation.json",
}
_END = "</main>"
_CARRIED = '<p class="muted">This section is from an earlier command, as of {}.</p>'


def carry_over(out: Path, new: Path) -> None:
    """Adds to the `new` report the sections that only the earlier report in `out` has."""
    if not (out / REPORT).is_file():
        return
    old_start, old, _ = _parts((out / REPORT).read_text("utf-8"))
    start, sections, end = _parts(new.read_text("utf-8"))
    date = re.search(r"as of (.*?)\. It is confidential", old_start)
    for heading, file in _SECTIONS.items():
        if heading in old and heading not in sections and (out / file).is_file():
            is_marked = _CARRIED.partition("{}")[0] in old[heading]
            note = "" if is_marked or not date else _CARRIED.format(date[1])
            sections[heading] = note + old[heading]
    headings = dict.fromkeys((*(name for name in _SECTIONS if name in sections), *sections))
    body = "".join(f"<h2>{heading}</h2>{sections[heading]}" for heading in headings)
    new.write_text(start + body + end, "utf-8")


def _parts(report: str) -> tuple[str, dict[str, str], str]:
    """Returns a report's start, its sections by their headings, and its end."""
    body, closing, end = report.rpartition(_END)
    start, *rest = re.split(r"<h2>(.*?)</h2>", body)
    return start, dict(zip(rest[::2], rest[1::2], strict=True)), closing + end
