"""Recognises a conference folder's table by its columns, when the file has a nonstandard name."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.readers import same
from peerage.services.ingest.readers.headings import CONFLICT_WORDS, Columns, spelling
from peerage.services.ingest.readers.record_columns import SCORES, columns_of
from peerage.services.ingest.uploads.committee import NOT_MEMBERS, ROLE_WORDS, role_named_in
from peerage.services.ingest.uploads.layout import FileKind, Purpose
from peerage.shared.domain.affinity import TEXT
from peerage.shared.records import kinds
from peerage.shared.records.kinds import RecordKind


class _Table(NamedTuple):
    purpose: Purpose
    columns: Columns
    words: str  # a pattern for the file's name
    marks: str  # Any of these columns identifies the table, whatever the file's name.


def _table(kind: RecordKind, words: str, marks: str = "") -> _Table:
    return _Table(Purpose(FileKind.TABLE, kind.name), columns_of(kind), words, marks)


_COMMITTEE_WORDS = "|".join(["reviewer|committee|(?<![a-z])[ti]?pc(?![a-z])", *ROLE_WORDS.values()])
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
    _table(kinds.EXTENSIONS, "extension"),
    _Table(Purpose(FileKind.SAME), same.COLUMNS, "same|question", "same"),
    _table(kinds.APART, "apart"),
    _table(kinds.OVERRIDES, "override"),
    _table(kinds.PAPERS, "paper|submission", "title abstract"),
    _table(kinds.REVIEWERS, _COMMITTEE_WORDS, "email max_load"),
    _Table(Purpose(FileKind.MATRIX, TEXT), SCORES, "^scores", ""),
)
# peerage's own results, and lists of authors or attendees, have the same columns as inputs.
_NO_INPUT = re.compile(
    "^(found_conflicts|calibrated_reviews|assignment|alternates|changes|import_changes|owed"
    "|probabilities|elicitation|removals|decisions|discussion|attention|biases|findings|letters"
    "|recruits|duties|gaps)|author|attend"
)
# Words that may negate a file's name, or say that the table is out of date.
_DOUBTFUL = re.compile(r"(?<![a-z])(not?|non|old|former|resolved|backup|invit[a-z]*)(?![a-z])")
_DOCUMENTS = (".pdf", ".md", ".html", ".doc", ".docx", ".png", ".jpg", ".py", ".tex", ".bib")


def purpose_of(export: ExportedFile, *, needs_name: bool) -> Purpose | None:
    """Returns the table that the file's columns fit best, or None if there is no single best.

    A table that the file's name also matches is preferred, and with `needs_name` is required.
    """
    if _NO_INPUT.search(export.stem) or _DOUBTFUL.search(export.stem):
        return None
    fits = {table.purpose: fit for table, fit in _fits(export) if fit[0] or not needs_name}
    best = [purpose for purpose, fit in fits.items() if fit == max(fits.values())]
    if len(best) != 1:
        return None
    if best[0].name != kinds.REVIEWERS.name:
        return best[0]
    is_of_others = NOT_MEMBERS.search(export.stem)
    return None if is_of_others else best[0]._replace(role=role_named_in(export.stem))


def likely_columns(export: ExportedFile) -> Columns | None:
    """Returns the columns of the one table that a file's name suggests, if any."""
    named = [table.columns for table in _TABLES if re.search(table.words, export.stem)]
    return named[0] if named and not _NO_INPUT.search(export.stem) else None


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


def _fits(export: ExportedFile) -> Iterator[tuple[_Table, tuple[bool, int]]]:
    rows = [row - {""} for row in export.header_rows]
    for table in _TABLES:
        columns = table.columns.with_mapping(export.file.columns)
        is_named = bool(re.search(table.words, export.stem))
        for row in rows:
            named = set(columns.meanings_of(row).values())
            # Titles alone may as well be somebody's publications.
            has_ids = table.purpose.name != kinds.PAPERS.name or "id" in named
            is_marked = has_ids and not named.isdisjoint(table.marks.split())
            # A table of pairs also has paper ids and addresses, but lists no papers or reviewers.
            is_of_pairs = len(columns.required) == 1 and _names_a_pair(row)
            is_telling = len(named) >= min(2, len(row)) and not is_of_pairs
            if (is_named or is_marked) and is_telling and not columns.missing_from(named):
                yield table, (is_named, len(columns.required))
                break


def _names_a_pair(headings: set[str]) -> bool:
    columns = columns_of(kinds.ASSIGNED)
    return not columns.missing_from(columns.meanings_of(headings).values())
