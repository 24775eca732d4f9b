"""Reads publications and submissions from JSON: flat, or as OpenReview's notes (API 1 and 2)."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from peerage.services.ingest.readers.entries import checked
from peerage.shared.errors import Place, ValidationReport, shown
from peerage.shared.records.kinds import ARCHIVES, PAPERS, Entry

_DECODER = json.JSONDecoder(strict=False)  # A raw tab or line break in a string does no harm.
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*")
_METADATA_FIELDS = {"id", "number", "year", "authors"}  # Any other field may be a misnamed title.
_YEAR = re.compile(r"[12][0-9]{3}")
_LAST_MILLISECOND = 10**14

Note = dict[str, Any]


def archive(text: str, file: str, reviewer: str, report: ValidationReport) -> list[Entry]:
    """Reads one reviewer's publications."""
    entries = []
    for place, note in _notes(text, file, report):
        if note.keys().isdisjoint(("title", "abstract")) and note.keys() - _METADATA_FIELDS:
            report.fault(place, "title", f"a value is required; the record has {shown(list(note))}")
            continue
        entries.append(checked(ARCHIVES, publication_values(note, reviewer), place, report))
    return [entry for entry in entries if entry]


def publication_values(note: Note, reviewer: str) -> Note:
    values = {field: note.get(field) for field in ("id", "title", "abstract")}
    values |= {
        "reviewer": reviewer,
        "year": year_in(note.get("year")),
        "authors": _author_names(note),
    }
    return values | ({"excluded": note["excluded"]} if "excluded" in note else {})


def submissions(text: str, file: str, report: ValidationReport) -> list[Entry]:
    """Reads `submissions.json`: an object from id to note, or a list of notes."""
    notes = _notes(text, file, report, keyed=True)
    entries = (checked(PAPERS, paper_values(note), place, report) for place, note in notes)
    return [entry for entry in entries if entry]


def submission(text: str, file: str, paper: str, report: ValidationReport) -> list[Entry]:
    """Reads `submissions/<id>.jsonl`, in which the last line wins."""
    notes = list(_notes(text, file, report))
    place, note = notes[-1] if notes else (Place(file), Note())
    entry = checked(PAPERS, paper_values(note | {"id": paper}), place, report)
    return [entry] if entry else []


def paper_values(note: Note) -> Note:
    """Returns a paper's fields from a flattened note.

    A venue with OpenReview's unified authors has no `authorids`: ids and institutions are inside
    `authors`.
    """
    values: Note = {field: note[field] for field in ("id", "title", "abstract") if field in note}
    people = objects_in(note.get("authors"))
    places = [place for person in people for place in objects_in(person.get("institutions"))]
    number = note.get("number")
    given = {
        "authors": note.get("authorids")
        or [name for p in people if (name := p.get("username") or p.get("email"))],
        "author_names": _author_names(note),
        "institutions": [place["name"] for place in places if place.get("name")],
        "domains": [place["domain"] for place in places if place.get("domain")],
        "number": int(number) if isinstance(number, float) and number.is_integer() else number,
    }
    values |= {field: value for field, value in given.items() if value}
    if re.search("Withdrawn|Desk_Rejected", venue := str(note.get("venueid"))):
        values["status"] = venue
    return values


def objects_in(value: object) -> list[Note]:
    """Returns the JSON objects in a list, ignoring other items and any value that is no list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _notes(
    text: str, file: str, report: ValidationReport, *, keyed: bool = False
) -> Iterator[tuple[Place, Note]]:
    """Yields each note, flattened. With `keyed`, an object of objects maps ids to notes."""
    for line, value in json_values(text, file, report):
        if isinstance(value, dict) and isinstance(value.get("notes"), list):
            value = value["notes"]  # the shape of an API reply
        items = value if isinstance(value, list) else [value]
        if keyed and isinstance(value, dict) and all(isinstance(v, dict) for v in value.values()):
            items = [note | {"id": key} for key, note in value.items()]
        for position, item in enumerate(items, 1):
            place = Place(file, line) if item is value else Place(f"{file}, item {position}")
            if isinstance(item, dict):
                yield place, flat(item)
            else:
                report.fault(place, None, f"got {shown(item)}: should be an object in braces")


def json_values(text: str, file: str, report: ValidationReport) -> Iterator[tuple[int, Any]]:
    """Yields each top-level JSON value with its line number. A value may span several lines."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    line = 1
    counted = 0  # Lines have been counted up to this position.
    end = 0
    while (start := _next_value(text, end)) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            next_record = text.find("\n{", start)
            end = next_record if next_record >= 0 else len(text)
            # A record that is cut short is noticed only on the line after it.
            position = min(getattr(error, "pos", start), end)
            reason = getattr(error, "msg", "a value is too large or too deeply nested")
            place = Place(file, line + text.count("\n", start, position))
            report.fault(place, None, f"is not valid JSON: {reason}")
        else:
            yield line, value


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def flat(note: Note) -> Note:
    """Returns a note's fields in lower case, without OpenReview's `content` and `value` levels."""
    if isinstance(content := note.get("content"), dict):
        known = {"id": note.get("id"), "number": note.get("number")}
        if isinstance(published := note.get("pdate"), int) and 0 < published < _LAST_MILLISECOND:
            known["year"] = datetime.fromtimestamp(published / 1000, UTC).year
        note = known | content
    return {
        name.strip().lower(): value.get("value") if isinstance(value, dict) else value
        for name, value in note.items()
    }


def year_in(value: object) -> int | None:
    """Returns the year in a value such as "2019a", or None for one such as "in press".

    A year is never worth refusing a file for.
    """
    year = _YEAR.search(str(value))
    return int(year[0]) if year else None


def _author_names(note: Note) -> Any:
    authors = note.get("authors")
    if not isinstance(authors, list):
        return [] if authors is None else authors
    return [
        author.get("fullname") or author.get("name") if isinstance(author, dict) else author
        for author in authors
    ]
