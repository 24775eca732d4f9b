"""What every store of blobs can do."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import IO


class NewBlob:
    """A blob that is being written."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._hash = hashlib.sha256()

    def write(self, data: bytes | bytearray) -> None:
        self._hash.update(data)
        self._file.write(data)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Blobs(ABC):
    """One organisation's blobs."""

    @abstractmethod
    def create(self) -> AbstractContextManager[NewBlob]:
        """Opens a new blob to write. It exists, whole, only if the block ends without an error."""

    @abstractmethod
    def local(self, digest: str) -> AbstractContextManager[Path]:
        """Provides a blob as a file on this machine, for the length of the block."""

    @abstractmethod
    def exists(self, digest: str) -> bool: ...

    @abstractmethod
    def written_before(self, moment: datetime) -> Iterator[str]:
        """Yields the digests of the blobs that were last written before this moment.

        Writing a blob again counts as writing it.
        """

    @abstractmethod
    def delete(self, digest: str) -> None: ...

    def put(self, data: bytes) -> str:
        """Stores bytes as a blob, and returns its digest."""
        return self.put_chunks([data])

    def put_chunks(self, chunks: Iterable[bytes]) -> str:
        """Stores a stream as a blob, and returns its digest."""
        with self.create() as blob:
            for chunk in chunks:
                blob.write(chunk)
        return blob.digest

    def get(self, digest: str) -> bytes:
        with self.local(digest) as path:
            return path.read_bytes()
