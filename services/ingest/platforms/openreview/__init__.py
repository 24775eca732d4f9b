"""Recognises OpenReview's API dumps, reads its matcher's files, and writes its imports.

The layout of an OpenReview expertise data set is also a conference folder's, so `uploads` reads it.
"""

import json
import re

from peerage.services.ingest.platforms.formats import (
    ANY_CELL,
    ExportedFile,
    Format,
    columns,
    headerless,
)
from peerage.services.ingest.platforms.openreview import edges, notes, pair_tables, settings
from peerage.services.ingest.platforms.openreview.pair_tables import ID, NUMBER, USER
from peerage.services.ingest.platforms.openreview.venue import objects, read_groups, read_profiles
from peerage.services.ingest.platforms.outgoing import OutgoingResults
from peerage.services.ingest.platforms.translation import Translation
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import Place
from peerage.shared.files.spreadsheets import upload_bytes
from peerage.shared.notices import ExportNotice
from peerage.shared.records.kinds import PROPOSED

RECOGNITION_ORDER = 40  # Last, as its headerless files are the least distinctive.
TAKES_SENIORS = True

_FILES = {
    "reviewer": "openreview-assignments.json",
    "area_chair": "openreview-area-chair-assignments.json",
}
_SENIORS = "openreview-senior-area-chair-assignments.json"


def _read_groups(translation: Translation, export: ExportedFile) -> None:
    read_groups(translation, export)
    translation.deferred(settings.VenueSettings)  # The venue's own group names its acceptances.


def _read_loads(translation: Translation, export: ExportedFile) -> None:
    for place, row in export.headless("reviewer", "load").records():
        translation.amend_reviewer(place, row["reviewer"], max_load=row["load"])


def _read_archives(translation: Translation, export: ExportedFile) -> None:
    for place, row in export.headless("reviewer", "id", "title", "abstract").records():
        translation.add_publication(place, row)


def _read_submissions(translation: Translation, export: ExportedFile) -> None:
    for place, row in export.headless("id", "title", "abstract").records():
        translation.add_paper(place, row.pop("id"), **row)


def _read_assignments(translation: Translation, export: ExportedFile) -> None:
    for panels in objects(export, ""):
        for paper, panel in panels.items():
            if not isinstance(panel, list):
                continue
            for seat in panel:
                user = seat.get("user", "") if isinstance(seat, dict) else ""
                translation.add_pair(PROPOSED, Place(export.name), paper, user)


def _lists_no(export: ExportedFile, things: str) -> bool:
    """Returns whether the file is an API reply with an empty list of `things`."""
    return bool(re.fullmatch(rf'{{\s*"({things})":\s*\[\s*\][^\[]*', export.start))


def _has_profiles(export: ExportedFile) -> bool:
    return export.is_json_with("id", "content", "names", "username") or _lists_no(
        export, "profiles"
    )


def _has_edges(export: ExportedFile) -> bool:
    return export.is_json_with("head", "tail") or _lists_no(export, "edges|groupedEdges")


def _has_notes(export: ExportedFile) -> bool:
    """Recognises full notes. A data set's notes have only content, and `uploads` reads them."""
    keys = ("signatures", "invitations", "invitation")
    is_whole = any(export.is_json_with("content", key) for key in keys)
    if _lists_no(export, "notes"):
        return True
    return is_whole and (export.is_json_with("forum") or not export.is_json_with("members"))


FORMATS = [
    Format("OpenReview profiles", read_profiles, test=_has_profiles, read_first=True),
    Format(
        "OpenReview invitations",
        settings.read_invitations,
        test=lambda export: "invitation" in export.stem and export.is_json_with("id", "invitees"),
    ),
    Format("OpenReview edges", edges.read, test=_has_edges),
    Format("OpenReview notes", notes.read, test=_has_notes),
    Format(
        "OpenReview groups",
        _read_groups,
        test=lambda export: export.is_json_with("id", "members"),
        read_first=True,
    ),
    Format(
        "OpenReview assignments",
        _read_assignments,
        test=lambda export: (
            "alternate" not in export.stem and export.is_json_with("aggregate_score")
        ),
    ),
    Format(
        "OpenReview constraints", pair_tables.read_constraints, test=pair_tables.has_constraints
    ),
    Format("OpenReview scores", pair_tables.read_entity_scores, columns("entitya entityb score")),
    Format("OpenReview scores", pair_tables.read_scores, test=pair_tables.has_scores),
    Format("OpenReview loads", _read_loads, test=headerless(USER, NUMBER)),
    Format(
        "OpenReview archives",
        _read_archives,
        test=headerless(USER, ID, ANY_CELL, ANY_CELL, named="archive|expert|public"),
    ),
    Format(
        "OpenReview submissions",
        _read_submissions,
        test=lambda export: (
            not export.has_column("title", "id")
            and headerless(ID, ANY_CELL, ANY_CELL, named="submissions")(export)
        ),
    ),
]


def write(results: OutgoingResults) -> dict[str, bytes]:
    files = {}
    for role, name in _FILES.items():
        panels = {
            paper: [{"aggregate_score": pair.score, "user": pair.reviewer} for pair in panel]
            for paper, panel in results.panels(role).items()
        }
        if panels:
            files[name] = json.dumps(panels, indent=1).encode()
    if results.panels(SENIOR):  # OpenReview assigns seniors to area chairs, not to papers.
        links = {c: [{"aggregate_score": 1, "user": s}] for c, s in results.senior_of.items()}
        files[_SENIORS] = json.dumps(links, indent=1).encode()
    if results.decisions:
        rows = [
            (results.numbers.get(paper) or paper, name, "")
            for paper, name in results.named_decisions(settings.USUAL_DECISIONS)
        ]
        if not all(number.isdigit() for number, _, _ in rows):
            results.report.note(ExportNotice.PAPER_NUMBERS_MISSING())
        files["openreview-decisions.csv"] = upload_bytes(None, rows)
    return files
