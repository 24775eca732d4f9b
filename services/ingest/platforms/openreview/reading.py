"""Reads OpenReview's matcher files, edges and reviews.

Its data set layout is part of the conference folder's, and is read with that.
"""

import re
from typing import Any

from peerage.services.ingest.platforms.exports import ANY_CELL, Export, Format, columns, shaped
from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers import notes
from peerage.services.ingest.readers.tables import Table
from peerage.shared.domain.sources import TEXT
from peerage.shared.errors import Place
from peerage.shared.records.kinds import ASSIGNED, BIDS, CONFLICTS, PROPOSED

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


def _objects(export: Export, wrapper: str) -> list[dict[str, Any]]:
    """Returns the file's objects, whether bare or listed under `wrapper` as the API gives them."""
    objects = []
    for value in export.json():
        items = value.get(wrapper, [value]) if isinstance(value, dict) else None
        if isinstance(items, list):
            objects += [item for item in items if isinstance(item, dict)]
    return objects


def _read_edges(translation: Translation, export: Export) -> None:
    for number, edge in enumerate(_objects(export, "edges"), 1):
        place = Place(export.name, number)
        kind = str(edge.get("invitation")).rpartition("/")[2]
        head, tail, weight = edge.get("head", ""), edge.get("tail", ""), edge.get("weight")
        if kind == "Bid":
            translation.pair(BIDS, place, head, tail, bid=edge.get("label"))
        elif kind == "Conflict" or kind.endswith("Assignment"):
            translation.pair(CONFLICTS if kind == "Conflict" else PROPOSED, place, head, tail)
        elif kind == "Affinity_Score" and isinstance(weight, int | float) and abs(weight) < 1e15:
            translation.scores[TEXT].add(export.name, number, str(head), identifier(tail), weight)
        elif kind == "Custom_Max_Papers":
            translation.detail(translation.reviewers, place, tail, max_load=str(weight))
        elif kind == "Custom_User_Demands":
            translation.detail(translation.papers, place, head, reviewers_needed=str(weight))
        else:
            translation.report.tally(export.name, "edges of a kind that is not used")


def _read_reviews(translation: Translation, export: Export) -> None:
    for number, note in enumerate(_objects(export, "notes"), 1):
        signatures = note.get("signatures")
        fields = notes.flat({"content": note.get("content")})
        writer = signatures[0] if isinstance(signatures, list) and signatures else ""
        answers = {
            name: ReviewAnswer(str(value)) for name, value in fields.items() if value is not None
        }
        response = Response(
            Place(export.name, number), str(note.get("forum", "")), str(writer), answers
        )
        if "rating" in answers:
            translation.reviews.append(response)
        elif "recommendation" in answers:
            translation.meta_reviews.append(response)


def _read_assignments(translation: Translation, export: Export) -> None:
    for panels in _objects(export, ""):
        for paper, panel in panels.items():
            if not isinstance(panel, list):
                continue
            for seat in panel:
                user = seat.get("user", "") if isinstance(seat, dict) else ""
                translation.pair(PROPOSED, Place(export.name), paper, user)


FORMATS = [
    Format(
        "OpenReview edges", _read_edges, test=lambda export: export.is_json_with("head", "tail")
    ),
    Format(
        "OpenReview reviews",
        _read_reviews,
        test=lambda export: (
            not export.has_standard_name and export.is_json_with("forum", "signatures")
        ),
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
