"""What each file in a conference folder is, going by its path."""

from enum import Enum, auto
from pathlib import PurePosixPath
from typing import NamedTuple

from peerage.shared.api.fields import keyword
from peerage.shared.catalogue.conferences import TEXT
from peerage.shared.catalogue.kinds import OVERRIDES, PAIR_KINDS, PAPERS, REVIEWERS

_TABLES = {kind.name for kind in (PAPERS, REVIEWERS, *PAIR_KINDS, OVERRIDES)}
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
_JSON_SUFFIXES = (".jsonl", ".json")


class Part(Enum):
    SETTINGS = auto()
    TABLE = auto()
    SUBMISSIONS = auto()
    SUBMISSION = auto()
    PAPER_PDF = auto()
    ARCHIVE = auto()
    ARCHIVE_PDF = auto()
    MATRIX = auto()


class Role(NamedTuple):
    part: Part
    name: str = ""  # of the table, paper, reviewer or signal


def role_of(path: PurePosixPath) -> Role | None:
    *folders, _ = path.parts
    stem, suffix = path.stem.strip(), path.suffix.lower()
    if not folders:
        return _at_top(keyword(stem), suffix)
    match folders[0].lower(), folders[1:]:
        case "pdfs", [] if suffix == ".pdf":
            return Role(Part.PAPER_PDF, stem)
        case "archives", [] if suffix in _JSON_SUFFIXES:
            return Role(Part.ARCHIVE, stem)
        case "archives", [reviewer, *_] if suffix == ".pdf":
            return Role(Part.ARCHIVE_PDF, reviewer)
        case "submissions", [] if suffix in _JSON_SUFFIXES:
            return Role(Part.SUBMISSION, stem)
        case "signals", [] if suffix in (*_TABLE_SUFFIXES, ".npz"):
            return Role(Part.MATRIX, stem.lower())
    return None


def _at_top(stem: str, suffix: str) -> Role | None:
    if (stem, suffix) == ("conference", ".toml"):
        return Role(Part.SETTINGS)
    if stem == "submissions" and suffix in _JSON_SUFFIXES:
        return Role(Part.SUBMISSIONS)
    if stem == "scores" and suffix in (*_TABLE_SUFFIXES, ".npz"):
        return Role(Part.MATRIX, TEXT)
    return Role(Part.TABLE, stem) if stem in _TABLES and suffix in _TABLE_SUFFIXES else None
