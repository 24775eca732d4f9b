"""Reading a file a piece at a time."""

from collections.abc import Iterator
from pathlib import Path


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            yield chunk
