"""Content-addressed storage for whatever is too large for a database row or a message.

Each organisation has its own blobs, so that a cache hit reveals nothing about another
organisation's files.
"""

import hashlib
import os
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from urllib.request import url2pathname

from peerage.shared.errors import DeploymentError, MissingBlobError

_ABANDONED_SECONDS = 24 * 3600
_WORTH_A_THREAD = 2**19  # bytes


class NewBlob:
    """A blob that is being written."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._hash = hashlib.sha256()

    def write(self, data: bytes | bytearray | memoryview) -> None:
        if len(data) < _WORTH_A_THREAD:
            self._hash.update(data)
            self._file.write(data)
            return
        hashing = threading.Thread(target=self._hash.update, args=(data,))
        hashing.start()  # Hashing takes as long as writing, and neither holds the GIL.
        try:
            self._file.write(data)
        finally:
            hashing.join()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Blobs(ABC):
    """One organisation's blobs."""

    @abstractmethod
    def create(self) -> AbstractContextManager[NewBlob]:
        """Opens a new blob to write. It is stored, whole, only if the block raises no error."""

    @abstractmethod
    def local(self, digest: str) -> AbstractContextManager[Path]:
        """Provides a blob as a local file, for the duration of the `with` block."""

    @abstractmethod
    def exists(self, digest: str) -> bool: ...

    @abstractmethod
    def written_before(self, moment: datetime) -> Iterator[str]:
        """Yields the digests of the blobs that were last written before this moment.

        Storing the same content again updates a blob's time.
        """

    @abstractmethod
    def delete(self, digest: str) -> None: ...

    def put(self, data: bytes) -> str:
        """Stores bytes as a blob, and returns its digest."""
        return self.put_chunks([data])

    def put_chunks(self, chunks: Iterable[bytes | memoryview]) -> str:
        """Stores a stream as a blob, and returns its digest."""
        with self.create() as blob:
            for chunk in chunks:
                blob.write(chunk)
        return blob.digest

    def get(self, digest: str) -> bytes:
        with self.local(digest) as path:
            return path.read_bytes()


@dataclass(frozen=True)
class FolderBlobs(Blobs):
    """Blobs in a folder: the embedded store's own, or a volume that all services mount."""

    _folder: Path
    _is_durable: bool = True

    @contextmanager
    def create(self) -> Iterator[NewBlob]:
        # A late job must not bring back the folders of a temporary store that has been removed.
        self._folder.mkdir(parents=self._is_durable, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=self._folder, suffix=".partial")
        try:
            with os.fdopen(handle, "wb") as file:
                blob = NewBlob(file)
                yield blob
                file.flush()
                if self._is_durable:  # A committed row must never point at bytes that a crash lost.
                    os.fsync(handle)
            path = self._path(blob.digest)
            path.parent.mkdir(exist_ok=True)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)

    def local(self, digest: str) -> AbstractContextManager[Path]:
        if not self.exists(digest):
            raise MissingBlobError.of(digest)
        return nullcontext(self._path(digest))

    def exists(self, digest: str) -> bool:
        return self._path(digest).exists()

    def written_before(self, moment: datetime) -> Iterator[str]:
        """Yields the digests of older blobs, and deletes the partial files of crashed writers."""
        for path in (*self._folder.glob("*.partial"), *self._folder.glob("*/*")):
            with suppress(FileNotFoundError):
                age = moment.timestamp() - path.stat().st_mtime
                if not path.suffix and age > 0:
                    yield path.name
                elif path.suffix and age > _ABANDONED_SECONDS:
                    path.unlink()

    def delete(self, digest: str) -> None:
        self._path(digest).unlink(missing_ok=True)

    def _path(self, digest: str) -> Path:
        return self._folder / digest[:2] / digest


def open_blobs(url: str, organisation: str, *, is_durable: bool = True) -> Blobs:
    """Opens an organisation's blobs in the folder or the bucket that the URL names."""
    parts = urlsplit(url)
    if parts.scheme == "s3":
        from peerage.shared.storage.blobs.s3 import S3Blobs

        return S3Blobs(url, organisation)
    if parts.scheme == "file" and parts.netloc in ("", "localhost"):
        return FolderBlobs(Path(url2pathname(parts.path), organisation), is_durable)
    if Path(url).is_absolute():
        return FolderBlobs(Path(url, organisation), is_durable)
    raise DeploymentError("PEERAGE_BLOB_URL must be like file:///var/lib/peerage or s3://bucket")
