"""Reads files from a disk in chunks, and recognises the files to skip."""

import hashlib
from collections.abc import Iterator
from pathlib import Path


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            yield chunk


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_junk(name: str) -> bool:
    """Returns whether a file is one that an operating system or an editor leaves in a folder."""
    hidden = name.startswith((".", "~$"))
    return hidden or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")
