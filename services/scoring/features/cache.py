"""Embeddings in the user's cache folder, which outlast the temporary store of one command.

The cache holds vectors under hashes, and no text. It is only a saving: if it cannot be read or
written, the vectors are computed.
"""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peerage.shared.numerics.arrays import Floats

KEPT_DAYS = 30  # since a vector was last used
MOST_VECTORS = 200_000

_FILE = "embeddings.db"
_SETUP = """
    pragma auto_vacuum = full;
    pragma secure_delete = on;
    create table if not exists vectors (key blob primary key, day integer, vector blob);
    create index if not exists vectors_by_day on vectors (day);
"""

log = logging.getLogger("peerage.scoring")


@dataclass(frozen=True)
class VectorCache:
    """One encoder's cached vectors. Without a folder, nothing is cached."""

    folder: Path | None
    identity: str

    def find(self, keys: Sequence[str]) -> dict[str, Floats]:
        """Returns the cached vectors of these keys, and notes that they were used today."""
        found, today = {}, _today()
        with self._transaction() as database:
            for key, hashed in zip(keys, map(self._hashed, keys), strict=True):
                query = "select day, vector from vectors where key = ?"
                for day, vector in database.execute(query, [hashed]).fetchall():
                    found[key] = np.frombuffer(vector, np.float32)
                    if day != today:
                        database.execute(
                            "update vectors set day = ? where key = ?", [today, hashed]
                        )
        return found

    def complete(self, keys: Sequence[str], compute: Callable[[list[str]], Floats]) -> Floats:
        """Returns a vector for each key. Those that the cache lacks are computed, and added."""
        vectors = self.find(keys)
        if missing := [key for key in keys if key not in vectors]:
            vectors |= zip(missing, compute(missing), strict=True)
            rows = ((self._hashed(key), _today(), vectors[key].tobytes()) for key in missing)
            with self._transaction() as database:
                database.executemany("insert or replace into vectors values (?, ?, ?)", rows)
                oldest = "select rowid from vectors order by day desc, rowid desc limit -1 offset ?"
                database.execute(f"delete from vectors where rowid in ({oldest})", [MOST_VECTORS])
        return np.stack([vectors[key] for key in keys])

    def _hashed(self, key: str) -> bytes:
        return hashlib.sha256(f"{self.identity} {key}".encode()).digest()[:16]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Yields the cache. A database error ends the block, and is only logged."""
        with closing(self._open()) as database:
            try:
                with database:
                    yield database
            except sqlite3.Error as error:
                log.warning("The cache in %s cannot be used: %s", self.folder, error)

    def _open(self) -> sqlite3.Connection:
        """Opens the cache's file, or else an empty database in memory."""
        if self.folder is not None:
            try:
                return _prepared(_private_file(self.folder))
            except (OSError, sqlite3.Error) as error:
                log.warning("The cache in %s cannot be used: %s", self.folder, error)
        return _prepared(":memory:")


def _private_file(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    if not (folder / _FILE).exists():  # Closing an open database would drop this process's locks.
        (folder / _FILE).touch(0o600)
    return folder / _FILE


def _prepared(file: Path | str) -> sqlite3.Connection:
    """Opens a database, with its table, and deletes the vectors that have expired."""
    database = sqlite3.connect(file, timeout=30)
    try:
        database.executescript(_SETUP)
        with database:
            database.execute("delete from vectors where day < ?", [_today() - KEPT_DAYS])
    except sqlite3.Error:
        database.close()
        raise
    return database


def _today() -> int:
    return int(time.time() // (24 * 3600))
