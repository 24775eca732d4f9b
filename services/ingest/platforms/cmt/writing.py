"""Writes the files that Microsoft CMT imports."""

from collections.abc import Mapping
from xml.etree import ElementTree

from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared.api.assignments import AssignedPair

# The page on which a file is uploaded decides the role, so each role has its own.
_FILES = {
    "reviewer": "cmt-assignments.xml",
    "area_chair": "cmt-meta-assignments.xml",
    "senior_area_chair": "cmt-senior-meta-assignments.xml",
}


def write(outcome: Outcome) -> dict[str, bytes]:
    outcome.require_addresses()
    files = {
        name: _assignments(panels, outcome.addresses)
        for role, name in _FILES.items()
        if (panels := outcome.panels(role))
    }
    if outcome.decisions:
        statuses = outcome.named_decisions({"accept": "Accept", "reject": "Reject"})
        files["cmt-statuses.txt"] = table(None, statuses, "\t")
    return files


def _assignments(panels: Mapping[str, list[AssignedPair]], addresses: Mapping[str, str]) -> bytes:
    root = ElementTree.Element("assignments")
    for paper, panel in panels.items():
        submission = ElementTree.SubElement(root, "submission", submissionId=paper)
        for pair in panel:
            ElementTree.SubElement(submission, "user", email=addresses[pair.reviewer])
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
