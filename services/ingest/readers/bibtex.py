"""Reads publications from BibTeX.

bibtexparser finds the entries and their fields. It neither joins values with `#`, nor follows a
`@string` that is defined again, nor notices a missing comma, so values are worked out here.
"""

import html
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from peerage.services.ingest.readers.errors import UnreadableError, reporting_unreadable
from peerage.shared.errors import Place, ValidationReport, shown
from peerage.shared.notices import FileNotice

START = re.compile(r"^[ \t]*@\w+\s*[{(]", re.MULTILINE)

_TEXT_FIELDS = ("title", "abstract", "author")
_USED_FIELDS = (*_TEXT_FIELDS, "year", "date", "crossref")
_USED_FIELD = re.compile(rf"\b({'|'.join(_USED_FIELDS)})\s*=", re.IGNORECASE)
_USED_FIELD_AFTER_JUNK = re.compile(rf"(?:[\s;]|\x1b.*)(?:{'|'.join(_USED_FIELDS)})$")
_ANY_FIELD = re.compile(r"(\w+)\s*=")
_COMMENTED_ENTRY = re.compile(r"^[ \t]*%[% \t]*@\w+[ \t]*[{(].*(?:\n[ \t]*%.*)*", re.MULTILINE)
_COMMENT = re.compile(r"%.*")
_DELIMITER = re.compile(r'\\.|[{}"]', re.DOTALL)

# pylatexenc would drop these commands with their text, or fail on them.
_STYLE = re.compile(r"\\(?:text(?:tt|sf|up|md|normal)|[mh]box|url)\s*(?=\{)|\\href\s*\{[^{}]*\}")
_LOGO = re.compile(r"\\((?:La|Bib)?TeX)(?![A-Za-z])")
_ENTITY = re.compile(r"&#?\w+;")

# Both libraries would log the file's text.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


def publications(
    text: str, file: str, report: ValidationReport
) -> Iterator[tuple[Place, dict[str, Any]]]:
    """Yields each entry's place and fields. A broken entry is reported and skipped."""
    from bibtexparser.middlewares.names import split_multiple_persons_names

    entries = list(_entries(text, file, report))
    years = {key: fields.get("year") or fields.get("date") for _, key, fields in entries}
    parents = {fields["crossref"].lower() for _, _, fields in entries if "crossref" in fields}
    for place, key, fields in entries:
        names = map(_plain_text, split_multiple_persons_names(fields.get("author", "")))
        inherited_year = years.get(fields["crossref"].lower()) if "crossref" in fields else None
        publication = {
            "title": _plain_text(fields.get("title", "")),
            "abstract": _plain_text(fields.get("abstract", "")),
            "authors": [name for name in names if name and name.lower() != "others"],
            "year": fields.get("year") or fields.get("date") or inherited_year,
        }
        if key in parents and not publication["authors"]:
            continue  # It is the volume in which other entries appeared.
        if not (publication["title"] or publication["abstract"]):
            report.note(
                FileNotice.BIBLIOGRAPHY_FLAWS(
                    place=place, problem="the entry has no title and no abstract"
                )
            )
        yield place, publication


def _entries(
    text: str, file: str, report: ValidationReport
) -> Iterator[tuple[Place, str, dict[str, str]]]:
    """Yields each entry's place, its key and the fields that are used, still as LaTeX."""
    import bibtexparser
    from bibtexparser import model

    text = _COMMENTED_ENTRY.sub(lambda entry: "\n" * entry[0].count("\n"), text)
    strings: dict[str, str] = {}
    after_fault = False
    for parsed in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        # The parser wraps a block with a repeated key or field as an error, but has read it.
        block = getattr(parsed, "ignore_error_block", None) or parsed
        place = Place(file, (block.start_line or 0) + 1)
        faults_before = report.fault_count
        with reporting_unreadable(file, report):
            if isinstance(block, model.String):
                strings[block.key.lower()] = _value(block.value, strings)
            elif isinstance(block, model.Entry):
                yield place, block.key.lower(), _fields(block, strings, place, report)
            elif isinstance(block, model.ParsingFailedBlock):
                report.fault(place, None, "is not valid BibTeX; check its braces and commas")
            elif isinstance(block, model.ImplicitComment) and not after_fault:
                _check_between_entries(block.comment, place, report)
        after_fault = report.fault_count > faults_before


