"""Writes a pulled conference folder. Tables, archives and PDFs each go in once all have come."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from pydantic import ValidationError

from peerage.live.state import Origin, PullState, SiteState
from peerage.shared.domain.ids import natural_key
from peerage.shared.errors import BadInputError, PeerageError, listed, shown
from peerage.shared.files.disk import digest_of_file, is_junk
from peerage.shared.files.spreadsheets import csv_chunks

OWN = ".peerage"  # hidden, so uploads leave it out
_STATE = Path(OWN, "pull.json")
_PLAIN_NAME = re.compile(r"(pdfs|archives)/[^/\\:\0]{1,240}")
_SUBFOLDERS = ("pdfs", "archives", "signals", "submissions")


class Download(NamedTuple):
    """A kind of file of which a pull fetches one for each member or paper."""

    subfolder: str
    suffix: str

    def name(self, owner: str) -> str:
        return f"{self.subfolder}/{owner}{self.suffix}"


ARCHIVES, PDFS = Download("archives", ".jsonl"), Download("pdfs", ".pdf")


def is_pulled(folder: Path) -> bool:
    return (folder / _STATE).is_file()


def load_state(folder: Path) -> PullState:
    if not is_pulled(folder):
        raise BadInputError(f"{folder} was not pulled from a site: run `peerage pull` first.")
    try:
        return PullState.model_validate_json((folder / _STATE).read_bytes())
    except ValidationError:
        raise BadInputError(f"{folder / _STATE} is damaged: pull into a new folder.") from None


def require_origin(folder: Path, origin: Origin) -> None:
    if is_pulled(folder) and (known := load_state(folder).origin) != origin:
        raise BadInputError(
            f"{folder} was pulled from {known.platform}, {known}: "
            "give each site a folder of its own."
        )


def update_state(folder: Path, **fields: Any) -> None:
    """Changes only these fields, as a push may run while a pull is still fetching PDFs."""
    _save_state(folder, load_state(folder).model_copy(update=fields))


def _save_state(folder: Path, state: PullState) -> None:
    _write_atomically(folder / _STATE, state.model_dump_json().encode())


def fingerprint(folder: Path) -> dict[str, str]:
    """Returns a digest of each file at the top of a folder, and of each standard subfolder."""
    digests = {}
    for path in sorted(folder.iterdir()):
        if path.is_file() and not is_junk(path.name):
            digests[path.name] = digest_of_file(path)
        elif path.name in _SUBFOLDERS and path.is_dir():
            files = (each for each in sorted(path.rglob("*")) if not is_junk(each.name))
            listing = [
                (each.name, each.stat().st_size if each.suffix == ".pdf" else digest_of_file(each))
                for each in files
                if each.is_file()
            ]
            digests[path.name] = short_digest(listing)
    return digests


def short_digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


class Pull:
    """Stages one pull's files until they are committed. Staged downloads survive a failed pull."""

    def __init__(self, folder: Path, origin: Origin) -> None:
        self.folder = folder
        self.before = load_state(folder) if is_pulled(folder) else PullState(origin=origin)
        self.warnings: list[str] = []
        self._staging = folder / OWN / "waiting"
        for own in (folder, folder / OWN, self._staging):
            own.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._tables: list[str] = []
        self._versions: dict[str, str] = {}  # of the archives and PDFs, by file
        self._owners: dict[Download, list[str]] = {}

    @contextmanager
    def table(self, name: str) -> Iterator[TextIO]:
        """Opens a file that every pull writes anew."""
        self._tables.append(name)
        with self._staged(name).open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file

    def suggest(self, name: str, text: str) -> None:
        """Writes a starter file for the chair to edit, only in the first pull and if missing."""
        if not (self.before.files or (self.folder / name).exists()):
            _write_atomically(self.folder / name, text.encode(errors="replace"))

    def expect(self, kind: Download, versions: Mapping[str, str]) -> None:
        """Records which members or papers have a file on the site, and each file's version."""
        self._owners[kind] = list(versions)
        for owner, version in versions.items():
            if not _PLAIN_NAME.fullmatch(name := kind.name(owner)):
                raise PeerageError(f"An id on the site cannot be a file's name: {shown(name)}.")
            self._versions[name] = version

    def lacking(self, kind: Download) -> list[str]:
        """Returns the members or papers whose file has yet to be fetched."""
        return [owner for owner in self._owners.get(kind, ()) if self._lacks(kind.name(owner))]

    def put(self, kind: Download, owner: str, data: bytes) -> None:
        _write_atomically(self._staged(kind.name(owner)), data)

    def commit_tables(self, snapshot: SiteState) -> list[str]:
        """Moves the tables into the folder, and removes the files that the site no longer has.

        Returns the names of the files that changed.
        """
        before = self.before
        if snapshot.rejected:
            with self.table("early-rejections.csv") as file:
                rows = (
                    [paper] for paper in sorted(before.early_rejections(snapshot), key=natural_key)
                )
                file.write(b"".join(csv_chunks(["rejected_early"], rows)).decode())
        tables = {name: digest_of_file(self._staged(name)) for name in self._tables}
        files = {name: own for name, own in before.files.items() if name in self._versions} | tables
        gone = [name for name in before.files if name not in files and self._is_inside(name)]
        self._move_in(tables)
        for name in gone:
            (self.folder / name).unlink(missing_ok=True)
        for leftover in set(self._staging.iterdir()) - set(map(self._staged, self._versions)):
            leftover.unlink()
        state = PullState(
            origin=before.origin,
            snapshot=snapshot,
            files=files,
            declined=before.declines(snapshot),
            early=before.early_rejections(snapshot),
            decided_here=before.decided_here & snapshot.decisions.keys(),
            sent={p: {name} for p, name in snapshot.decisions.items() if before.was_sent(p, name)},
        )
        _save_state(self.folder, state)
        return [*(name for name in tables if before.files.get(name) != tables[name]), *gone]

    def commit_downloads(self, kind: Download) -> list[str]:
        """Moves the fetched archives or PDFs into the folder, and returns their names."""
        names = map(kind.name, self._owners.get(kind, ()))
        arrived = {name: self._versions[name] for name in names if self._staged(name).exists()}
        self._move_in(arrived)
        update_state(self.folder, files=load_state(self.folder).files | arrived)
        return list(arrived)

    def _lacks(self, name: str) -> bool:
        is_current = self.before.files.get(name) == self._versions[name]
        return not ((is_current and (self.folder / name).is_file()) or self._staged(name).exists())

    def _move_in(self, versions: Mapping[str, str]) -> None:
        self._set_aside([name for name in versions if self._was_edited(name, versions[name])])
        for name in versions:
            (self.folder / name).parent.mkdir(exist_ok=True, mode=0o700)
            self._staged(name).chmod(0o600)  # The folder itself may be open to other users.
            self._staged(name).replace(self.folder / name)

    def _is_inside(self, name: str) -> bool:
        return (self.folder / name).resolve().is_relative_to(self.folder.resolve())

    def _was_edited(self, name: str, new: str) -> bool:
        """Returns whether the chair has created or edited a file that the pull would replace."""
        if not (self.folder / name).exists():
            return False
        if name in self._tables:
            return digest_of_file(self.folder / name) not in (self.before.files.get(name), new)
        return name not in self.before.files

    def _set_aside(self, names: list[str]) -> None:
        place = self.folder / OWN / "replaced"
        for name in names:
            path = self.folder / name
            place.mkdir(exist_ok=True)
            path.replace(place / f"{digest_of_file(path)[:8]}-{path.name}")
        if names:
            self.warnings.append(
                f"The pull replaced your version of {listed(names)}. Your version is now in "
                f"{place}. Keep your own changes in other files, such as conflicts.csv"
            )

    def _staged(self, name: str) -> Path:
        return self._staging / short_digest((name, self._versions.get(name)))


def _write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.touch(0o600)
    partial.write_bytes(data)
    partial.replace(path)
