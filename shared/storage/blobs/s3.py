"""Blobs in S3-compatible storage, so that services need no shared disk.

The endpoint and the credentials come from the usual AWS_ variables. A process keeps recently read
blobs in a temporary folder, as matrices are read by memory-mapping a file.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import obstore
from obstore.exceptions import BaseError
from obstore.store import S3Store

from peerage.shared import operating_system
from peerage.shared.errors import DeploymentError, MissingBlobError, UnavailableError
from peerage.shared.storage.blobs import Blobs, NewBlob

_KEPT_SECONDS = 600


@dataclass(frozen=True)
class S3Blobs(Blobs):
    url: str
    organisation: str

    @contextmanager
    def create(self) -> Iterator[NewBlob]:
        with tempfile.NamedTemporaryFile() as file:  # The key is a hash of the whole content.
            blob = NewBlob(file.file)
            yield blob
            file.flush()
            with _reaching_the_bucket():
                obstore.put(_store(self.url), self._key(blob.digest), Path(file.name))

    @contextmanager
    def local(self, digest: str) -> Iterator[Path]:
        path = _copies_folder() / f"{self.organisation}-{digest}"
        try:
            os.utime(path)
        except FileNotFoundError:
            drop_old_copies()
            if not self.exists(digest):
                raise MissingBlobError.of(digest) from None
            with (
                _reaching_the_bucket(),
                tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file,
            ):
                file.writelines(obstore.get(_store(self.url), self._key(digest)).stream())
            Path(file.name).replace(path)
        yield path

    def exists(self, digest: str) -> bool:
        try:
            with _reaching_the_bucket():
                return bool(obstore.head(_store(self.url), self._key(digest)))
        except FileNotFoundError:
            return False

    def written_before(self, moment: datetime) -> Iterator[str]:
        for batch in obstore.list(_store(self.url), self._key("")):
            yield from (
                Path(entry["path"]).name for entry in batch if entry["last_modified"] < moment
            )

    def delete(self, digest: str) -> None:
        with _reaching_the_bucket():
            obstore.delete(_store(self.url), self._key(digest))

    def _key(self, digest: str) -> str:
        return f"{self.organisation}/{digest}"


@contextmanager
def _reaching_the_bucket() -> Iterator[None]:
    try:
        yield
    except BaseError as error:
        raise UnavailableError("The blob storage cannot be reached; try again.") from error


def drop_old_copies() -> None:
    """Deletes the local copies of blobs that have not been read lately."""
    for path in _copies_folder().iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


@cache
def _store(url: str) -> S3Store:
    # By default a whole request may take 30 seconds, which a matrix of gigabytes exceeds.
    # obstore's `client_options` would replace all of the operator's variables.
    os.environ.setdefault("AWS_TIMEOUT", "24h")
    os.environ.setdefault("AWS_READ_TIMEOUT", "2min")
    return S3Store.from_url(url)


@cache
def _copies_folder() -> Path:
    """Returns the folder of local copies.

    All of a user's processes share it, so the next process cleans up after one that was killed.
    """
    folder = Path(tempfile.gettempdir(), f"peerage-blobs-{operating_system.user_id()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != operating_system.user_id():
        raise DeploymentError(f"{folder} belongs to another user.")
    return folder
