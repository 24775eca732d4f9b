"""Recognises each file in a conference folder by its path."""

import re
from enum import Enum
from pathlib import PurePosixPath
from typing import NamedTuple

from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.fields import keyword
from peerage.shared.records.kinds import APART, OVERRIDES, PAIR_KINDS, PAPERS, REVIEWERS

TABLES = {kind.name: kind for kind in (PAPERS, REVIEWERS, *PAIR_KINDS, APART, OVERRIDES)}
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
_JSON_SUFFIXES = (".jsonl", ".json")
_LIST_SUFFIXES = (*_JSON_SUFFIXES, *_TABLE_SUFFIXES, ".bib", ".bibtex", ".ris")
# As platforms name them: 7.pdf, Paper_7.pdf, demo26-paper7.pdf, MOSS_submission_7.pdf.
_NUMBERED = re.compile(r"(?:.*(?:paper|submission)[ _#-]*)?([0-9]+)", re.IGNORECASE)
_NOT_THE_SUBMISSION = re.compile("camera_?ready|copyright|suppl")


class FileKind(Enum):
    """The kinds of file in a folder, each with the name that an import's summary gives it."""

    SETTINGS = "settings"
    TABLE = "table"
    SUBMISSIONS = "OpenReview submissions"
    SUBMISSION = "submission notes"
    PAPER_PDF = "papers' PDFs"
    PLATFORM_PDF = "a platform's PDFs"
    ARCHIVE = "archives"
    ARCHIVE_PDF = "publications' PDFs"
    PROSPECTS = "prospects"
    MATRIX = "scores"
    SAME = "answers about conflicts"
    REGISTRY = "registry of institutions"


class Purpose(NamedTuple):
    """What a file contains: its kind, and the table, paper, reviewer or signal it is for."""

    kind: FileKind
    name: str = ""  # of the table, paper, reviewer or signal
    role: str | None = None  # if it is a table of only those members who have one role

    @property
    def label(self) -> str:
        if self.role:
            return f"{self.role}s"
        return self.name if self.kind is FileKind.TABLE else self.kind.value

    @classmethod
    def of_table(cls, name: str) -> "Purpose":
        """Returns the purpose of a file that the `tables` setting gives this name."""
        if name == "scores":
            return cls(FileKind.MATRIX, TEXT)
        if name == "area_chairs":
            return cls(FileKind.TABLE, REVIEWERS.name, "area_chair")
        return cls(FileKind.TABLE, name)


def starts_like_a_table(path: PurePosixPath) -> bool:
    """Returns whether a file's name starts with a standard table's, like "papers (1).csv"."""
    return path.suffix.lower() in _TABLE_SUFFIXES and keyword(path.stem).startswith(tuple(TABLES))


def may_list_publications(path: PurePosixPath) -> bool:
    return path.suffix.lower() in _LIST_SUFFIXES


def paper_number_in(name: str) -> str | None:
    """Returns the paper that a PDF's name stands for, if it is named as platforms name them."""
    match = _NUMBERED.fullmatch(name)
    return (match[1].lstrip("0") or "0") if match else None


def purpose_of(path: PurePosixPath) -> Purpose | None:
    """Returns what the path stands for in a conference folder, or None if it means nothing."""
    *folders, _ = path.parts
    stem = path.stem.strip()
    suffix = path.suffix.lower()
    purpose = _by_folder(folders, stem, suffix)
    if purpose is None and suffix == ".pdf":
        return _platform_pdf(folders, stem)
    return purpose


def _platform_pdf(folders: list[str], stem: str) -> Purpose | None:
    """Recognises a submission in a platform's download of PDFs.

    In CMT's download, the folder's name is the paper id, as the author chose the file's name.
    """
    inner = keyword(folders[-1]) if folders else ""
    if inner == "submission" and len(folders) > 1 and folders[-2].strip().isdecimal():
        return Purpose(FileKind.PLATFORM_PDF, folders[-2].strip())
    paper = None if _NOT_THE_SUBMISSION.match(inner) else paper_number_in(stem)
    return Purpose(FileKind.PLATFORM_PDF, paper) if paper else None


def _by_folder(folders: list[str], stem: str, suffix: str) -> Purpose | None:
    if not folders:
        return _at_top(keyword(stem), suffix)
    match folders[0].strip().lower(), folders[1:]:
        case "pdfs", [] if suffix == ".pdf":
            return Purpose(FileKind.PAPER_PDF, stem)
        case "archives", [] if suffix in _LIST_SUFFIXES:
            return Purpose(FileKind.ARCHIVE, stem)
        case "archives", [reviewer, *_] if suffix in _LIST_SUFFIXES:
            return Purpose(FileKind.ARCHIVE, reviewer)
        case "archives", [reviewer, *_] if suffix == ".pdf":
            return Purpose(FileKind.ARCHIVE_PDF, reviewer)
        case "submissions", [] if suffix in _JSON_SUFFIXES:
            return Purpose(FileKind.SUBMISSION, stem)
        case "signals", [] if suffix in (*_TABLE_SUFFIXES, ".npz"):
            return Purpose(FileKind.MATRIX, stem.lower())
    return None


def _at_top(stem: str, suffix: str) -> Purpose | None:
    if (stem, suffix) == ("conference", ".toml"):
        return Purpose(FileKind.SETTINGS)
    if (stem, suffix) == ("institutions", ".json"):
        return Purpose(FileKind.REGISTRY)
    if stem == "same" and suffix in _TABLE_SUFFIXES:
        return Purpose(FileKind.SAME)
    if stem == "prospects" and suffix in _TABLE_SUFFIXES:
        return Purpose(FileKind.PROSPECTS)
    if stem == "submissions" and suffix in _JSON_SUFFIXES:
        return Purpose(FileKind.SUBMISSIONS)
    if stem == "scores" and suffix in (*_TABLE_SUFFIXES, ".npz"):
        return Purpose(FileKind.MATRIX, TEXT)
    return Purpose(FileKind.TABLE, stem) if stem in TABLES and suffix in _TABLE_SUFFIXES else None
