"""The folders of embedded stores, and cleaning up after a process that was killed.

Every process that uses a store shares a lock on its folder. So whoever can take that lock alone
knows that the others have all ended.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from peerage.shared.operating_system import FolderLock, user_id
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.service import Backend

_PREFIX = "peerage-store-"
_KILLED = "the program that ran it was killed"


@contextmanager
def temporary() -> Iterator[Path]:
    """Yields a new folder for a store, and removes it afterwards."""
    _remove_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as name, FolderLock(Path(name)) as lock:
        lock.share()
        (store := Path(name, "store")).mkdir()
        try:
            yield store
        finally:
            # A job that is still running in a thread can then add no more files.
            with suppress(OSError):
                store.rename(Path(name, "ended"))


def _remove_abandoned() -> None:
    """Removes this user's temporary stores whose process was killed, as they hold submissions."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            # An empty folder is new, and its maker is about to lock it.
            if folder.lstat().st_uid == user_id() and any(folder.iterdir()):
                with FolderLock(folder) as lock:
                    if lock.take_alone():
                        shutil.rmtree(folder)


@contextmanager
def in_use(backend: Backend) -> Iterator[None]:
    """Marks a store as used. If no other process uses it, its running jobs are first requeued.

    Those jobs would otherwise wait for their leases to expire.
    """
    file = Path(backend.config.database_url.removeprefix("sqlite:///"))
    with FolderLock(file.with_name("blobs")) as lock:  # The store itself may also be an --out.
        if lock.take_alone():
            at_once = backend.config.model_copy(update={"backoff_seconds": 0})
            with backend.database.write() as tx:
                for claim in lifecycle.running(tx):
                    with suppress(lifecycle.LostClaimError):  # It ended with a job that failed.
                        lifecycle.retry(tx, claim, _KILLED, at_once)
        lock.share()
        yield
