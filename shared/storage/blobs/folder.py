"""Blobs in a folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from peerage.shared.errors import MissingBlobError
from peerage.shared.storage.blobs.base import Blobs, NewBlob

_ABANDONED_SECONDS = 24 * 3600


@dataclass(frozen=True)
class FolderBlobs(Blobs):
    """Blobs in a folder: the embedded store's own, or a volume that all services mount."""

    _folder: Path

    @contextmanager
    def create(self) -> Iterator[NewBlob]:
        self._folder.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=self._folder, suffix=".partial")
        try:
            with os.fdopen(handle, "wb") as file:
                blob = NewBlob(file)
                yield blob
                file.flush()
                os.fsync(handle)  # A committed row must never point at bytes that a crash lost.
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
        """Yields the digests of older blobs. On the way, it removes what crashed writers left."""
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
