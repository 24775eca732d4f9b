"""What each file in a conference folder is, going by its path."""

import re
from enum import Enum
from pathlib import PurePosixPath
from typing import NamedTuple

from peerage.shared.domain.fields import keyword
from peerage.shared.domain.sources import TEXT
from peerage.shared.records.kinds import OVERRIDES, PAIR_KINDS, PAPERS, REVIEWERS

_TABLES = {kind.name for kind in (PAPERS, REVIEWERS, *PAIR_KINDS, OVERRIDES)}
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
_JSON_SUFFIXES = (".jsonl", ".json")
_LIST_SUFFIXES = (*_JSON_SUFFIXES, *_TABLE_SUFFIXES, ".bib", ".bibtex", ".ris")
# As platforms name them: 7.pdf, Paper_7.pdf, demo26-paper7.pdf, MOSS_submission_7.pdf.
_NUMBERED = re.compile(r"(?:.*(?:paper|submission)[ _#-]*)?([0-9]+)", re.IGNORECASE)
_NOT_THE_SUBMISSION = re.compile("camera_?ready|copyright|suppl")


class Part(Enum):
    SETTINGS = "settings"
    TABLE = "table"
    SUBMISSIONS = "OpenReview submissions"
    SUBMISSION = "submission notes"
    PAPER_PDF = "papers' PDFs"
    PLATFORM_PDF = "a platform's PDFs"
    ARCHIVE = "archives"
    ARCHIVE_PDF = "publications' PDFs"
    MATRIX = "scores"


class Purpose(NamedTuple):
    part: Part
    name: str = ""  # of the table, paper, reviewer or signal


def numbered(name: str) -> str | None:
    """The paper that a PDF's name stands for, if it is a platform's kind of name."""
    named = _NUMBERED.fullmatch(name)
    return (named[1].lstrip("0") or "0") if named else None


def purpose_of(path: PurePosixPath) -> Purpose | None:
    *folders, _ = path.parts
    stem, suffix = path.stem.strip(), path.suffix.lower()
    return _by_folder(folders, stem, suffix) or (
        _platform_pdf(folders, stem) if suffix == ".pdf" else None
    )


def _platform_pdf(folders: list[str], stem: str) -> Purpose | None:
    """In CMT's download the id is the folder's name. The file's was chosen by the author."""
    inner = keyword(folders[-1]) if folders else ""
    if inner == "submission" and len(folders) > 1 and folders[-2].strip().isdecimal():
        return Purpose(Part.PLATFORM_PDF, folders[-2].strip())
    paper = None if _NOT_THE_SUBMISSION.match(inner) else numbered(stem)
    return Purpose(Part.PLATFORM_PDF, paper) if paper else None


def _by_folder(folders: list[str], stem: str, suffix: str) -> Purpose | None:
    if not folders:
        return _at_top(keyword(stem), suffix)
    match folders[0].strip().lower(), folders[1:]:
        case "pdfs", [] if suffix == ".pdf":
            return Purpose(Part.PAPER_PDF, stem)
        case "archives", [] if suffix in _LIST_SUFFIXES:
            return Purpose(Part.ARCHIVE, stem)
        case "archives", [reviewer, *_] if suffix in _LIST_SUFFIXES:
            return Purpose(Part.ARCHIVE, reviewer)
        case "archives", [reviewer, *_] if suffix == ".pdf":
            return Purpose(Part.ARCHIVE_PDF, reviewer)
        case "submissions", [] if suffix in _JSON_SUFFIXES:
            return Purpose(Part.SUBMISSION, stem)
        case "signals", [] if suffix in (*_TABLE_SUFFIXES, ".npz"):
            return Purpose(Part.MATRIX, stem.lower())
    return None


def _at_top(stem: str, suffix: str) -> Purpose | None:
    if (stem, suffix) == ("conference", ".toml"):
        return Purpose(Part.SETTINGS)
    if stem == "submissions" and suffix in _JSON_SUFFIXES:
        return Purpose(Part.SUBMISSIONS)
    if stem == "scores" and suffix in (*_TABLE_SUFFIXES, ".npz"):
        return Purpose(Part.MATRIX, TEXT)
    return Purpose(Part.TABLE, stem) if stem in _TABLES and suffix in _TABLE_SUFFIXES else None
