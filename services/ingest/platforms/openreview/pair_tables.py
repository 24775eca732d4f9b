"""Reads the matcher's tables of scores and constraints.

OpenReview's services put the users first or second, and add a header or none. So the ids, and not
the headings, tell which column has the users.
"""

import re
from itertools import islice

from peerage.services.ingest.platforms.formats import ExportedFile, columns
from peerage.services.ingest.platforms.responses import ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.headings import spelling
from peerage.services.ingest.readers.record_columns import SCORES
from peerage.services.ingest.readers.rows import Table
from peerage.shared.domain.affinity import TEXT
from peerage.shared.errors import Place
from peerage.shared.records.kinds import ASSIGNED, CONFLICTS

ID = r"[^\s\0]+"
USER = f"~{ID}[0-9]|{ID}@{ID}"
NUMBER = r"[-+]?[0-9.,]+(e[-+]?[0-9]+)?"

_PAIR = re.compile(f"(?:{ID}\0(?:{USER})|(?:{USER})\0{ID})\0{NUMBER}\0*", re.IGNORECASE)
_PAPER_HEADING = "paper|submission|forum|^note(_id)?$|^head$|^entity"
_VALUE_HEADING = "score|affinity|constraint|weight|value"
_SAMPLE = 3  # rows
_CONSTRAINTS = {-1: CONFLICTS, 1: ASSIGNED}


def has_constraints(export: ExportedFile) -> bool:
    if "constraint" in export.stem:
        return any(re.fullmatch(USER, cell) for row in _first_data(export) for cell in row)
    # Under a header, a 1 in conflicts.csv may well mean a conflict, and must not force the pair.
    return "conflict" in export.stem and _starts_with_pairs(export)


def has_scores(export: ExportedFile) -> bool:
    if not re.search("^scores|affinit|tpms", export.stem):
        is_other = re.search("probab|limit|quota|max_|review(?!er)", export.stem)
        return not is_other and _starts_with_pairs(export)
    if not (header := _header(export)):
        return any(map(_is_pair, _first_data(export)))
    if not (names := _told_columns(header, _first_data(export))):
        return False
    # A scores.csv whose headings fit its ids is a conference folder's own table.
    meanings = SCORES.with_mapping(export.file.columns).meanings_of(header)
    is_standard = meanings.get(names[1]) != "paper" and not SCORES.missing_from(meanings.values())
    return not (is_standard and export.stem.startswith("scores"))


def read_scores(translation: Translation, export: ExportedFile) -> None:
    """Reads affinity scores. A file whose name suggests something else becomes a named signal."""
    source = TEXT if re.search("affinit|score|expertise|tpms", export.stem) else export.stem
    source = f"{source}_signal" if source in ("bids", "subjects") else source
    for table, names in _tables(export, "score"):
        translation.scores[source].add_table(table, names, identifier)


def read_entity_scores(translation: Translation, table: Table) -> None:
    """Reads the expertise service's scores, which are known by their header."""
    rows = [[row["entitya"], row["entityb"]] for _, row in islice(table.records(), _SAMPLE)]
    names = _swapped_if_users_first(["entitya", "entityb", "score"], rows)
    translation.scores[TEXT].add_table(table, names, identifier)


def read_constraints(translation: Translation, export: ExportedFile) -> None:
    for table, (paper, reviewer, constraint) in _tables(export, "value"):
        for place, row in table.records():
            value = ReviewAnswer(row[constraint]).number
            if value in _CONSTRAINTS:
                translation.add_pair(_CONSTRAINTS[int(value)], place, row[paper], row[reviewer])
            elif value != 0:
                translation.report.fault(place, constraint, "should be -1, 0 or 1")


def _tables(export: ExportedFile, value: str) -> list[tuple[Table, list[str]]]:
    """Returns each table, with the names of its paper, reviewer and value columns."""
    header, rows = _header(export), _first_data(export)
    if not header and all(len(row) >= 3 for row in rows):
        names = ["paper", "reviewer", value]
        return [(export.headless(*_swapped_if_users_first(names, rows)), names)]
    if names := _told_columns(header, rows):
        return [(table, names) for table in export.tables(columns(" ".join(names)))]
    message = f"its columns cannot be told: head them paper, reviewer and {value}"
    export.report.fault(Place(export.name), None, message)
    return []


def _header(export: ExportedFile) -> list[str]:
    """Returns the file's headings, or nothing if its first row has a user or a number."""
    first = next(iter(export.first_rows), [])
    is_data = any(re.fullmatch(f"{USER}|{NUMBER}", cell, re.IGNORECASE) for cell in first)
    return [] if is_data else list(map(spelling, first))


def _first_data(export: ExportedFile) -> list[list[str]]:
    return (export.first_rows[1:] if _header(export) else export.first_rows)[:_SAMPLE]


def _told_columns(header: list[str], rows: list[list[str]]) -> list[str]:
    """Returns the headings of the paper, the reviewer and the value, or nothing if in doubt."""
    of_users = [name for at, name in enumerate(header) if name and _users_in(rows, at)]
    others = [name for name in header if name and name not in of_users]
    values = [name for name in others if re.search(_VALUE_HEADING, name)]
    if len(others) == 2:
        values = values or others[1:]
        papers = [name for name in others if name not in values]
    else:
        papers = [name for name in others if re.search(_PAPER_HEADING, name) and name not in values]
    is_clear = len(papers) == len(of_users) == len(values) == 1
    return [*papers, *of_users, *values] if is_clear else []


def _swapped_if_users_first(names: list[str], rows: list[list[str]]) -> list[str]:
    return [names[1], names[0], names[2]] if _users_in(rows, 0) > _users_in(rows, 1) else names


def _users_in(rows: list[list[str]], column: int) -> int:
    return sum(bool(re.fullmatch(USER, row[column])) for row in rows if column < len(row))


def _is_pair(row: list[str]) -> bool:
    return bool(_PAIR.fullmatch("\0".join(row)))


def _starts_with_pairs(export: ExportedFile) -> bool:
    """Returns whether a file starts with nothing but pairs and numbers, and so has no header."""
    return bool(export.first_rows) and all(map(_is_pair, export.first_rows[:_SAMPLE]))
