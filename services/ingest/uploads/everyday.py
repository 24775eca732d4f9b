"""Tells which of the conference folder's tables a file is, when it has a name of its own."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from peerage.services.ingest.platforms.exports import Export
from peerage.services.ingest.readers.headings import columns_of
from peerage.services.ingest.readers.tables import CONFLICT_WORDS, Columns, spelling
from peerage.services.ingest.uploads.layout import Part, Purpose
from peerage.shared.domain.affinity import TEXT
from peerage.shared.records import kinds
from peerage.shared.records.kinds import RecordKind


class _Table(NamedTuple):
    purpose: Purpose
    columns: Columns
    words: str  # a pattern for its name
    marks: str  # Any of these columns tells it without such a name.


def _table(kind: RecordKind, words: str, marks: str = "") -> _Table:
    return _Table(Purpose(Part.TABLE, kind.name), columns_of(kind), words, marks)


_TABLES = (
    _table(kinds.META_REVIEWS, "meta.?reviews?(?!er)"),
    _table(kinds.REVIEWS, "(?<!meta)(?<!meta_)review(?!er)", "confidence text novelty technical"),
    _table(kinds.BIDS, "bid", "bid"),
    _table(kinds.EXPERTISE, "expertise", "expertise"),
    _table(kinds.CLEARED, "cleared"),
    _table(kinds.CONFLICTS, CONFLICT_WORDS),
    _table(kinds.ASSIGNED, "^assigned"),
    _table(kinds.DECLINES, "decline"),
    _table(kinds.PROPOSED, "proposed"),
    _table(kinds.APART, "apart"),
    _table(kinds.OVERRIDES, "override"),
    _table(kinds.PAPERS, "paper|submission", "title abstract"),
    _table(kinds.REVIEWERS, "reviewer|committee|(?<![a-z])t?pc(?![a-z])", "email max_load"),
    _Table(Purpose(Part.MATRIX, TEXT), Columns(("paper", "reviewer", "score")), "^scores", ""),
)
# Results, and lists of other people, have the columns of inputs.
_NO_INPUT = re.compile(
    "^(found_conflicts|calibrated_reviews|assignment|alternates|changes|import_changes|owed"
    "|probabilities|elicitation|removals|decisions|discussion|attention|biases)|author|attend"
)
# A word that may turn the meaning of a name round, or say that the table is out of date.
_DOUBTFUL = re.compile(r"(?<![a-z])(not?|non|old|former|resolved|backup|invit[a-z]*)(?![a-z])")
_DOCUMENTS = (".pdf", ".md", ".html", ".doc", ".docx", ".png", ".jpg", ".py", ".tex", ".bib")


def purpose_of(export: Export, *, needs_name: bool) -> Purpose | None:
    """Returns the one table whose columns the file has, preferring one that its name has."""
    if _NO_INPUT.search(export.stem) or _DOUBTFUL.search(export.stem):
        return None
    fits = {table.purpose: fit for table, fit in _fits(export) if fit[0] or not needs_name}
    best = [purpose for purpose, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else None


def is_named_for_conflicts(path: PurePosixPath) -> bool:
    """Returns whether a file's name, or its folder's, says that it is a table of conflicts."""
    words = spelling(" ".join([*path.parts[:-1], path.stem]))
    return bool(
        path.suffix.lower() not in _DOCUMENTS
        and re.search(CONFLICT_WORDS, words)
        and not re.search("found_conflicts|polic|readme|guid|instruction", words)
    )


def is_doubtful(path: PurePosixPath) -> bool:
    return bool(_DOUBTFUL.search(spelling(" ".join(path.parts))))


def _fits(export: Export) -> Iterator[tuple[_Table, tuple[bool, int]]]:
    rows = [row - {""} for sheet in export.headings.values() for row in sheet]
    for table in _TABLES:
        columns = table.columns.with_mapping(export.member.columns)
        is_named = bool(re.search(table.words, export.stem))
        for row in rows:
            named = set(columns.meanings_of(row).values())
            is_marked = not named.isdisjoint(table.marks.split())
            # A table of pairs has the id of a paper too, and often an address.
            is_of_pairs = len(columns.required) == 1 and _names_a_pair(row)
            is_telling = len(named) >= min(2, len(row)) and not is_of_pairs
            if (is_named or is_marked) and is_telling and not columns.missing_from(named):
                yield table, (is_named, len(columns.required))
                break


def _names_a_pair(headings: set[str]) -> bool:
    columns = columns_of(kinds.ASSIGNED)
    return not columns.missing_from(columns.meanings_of(headings).values())
