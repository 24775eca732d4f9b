"""Writes a pulled conference folder. The folder changes only once the whole pull has arrived."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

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


def save_state(folder: Path, state: PullState) -> None:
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
    """Stages one pull's files until `commit`. Staged PDFs and archives survive a failed pull."""

    def __init__(self, folder: Path, origin: Origin) -> None:
        self.folder = folder
        self.before = load_state(folder) if is_pulled(folder) else PullState(origin=origin)
        self.warnings: list[str] = []
        self._staging = folder / OWN / "waiting"
        self._staging.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._tables: list[str] = []
        self._versions: dict[str, str] = {}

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

    def needs(self, name: str, version: str) -> bool:
        """Records the site's version of a PDF or an archive. Returns whether to download it."""
        if not _PLAIN_NAME.fullmatch(name):
            raise PeerageError(f"An id on the site cannot be used as a file name: {shown(name)}.")
        self._versions[name] = version
        is_there = self.before.files.get(name) == version and (self.folder / name).is_file()
        return not (is_there or self._staged(name).exists())

    def keep(self, name: str) -> None:
        """Keeps the copy of a PDF or an archive that an earlier pull wrote, if there is one."""
        self._versions.pop(name, None)
        if name in self.before.files:
            self._versions[name] = self.before.files[name]

    def put(self, name: str, data: bytes) -> None:
        _write_atomically(self._staged(name), data)

    def commit(self, snapshot: SiteState) -> list[str]:
        """Moves the files into the folder, and returns the names of those that changed."""
        before = self.before
        if snapshot.rejected:
            with self.table("early-rejections.csv") as file:
                rows = (
                    [paper] for paper in sorted(before.early_rejections(snapshot), key=natural_key)
                )
                file.write(b"".join(csv_chunks(["rejected_early"], rows)).decode())
        files = self._versions | {name: digest_of_file(self._staged(name)) for name in self._tables}
        arrived = [name for name in files if self._staged(name).exists()]
        gone = [name for name in before.files if name not in files and self._is_inside(name)]
        self._set_aside([name for name in arrived if self._was_edited(name, files[name])])
        changed = [name for name in arrived if before.files.get(name) != files[name]]
        for name in arrived:
            (self.folder / name).parent.mkdir(exist_ok=True)
            self._staged(name).replace(self.folder / name)
        for name in gone:
            (self.folder / name).unlink(missing_ok=True)
        for leftover in self._staging.iterdir():
            leftover.unlink()
        state = PullState(
            origin=before.origin,
            snapshot=snapshot,
            files=files,
            declined=before.declines(snapshot),
            early=before.early_rejections(snapshot),
            decided_here=before.decided_here & snapshot.decisions.keys(),
        )
        save_state(self.folder, state)
        return [*changed, *gone]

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
    partial.write_bytes(data)
    partial.replace(path)
