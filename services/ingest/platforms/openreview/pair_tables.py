"""Reads the matcher's tables of scores and constraints.

OpenReview's services put the users in either of the first two columns, and add a header or none.
So the ids, and not the headings, tell which column is which.
"""

import re

from peerage.services.ingest.platforms.formats import ExportedFile, columns
from peerage.services.ingest.platforms.responses import ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.headings import spelling
from peerage.services.ingest.readers.record_columns import SCORES
from peerage.services.ingest.readers.tables import Table
from peerage.shared.domain.affinity import TEXT
from peerage.shared.records.kinds import ASSIGNED, CONFLICTS

ID = r"[^\s\0]+"
USER = f"~{ID}[0-9]|{ID}@{ID}"
NUMBER = r"[-+]?[0-9.]+(e[-+]?[0-9]+)?"

_ROW = re.compile(f"(?:{ID}\0(?:{USER})|(?:{USER})\0{ID})\0{NUMBER}\0*", re.IGNORECASE)
_CONSTRAINTS = {-1: CONFLICTS, 1: ASSIGNED}


def has_constraints(export: ExportedFile) -> bool:
    # Under a header, a 1 in conflicts.csv may well mean a conflict, and must not force the pair.
    named = "constraint" if _header(export) else "constraint|conflict"
    return bool(re.search(named, export.stem)) and _has_pairs(export)


def has_scores(export: ExportedFile) -> bool:
    if not (header := _header(export)):
        is_named = not re.search("probab|limit|quota|max_|review(?!er)", export.stem)
        return is_named and _has_pairs(export)
    if not (re.search("^scores|affinit|tpms", export.stem) and _has_pairs(export)):
        return False
    _, reviewer, _ = _in_order(header, export.first_rows[1])
    meanings = SCORES.meanings_of(set(header))
    is_standard = meanings.get(reviewer) == "reviewer" and not SCORES.missing_from(
        meanings.values()
    )
    return not (is_standard and export.stem.startswith("scores"))


def read_scores(translation: Translation, export: ExportedFile) -> None:
    """Reads affinity scores. A file whose name suggests something else becomes a named signal."""
    source = TEXT if re.search("affinit|score|expertise|tpms", export.stem) else export.stem
    source = f"{source}_signal" if source in ("bids", "subjects") else source
    for table, names in _tables(export, "score"):
        translation.scores[source].add_table(table, names, identifier)


def read_entity_scores(translation: Translation, table: Table) -> None:
    """Reads the expertise service's scores, which are known by their header."""
    _, first = next(table.records(), (None, {"entitya": "", "entityb": ""}))
    names = _in_order(["entitya", "entityb", "score"], [first["entitya"], first["entityb"]])
    translation.scores[TEXT].add_table(table, names, identifier)


def read_constraints(translation: Translation, export: ExportedFile) -> None:
    for table, (paper, reviewer, constraint) in _tables(export, "value"):
        for place, row in table.records():
            value = ReviewAnswer(row[constraint]).number
            if value in _CONSTRAINTS:
                translation.add_pair(_CONSTRAINTS[int(value)], place, row[paper], row[reviewer])
            elif value != 0:
                translation.report.fault(place, constraint, "should be -1, 0 or 1")


def _header(export: ExportedFile) -> list[str]:
    """Returns the file's three headings, or nothing if its first row is no such header."""
    first = next(iter(export.first_rows), [])
    header = [spelling(cell) for cell in first if cell]
    is_data = any(re.fullmatch(f"{USER}|{NUMBER}", cell, re.IGNORECASE) for cell in first)
    return header if len(set(filter(None, header))) == len(header) == 3 and not is_data else []


def _has_pairs(export: ExportedFile) -> bool:
    rows = export.first_rows[1:4] if _header(export) else export.first_rows[:3]
    return bool(rows) and all(_ROW.fullmatch("\0".join(row)) for row in rows)


def _tables(export: ExportedFile, value: str) -> list[tuple[Table, list[str]]]:
    """Returns each table, with the names of its paper, reviewer and value columns."""
    if header := _header(export):
        names = _in_order(header, export.first_rows[1])
        return [(table, names) for table in export.tables(columns(" ".join(header)))]
    names = ["paper", "reviewer", value]
    return [(export.headless(*_in_order(names, export.first_rows[0])), names)]


def _in_order(names: list[str], row: list[str]) -> list[str]:
    """Swaps the first two of three names if only the row's first cell is a user."""
    first, second = (bool(re.fullmatch(USER, cell)) for cell in row[:2])
    return [names[1], names[0], names[2]] if first and not second else names