def _check_between_entries(text: str, place: Place, report: ValidationReport) -> None:
    """Warns of fields outside any entry, which BibTeX silently treats as a comment."""
    if stray := _USED_FIELD.search(_COMMENT.sub("", text)):
        problem = (
            f"the {stray[1].lower()} here is outside any entry, and was not read; "
            "look for a brace too many or a missing @"
        )
        report.note(FileNotice.BIBLIOGRAPHY_FLAWS(place=place, problem=problem))


def _fields(
    entry: Any, strings: dict[str, str], place: Place, report: ValidationReport
) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in entry.fields:
        name = _COMMENT.sub("", field.key).strip().lower()
        outside = " ".join(text for text, enclosed in _parts(field.value) if not enclosed)
        swallowed = (_ANY_FIELD if name in _USED_FIELDS else _USED_FIELD).search(outside)
        if name and swallowed:
            message = f"is not valid BibTeX; a comma is missing before {shown(swallowed[1])}"
            raise UnreadableError(message, place.row)
        if _USED_FIELD_AFTER_JUNK.search(name):
            message = f"is not valid BibTeX; {shown(name)} is not the name of a field"
            raise UnreadableError(message, place.row)
        if name in _TEXT_FIELDS and (unknown := _unknown_names(field.value, strings)):
            problem = (
                f"{shown(unknown[0])} in the {name} is neither in braces nor defined by a @string, "
                "and was read as text"
            )
            report.note(FileNotice.BIBLIOGRAPHY_FLAWS(place=place, problem=problem))
        if name in _USED_FIELDS:
            value = _value(field.value, strings).strip()
            if not fields.get(name):
                fields[name] = value
            elif value and value != fields[name]:
                problem = f"the entry has more than one {name}, and the first was read"
                report.note(FileNotice.BIBLIOGRAPHY_FLAWS(place=place, problem=problem))
    return fields


def _value(raw: str, strings: dict[str, str]) -> str:
    """Joins a value's parts, replacing the name of each `@string` with its text.

    An unknown name is kept, as it is often text that lacks its braces.
    """
    return "".join(
        text if enclosed else strings.get(text.strip().lower(), text)
        for text, enclosed in _parts(raw)
    )


def _unknown_names(raw: str, strings: dict[str, str]) -> list[str]:
    names = [text.strip() for text, enclosed in _parts(raw) if not enclosed]
    return [name for name in names if name.lower() not in strings and not name.isdecimal()]


def _parts(raw: str) -> Iterator[tuple[str, bool]]:
    """Yields a value's stretches of text, each with whether braces or quotes enclose it."""
    start = depth = 0
    quoted = False
    for mark in _DELIMITER.finditer(raw):
        was_inside = quoted or depth > 0
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth = max(0, depth - 1)
        elif mark[0] == '"' and not depth:
            quoted = not quoted
        if was_inside != (quoted or depth > 0):
            text = raw[start : mark.start()]
            yield from [(text, True)] if was_inside else _bare_parts(text)
            start = mark.end()
    yield from _bare_parts(raw[start:])


def _bare_parts(text: str) -> list[tuple[str, bool]]:
    first, *others = _COMMENT.sub("", text).split("#")
    words = (
        [first.rstrip(), *map(str.strip, others[:-1]), others[-1].lstrip()] if others else [first]
    )
    return [(word, False) for word in words if word.strip()]


def _plain_text(latex: str) -> str:
    """Returns LaTeX as one line of plain text."""
    from pylatexenc.latex2text import LatexNodes2Text

    text = latex
    if "\\" in text or "$" in text:
        text = _LOGO.sub(r"\1", _STYLE.sub("", text)).replace(r"\textquotesingle", "'")
        with suppress(Exception):  # pylatexenc fails in many ways on broken LaTeX, which is kept.
            text = LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text))
    text = re.sub(r"(?<=\S)~(?=\S)", " ", re.sub("[{}]", "", text))
    # Publishers' exports leave HTML's entities in.
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split())
