"""Reads OpenReview's matcher files, and tells them and its API's dumps apart.

Its data set layout is part of the conference folder's, and is read with that.
"""

import re

from peerage.services.ingest.platforms.exports import ANY_CELL, Export, Format, columns, shaped
from peerage.services.ingest.platforms.openreview import edges, notes, people
from peerage.services.ingest.platforms.openreview.venue import objects
from peerage.services.ingest.platforms.responses import ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.tables import Table
from peerage.shared.domain.affinity import TEXT
from peerage.shared.errors import Place
from peerage.shared.records.kinds import ASSIGNED, CONFLICTS, PROPOSED

_ID = r"[^\s\0]+"
_USER = f"~{_ID}[0-9]|{_ID}@{_ID}"
_NUMBER = r"[-+]?[0-9.]+(e[-+]?[0-9]+)?"
_CONSTRAINTS = {-1: CONFLICTS, 1: ASSIGNED}


def _read_scores(translation: Translation, export: Export) -> None:
    """Reads scores. Those not called affinities or scores are a signal under the file's name."""
    names = ("paper", "reviewer", "score")
    source = TEXT if re.search("affinit|score|expertise|tpms", export.stem) else export.stem
    source = f"{source}_signal" if source in ("bids", "subjects") else source
    translation.scores[source].add_table(export.headless(*names), names, identifier)


def _score_columns(table: Table) -> tuple[str, str, str]:
    """Returns the columns of the paper, the reviewer and the score.

    The expertise service puts the users first or second, as it was asked.
    """
    _, first = next(table.records(), (None, {"entitya": ""}))
    users_first = re.fullmatch(_USER, first["entitya"])
    return ("entityb", "entitya", "score") if users_first else ("entitya", "entityb", "score")


def _read_constraints(translation: Translation, export: Export) -> None:
    for place, row in export.headless("paper", "reviewer", "value").records():
        value = ReviewAnswer(row["value"]).number
        if value in _CONSTRAINTS:
            translation.pair(_CONSTRAINTS[int(value)], place, row["paper"], row["reviewer"])
        elif value != 0:
            translation.report.fault(place, "value", "should be -1, 0 or 1")


def _read_loads(translation: Translation, export: Export) -> None:
    for place, row in export.headless("reviewer", "load").records():
        translation.detail(translation.reviewers, place, row["reviewer"], max_load=row["load"])


def _read_archives(translation: Translation, export: Export) -> None:
    for place, row in export.headless("reviewer", "id", "title", "abstract").records():
        translation.publication(place, row)


def _read_submissions(translation: Translation, export: Export) -> None:
    for place, row in export.headless("id", "title", "abstract").records():
        translation.list_in(translation.papers, place, row.pop("id"), **row)


def _read_assignments(translation: Translation, export: Export) -> None:
    for panels in objects(export, ""):
        for paper, panel in panels.items():
            if not isinstance(panel, list):
                continue
            for seat in panel:
                user = seat.get("user", "") if isinstance(seat, dict) else ""
                translation.pair(PROPOSED, Place(export.name), paper, user)


def _lists_no(export: Export, things: str) -> bool:
    """Returns whether the file is the API's answer that there are none of these."""
    return bool(re.fullmatch(rf'{{\s*"({things})":\s*\[\s*\][^\[]*', export.start))


def _has_profiles(export: Export) -> bool:
    return export.is_json_with("id", "content", "names", "username") or _lists_no(
        export, "profiles"
    )


def _has_edges(export: Export) -> bool:
    return export.is_json_with("head", "tail") or _lists_no(export, "edges|groupedEdges")


def _has_notes(export: Export) -> bool:
    """Tells whole notes. A data set's, which have nothing but content, are the folder's own."""
    keys = ("signatures", "invitations", "invitation")
    is_whole = any(export.is_json_with("content", key) for key in keys)
    if _lists_no(export, "notes"):
        return True
    return is_whole and (export.is_json_with("forum") or not export.is_json_with("members"))


FORMATS = [
    Format(
        "OpenReview profiles",
        people.read_profiles,
        test=_has_profiles,
        first=True,
    ),
    Format("OpenReview edges", edges.read, test=_has_edges),
    Format("OpenReview notes", notes.read, test=_has_notes),
    Format(
        "OpenReview groups",
        people.read_groups,
        test=lambda export: export.is_json_with("id", "members"),
        first=True,
    ),
    Format(
        "OpenReview assignments",
        _read_assignments,
        test=lambda export: (
            "alternate" not in export.stem and export.is_json_with("aggregate_score")
        ),
    ),
    Format(
        "OpenReview scores",
        lambda translation, table: translation.scores[TEXT].add_table(
            table, _score_columns(table), identifier
        ),
        columns("entitya entityb score"),
    ),
    Format(
        "OpenReview constraints",
        _read_constraints,
        test=shaped(_ID, _USER, _NUMBER, named="constraint|conflict"),
    ),
    Format(
        "OpenReview scores",
        _read_scores,
        test=shaped(_ID, _USER, _NUMBER, named="^(?!.*(probab|limit|review(?!er)))"),
    ),
    Format("OpenReview loads", _read_loads, test=shaped(_USER, _NUMBER)),
    Format(
        "OpenReview archives",
        _read_archives,
        test=shaped(_USER, _ID, ANY_CELL, ANY_CELL, named="archive|expert|public"),
    ),
    Format(
        "OpenReview submissions",
        _read_submissions,
        test=lambda export: (
            not export.names("title", "id")
            and shaped(_ID, ANY_CELL, ANY_CELL, named="submissions")(export)
        ),
    ),
]
