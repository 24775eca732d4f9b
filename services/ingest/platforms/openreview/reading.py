"""Reading OpenReview's matcher files, edges and reviews. The data set layout is one of our own."""

import re
from typing import Any

from peerage.services.ingest.platforms.exports import ANY_CELL, Export, Format, columns, shaped
from peerage.services.ingest.platforms.responses import Answer, Response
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


def _scores(into: Translation, export: Export) -> None:
    """Those that are not called affinities or scores are a signal, under the file's name."""
    names = ("paper", "reviewer", "score")
    source = TEXT if re.search("affinit|score|expertise|tpms", export.stem) else export.stem
    source = f"{source}_signal" if source in ("bids", "subjects") else source
    into.scores[source].add_table(export.headless(*names), names, identifier)


def _sides(table: Table) -> tuple[str, str, str]:
    """The expertise service puts the users first or second, as it was asked."""
    _, first = next(table.records(), (None, {"entitya": ""}))
    users_first = re.fullmatch(_USER, first["entitya"])
    return ("entityb", "entitya", "score") if users_first else ("entitya", "entityb", "score")


def _constraints(into: Translation, export: Export) -> None:
    for place, row in export.headless("paper", "reviewer", "value").records():
        value = Answer(row["value"]).number
        if value in _CONSTRAINTS:
            into.pair(_CONSTRAINTS[int(value)], place, row["paper"], row["reviewer"])
        elif value != 0:
            into.report.fault(place, "value", "should be -1, 0 or 1")


def _loads(into: Translation, export: Export) -> None:
    for place, row in export.headless("reviewer", "load").records():
        into.detail(into.reviewers, place, row["reviewer"], max_load=row["load"])


def _archives(into: Translation, export: Export) -> None:
    for place, row in export.headless("reviewer", "id", "title", "abstract").records():
        into.publication(place, row)


def _submissions(into: Translation, export: Export) -> None:
    for place, row in export.headless("id", "title", "abstract").records():
        into.list_in(into.papers, place, row.pop("id"), **row)


def _objects(export: Export, wrapper: str) -> list[dict[str, Any]]:
    """Bare, or as the API answers."""
    items = (item.get(wrapper, [item]) for item in export.json() if isinstance(item, dict))
    return [
        item
        for found in items
        if isinstance(found, list)
        for item in found
        if isinstance(item, dict)
    ]


def _edges(into: Translation, export: Export) -> None:
    for number, edge in enumerate(_objects(export, "edges"), 1):
        place, kind = Place(export.name, number), str(edge.get("invitation")).rpartition("/")[2]
        head, tail, weight = edge.get("head", ""), edge.get("tail", ""), edge.get("weight")
        if kind == "Bid":
            into.pair(BIDS, place, head, tail, bid=edge.get("label"))
        elif kind == "Conflict" or kind.endswith("Assignment"):
            into.pair(CONFLICTS if kind == "Conflict" else PROPOSED, place, head, tail)
        elif kind == "Affinity_Score" and isinstance(weight, int | float) and abs(weight) < 1e15:
            into.scores[TEXT].add(export.name, number, str(head), identifier(tail), weight)
        elif kind == "Custom_Max_Papers":
            into.detail(into.reviewers, place, tail, max_load=str(weight))
        elif kind == "Custom_User_Demands":
            into.detail(into.papers, place, head, reviewers_needed=str(weight))
        else:
            into.report.tally(export.name, "edges of a kind that is not used")


def _reviews(into: Translation, export: Export) -> None:
    for number, note in enumerate(_objects(export, "notes"), 1):
        signatures, fields = note.get("signatures"), notes.flat({"content": note.get("content")})
        writer = signatures[0] if isinstance(signatures, list) and signatures else ""
        answers = {name: Answer(str(value)) for name, value in fields.items() if value is not None}
        response = Response(
            Place(export.name, number), str(note.get("forum", "")), str(writer), answers
        )
        if "rating" in answers:
            into.reviews.append(response)
        elif "recommendation" in answers:
            into.meta_reviews.append(response)


def _assignments(into: Translation, export: Export) -> None:
    for panels in _objects(export, ""):
        for paper, panel in panels.items():
            for seat in panel if isinstance(panel, list) else ():
                user = seat.get("user", "") if isinstance(seat, dict) else ""
                into.pair(PROPOSED, Place(export.name), paper, user)


FORMATS = [
    Format("OpenReview edges", _edges, test=lambda export: export.is_json_with("head", "tail")),
    Format(
        "OpenReview reviews",
        _reviews,
        test=lambda export: not export.ours and export.is_json_with("forum", "signatures"),
    ),
    Format(
        "OpenReview assignments",
        _assignments,
        test=lambda export: (
            "alternate" not in export.stem and export.is_json_with("aggregate_score")
        ),
    ),
    Format(
        "OpenReview scores",
        lambda into, table: into.scores[TEXT].add_table(table, _sides(table), identifier),
        columns("entitya entityb score"),
    ),
    Format(
        "OpenReview constraints",
        _constraints,
        test=shaped(_ID, _USER, _NUMBER, named="constraint|conflict"),
    ),
    Format(
        "OpenReview scores",
        _scores,
        test=shaped(_ID, _USER, _NUMBER, named="^(?!.*(probab|limit|review(?!er)))"),
    ),
    Format("OpenReview loads", _loads, test=shaped(_USER, _NUMBER)),
    Format(
        "OpenReview archives",
        _archives,
        test=shaped(_USER, _ID, ANY_CELL, ANY_CELL, named="archive|expert|public"),
    ),
    Format(
        "OpenReview submissions",
        _submissions,
        test=lambda export: (
            not export.names("title", "id")
            and shaped(_ID, ANY_CELL, ANY_CELL, named="submissions")(export)
        ),
    ),
]
