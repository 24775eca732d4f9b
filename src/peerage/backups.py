"""Backs up a running deployment into a folder, and restores a deployment from that folder.

The folder has `tables/NAME.jsonl.gz` from one snapshot, `blobs/` laid out as in a deployment, and
`manifest.json`, which is written last. It restores into an embedded or a distributed deployment.
"""

import gzip
import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ValidationError

from peerage.shared.errors import BadInputError, PeerageError, listed
from peerage.shared.files.disk import digest_of_file, file_chunks
from peerage.shared.records import erasure, found_conflicts
from peerage.shared.storage import migrations, schema
from peerage.shared.storage.blobs import Blobs, open_blobs
from peerage.shared.storage.database import Database, Timestamp, Tx, insert_many

_MANIFEST = "manifest.json"
_BATCH = 5000  # rows


class SavedTable(BaseModel):
    rows: int
    sha256: str


class Manifest(BaseModel):
    schema_revision: str
    created_at: datetime
    tables: dict[str, SavedTable]  # in an order in which they can be loaded
    blobs: dict[str, list[str]]  # by organisation


def back_up(database: Database, blob_url: str, folder: Path) -> Manifest:
    """Writes a backup. It must finish within the grace period for which unused blobs are kept."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInputError(f"{folder} already exists: a backup needs a new or empty folder.")
    migrations.require_current(database)
    (folder / "tables").mkdir(parents=True)
    folder.chmod(0o700)
    with database.read() as tx:
        manifest = Manifest(
            schema_revision=migrations.current_revision(tx) or "",
            created_at=datetime.now(UTC),
            tables={
                table.name: _dump(tx, table, folder)
                for table in schema.metadata.sorted_tables
                if table is not schema.instances  # They list this deployment's processes.
            },
            blobs={},
        )
        organisations = tx.scalars(sa.select(schema.organisations.c.id)).all()
        needed = {each: erasure.blobs_in_use(tx, each) for each in organisations}
        erased = set(tx.scalars(sa.select(schema.unused_blobs.c.digest)))
    missing = []
    for organisation, used in needed.items():
        source, target = open_blobs(blob_url, organisation), _blobs_in(folder, organisation)
        # A running job has blobs that no row refers to yet.
        wanted = used | (set(source.written_before(datetime.now(UTC) + timedelta(days=1))) - erased)
        manifest.blobs[organisation] = [d for d in sorted(wanted) if _copied(d, source, target)]
        missing += sorted(used.difference(manifest.blobs[organisation]))
    (folder / _MANIFEST).write_text(manifest.model_dump_json())
    if missing:
        raise PeerageError(
            f"The backup was written, but these blobs were missing or damaged: "
            f"{listed(missing, 5)}. If it took longer than PEERAGE_BLOB_GRACE_SECONDS, raise that "
            "and back up again."
        )
    return manifest


def verify(folder: Path) -> Manifest:
    """Returns a backup's manifest, after checking every file against its hash."""
    try:
        manifest = Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
    except (OSError, ValidationError):
        raise BadInputError(
            f"{folder} is not a finished backup: it has no usable {_MANIFEST}."
        ) from None
    damaged = [
        name
        for name, table in manifest.tables.items()
        if _digest(_file_of(folder, name)) != table.sha256
    ]
    for organisation, digests in manifest.blobs.items():
        blobs = _blobs_in(folder, organisation)
        damaged += [f"blob {digest}" for digest in digests if not _is_whole(digest, blobs)]
    if damaged:
        raise BadInputError(
            f"The backup is damaged, and nothing was restored: {listed(damaged, 5)}."
        )
    return manifest


def restore(database: Database, blob_url: str, folder: Path) -> Manifest:
    """Fills an empty deployment from a backup, whole or not at all, and migrates its schema."""
    manifest = verify(folder)
    with database.read() as tx:
        _require_empty(tx)
    for organisation, digests in manifest.blobs.items():
        source, target = _blobs_in(folder, organisation), open_blobs(blob_url, organisation)
        if lost := [digest for digest in digests if not _copied(digest, source, target)]:
            raise PeerageError(f"These blobs could not be restored: {listed(lost, 5)}.")
    with database.write() as tx:
        _require_empty(tx)
        schema.metadata.drop_all(tx)  # An empty schema may be newer than the backup's.
        migrations.rebuild(tx, manifest.schema_revision)
        for name, saved in manifest.tables.items():
            table, rows = schema.metadata.tables[name], _rows(folder, name)
            while batch := list(islice(rows, _BATCH)):
                insert_many(tx, table, batch)
            if tx.scalar(sa.select(sa.func.count()).select_from(table)) != saved.rows:
                raise PeerageError(f"The table {name} could not be restored in full.")
        migrations.upgrade(tx)
        found_conflicts.catch_up_everywhere(tx)
    return manifest


def _require_empty(tx: Tx) -> None:
    if sa.inspect(tx).has_table("organisations") and tx.scalar(
        sa.select(schema.organisations.c.id)
    ):
        raise BadInputError("The deployment has data already: restore into an empty one.")


def _dump(tx: Tx, table: sa.Table, folder: Path) -> SavedTable:
    # In a table that refers to itself, parents must be loaded before their children.
    children = [key.parent.is_not(None) for key in table.foreign_keys if key.references(table)]
    query = table.select().order_by(*children, *table.primary_key)
    path, count = _file_of(folder, table.name), 0
    with gzip.open(path, "wt", compresslevel=1) as file:
        for row in tx.execute(query.execution_options(yield_per=_BATCH)).mappings():
            file.write(json.dumps(dict(row), default=datetime.isoformat) + "\n")
            count += 1
    return SavedTable(rows=count, sha256=_digest(path))


def _rows(folder: Path, name: str) -> Iterator[dict[str, Any]]:
    times = [c.name for c in schema.metadata.tables[name].c if isinstance(c.type, Timestamp)]
    with gzip.open(_file_of(folder, name), "rt") as file:
        for row in map(json.loads, file):
            yield row | {c: datetime.fromisoformat(row[c]) for c in times if row.get(c)}


def _copied(digest: str, source: Blobs, target: Blobs) -> bool:
    try:
        with source.local(digest) as path:
            return target.put_chunks(file_chunks(path)) == digest
    except FileNotFoundError:
        return False


def _is_whole(digest: str, blobs: Blobs) -> bool:
    if not blobs.exists(digest):
        return False
    with blobs.local(digest) as path:
        return _digest(path) == digest


def _digest(path: Path) -> str:
    return digest_of_file(path) if path.is_file() else ""


def _file_of(folder: Path, table: str) -> Path:
    return folder / "tables" / f"{table}.jsonl.gz"


def _blobs_in(folder: Path, organisation: str) -> Blobs:
    return open_blobs(str(folder.resolve() / "blobs"), organisation)
