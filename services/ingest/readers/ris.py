"""Reads publications from RIS.

rispy parses each record, but silently skips a record that lacks its first or last tag. So the file
is split into records here.
"""

import re
from collections.abc import Iterator
from typing import Any

from peerage.shared.errors import Place, ValidationReport
from peerage.shared.notices import FileNotice

START = re.compile(r"^[ \t]*TY[ \t\xa0]+[-–—]", re.MULTILINE)

# A field comes from the first of these tags that the record has.
_TITLE_TAGS = ("TI", "T1", "CT", "BT")
_ABSTRACT_TAGS = ("AB", "N2")
_YEAR_TAGS = ("PY", "Y1", "DA")
_USED_TAGS = [*_TITLE_TAGS, *_ABSTRACT_TAGS, *_YEAR_TAGS, "AU", "A1"]

# A word processor turns the hyphen into a dash.
_TAGGED = re.compile(r"\s*([A-Z][A-Z0-9])(\s+)[-–—](\s.*|$)")
_TAGGED_WITHOUT_SPACE = re.compile(r"([A-Z][A-Z0-9])(  )-(.*)")
_BURIED_TAG = re.compile(rf"({'|'.join(_USED_TAGS)})  - ")

Line = tuple[str | None, str]  # the tag (None on a continuation line), and the text


def publications(
    text: str, file: str, report: ValidationReport
) -> Iterator[tuple[Place, dict[str, Any]]]:
    """Yields each record's place and fields."""
    for number, lines in _records(text):
        place = Place(file, number)
        if lines[-1][0] != "ER":
            problem = "the record does not end with ER, and may be cut short"
            report.note(FileNotice.BIBLIOGRAPHY_FLAWS(place=place, problem=problem))
        for _, value in lines:
            if buried := _BURIED_TAG.search(value):
                problem = (
                    f"the tag {buried[1]} is not at the start of its line, "
                    "and was read as part of the field before it"
                )
                report.note(FileNotice.BIBLIOGRAPHY_FLAWS(place=place, problem=problem))
        tags = _parsed(lines)
        if not _first(tags, (*_TITLE_TAGS, *_ABSTRACT_TAGS)):
            problem = "the record has no title (TI) and no abstract (AB)"
            report.note(FileNotice.BIBLIOGRAPHY_FLAWS(place=place, problem=problem))
        only_in_a1 = [name for name in tags["A1"] if name not in tags["AU"]]
        publication = {
            "title": " ".join(_first(tags, _TITLE_TAGS)),
            "abstract": " ".join(_first(tags, _ABSTRACT_TAGS)),
            "year": " ".join(_first(tags, _YEAR_TAGS)),
            "authors": _whole_names(tags["AU"] + only_in_a1),
        }
        yield place, publication


def _records(text: str) -> Iterator[tuple[int, list[Line]]]:
    """Yields each record's first line number and its lines, skipping text between records."""
    from rispy import TAG_KEY_MAPPING  # type: ignore[import-untyped]

    first_row = 0
    record: list[Line] = []
    narrow = False
    for row, line in enumerate(text.split("\n"), 1):
        tag, value = None, line
        if tagged := _TAGGED.match(line) or _TAGGED_WITHOUT_SPACE.match(line):
            if tagged[1] == "TY":
                narrow = len(tagged[2]) == 1
            # Some files have one space before the dash, but so has a wrapped line like "AI - a".
            if len(tagged[2]) > 1 or (narrow and tagged[1] in TAG_KEY_MAPPING):
                tag, value = tagged[1], tagged[3]
        if tag == "TY" and record:
            yield first_row, record
            record = []
        if not record:
            if tag in (None, "ER"):
                continue
            first_row = row
        record.append((tag, value.strip()))
        if tag == "ER":
            yield first_row, record
            record = []
    if record:
        yield first_row, record


def _parsed(lines: list[Line]) -> dict[str, list[str]]:
    """Returns the lines of each tag that is used, whether wrapped or under a repeated tag."""
    import rispy

    regular = [f"{tag}  - {value}" if tag else f"      {value}" for tag, value in lines]
    (record,) = rispy.loads(
        "\n".join(["TY  - GEN", *regular, "ER  - "]),
        mapping={tag: tag for tag in ("TY", *_USED_TAGS)},
        list_tags=_USED_TAGS,
        skip_unknown_tags=True,
    )
    return {
        tag: [" ".join(line.split()) for line in record.get(tag, []) if line] for tag in _USED_TAGS
    }


def _first(tags: dict[str, list[str]], wanted: tuple[str, ...]) -> list[str]:
    return next((tags[tag] for tag in wanted if tags[tag]), [])


def _whole_names(lines: list[str]) -> list[str]:
    """Returns a name for each line, but joins a name that is wrapped after its comma."""
    names: list[str] = []
    for line in lines:
        if names and names[-1].endswith(",") and "," not in line:
            names[-1] += f" {line}"
        else:
            names += [name.strip() for name in line.split(";") if name.strip()]
    return names
